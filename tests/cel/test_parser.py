import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.cel.parser import MAX_DEPTH, MAX_LENGTH, parse
from harness.cel.values import CompileError, Unsupported
from harness.policy.expressions import PolicyEvaluator, type_of
from tests.custom_resources import crd, refusals, ruled, stream, widget
from tests.real_server import verdict
from tests.support import findings

SCHEMA = "{type: object, properties: {a: {type: integer}, if: {type: integer}}}"


def refusals_of(rule, version="1.34"):
    definition = crd(ruled(SCHEMA, {"rule": rule, "message": "m"}))
    return refusals(stream(definition), version) or refusals(stream(definition, widget("{a: 1}")), version)


@pytest.mark.parametrize(
    "rule",
    [
        "1 + 2 * 3 - 4 / 2 % 3 == 5 && 7 - 2 - 1 == 4 && 1 -1 == 0 && 1 < 2 == true",
        "true || false && false",
        "(false ? 1 : true ? 2 : 3) == 2",
        "!!true && !!!false && --1 == 1 && ---self.a == -1 && - 1 == -1",
        "0x1F == 31 && 007 == 7 && 0x1eu == 30u && -0x10 == -16 && 0x1e3 == 483",
        "-9223372036854775808 < 9223372036854775807 && 18446744073709551615u > 0u",
        ".5 == 0.5 && 1e3 == 1000.0 && 1.5E-1 == 0.15",
        r"'\101\x41\X41\u0041\U00000041' == 'AAAAA' && '\xff' == 'ÿ' && size('\a\b\f\n\r\t\v\\\?\`\'\"') == 12",
        r"size(b'\xff\377é') == 4 && br'\n' == b'\\n' && r'\' == '\\' && R'\d' == '\\d'",
        "'''a'b\r\nc''' == \"a'b\\nc\" && \"\"\"\"\"\" == '' && r'''\\''' == '\\\\'",
        "// first\nself.a == 1 // last",
        "'//' != '' && 1in[1,] && {1: 2,}[1] == 2 && size([]) + size({}) == 0",
        ".self.a == 1 && self . a == 1 && has((self.a)) && !has(self.if)",
        " && ".join(["self.a == 1"] * 400),
    ],
    ids=lambda rule: rule[:30],
)
def test_syntax_means_what_it_means_to_the_server(rule):
    assert refusals_of(rule) == []
    assert refusals_of(f"!({rule}\n)") == ["schema/cel"]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("self.a ==", "unexpected end of the expression"),
        ("self.a = 1", "unexpected '=' at character 8"),
        ("self.a 1", "unexpected '1' at character 8"),
        ("self.a == 'b", "no closing quote at character 11"),
        ("'a\nb' == ''", "no closing quote"),
        ("self.in == 1", "unexpected 'in'"),
        ("size(1,) == 1", r"unexpected '\)'"),
        ("true ? true ? true : true : true", r"unexpected '\?'"),
        ("-!true", "unexpected '!'"),
        ("1{} == 1", "unexpected '{'"),
        ("0X1 == 1", "unexpected 'X1'"),
        ("rb'a' == b'a'", "unexpected"),
        ("[1].all(if, if > 0)", "'if' is a reserved word"),
        ("9223372036854775808 > 0", "out of range"),
        ("18446744073709551616u > 0u", "out of range"),
        ("9" * 5000 + " > 0", "out of range"),
        ("1e999 > 0.0", "out of range"),
        (r"'\d' == ''", r"\\d is not a valid escape"),
        (r"'\400' == ''", "not a valid escape"),
        (r"'\ud800' == ''", "not a valid escape"),
        (r"'\U00110000' == ''", "not a valid escape"),
        (r"b'\u00e9' == b''", "not a valid escape"),
        ("has(self)", "field selection"),
        ("has(self.?a)", "field selection"),
        ("[1].all(1, true)", "a variable's name"),
        ("[1].all(x, x, true)", "two variables"),
    ],
    ids=lambda text: text[:30],
)
def test_malformed_text_is_refused_as_by_the_server(rule, cause):
    with pytest.raises(CompileError, match=cause):
        parse(rule)
    assert refusals_of(rule) == ["api/crd-cel"]


@pytest.mark.parametrize("text", ["a.B{c: 1}", "[?a]", "{?a: b}"])
def test_objects_and_optional_items_are_left_unchecked(text):
    with pytest.raises(Unsupported):
        parse(text)


@given(st.lists(st.sampled_from([*"a1.,:?!-+<([{}])'\"\\ u", ".all(", ".map(", "has(", "&&", "0x", "é"])))
def test_any_text_gives_a_tree_or_one_of_our_errors(parts):
    try:
        assert parse("".join(parts))
    except (CompileError, Unsupported) as error:
        assert str(error)


def nest(before, inner, after, count):
    return before * count + inner + after * count


# Each gives a true expression of `n` levels.
DEEP = {
    "sum": lambda n: nest("", "0", " + 1", n - 1) + f" == {n - 1}",
    "sum to the right": lambda n: nest("1 + (", "0", ")", n - 1) + f" == {n - 1}",
    "comparisons": lambda n: nest("", "true", " == true", n),
    "conditionals": lambda n: nest("false ? false : ", "true", "", n),
    "alternatives": lambda n: nest("false || false || false || (", "true", ")", n),
    "negations": lambda n: nest("-(", "0", ")", n - 1) + " == 0",
    "functions": lambda n: nest("bool(", "true", ")", n),
    "methods": lambda n: nest("", "'a'", ".trim()", n - 1) + " == 'a'",
    "fields": lambda n: nest("", "{'a': dyn({})}", ".?a", n - 5) + ".hasValue() == false",
    "indexes": lambda n: nest("[0][", "0", "]", n - 2) + " == 0",
    "lists": lambda n: f"{nest('[', '1', ']', n - 1)} == {nest('[', '1', ']', n - 1)}",
    "maps": lambda n: nest("{1: ", "1", "}", n - 1) + " != {}",
    "chained macros": lambda n: nest("", "[1]", ".filter(x, true)", n - 2) + " == [1]",
    "nested macros": lambda n: nest("[1].exists_one(x, ", "true", ")", n - 1),
    "macros with the deepest expansion": lambda n: (
        nest("{1: 1}.transformMap(k, v, true, ", "1", ")", n - 2) + " != {}"
    ),
}


@pytest.mark.parametrize("form", DEEP)
def test_the_depth_limit_is_the_stated_one(form):
    deepest = DEEP[form](MAX_DEPTH)
    assert type_of(deepest, {}, lambda name: None).name == "bool"
    assert PolicyEvaluator().run(deepest, {}) is True
    for levels in (MAX_DEPTH + 1, 2000):
        with pytest.raises((Unsupported, CompileError), match="limit of 100 levels"):
            parse(DEEP[form](levels))


@pytest.mark.parametrize("form", DEEP)
def test_a_rule_at_the_depth_limit_is_checked(form):
    assert refusals_of(DEEP[form](MAX_DEPTH)) == []


@pytest.mark.parametrize("form", ["sum", "conditionals", "functions", "methods"])
def test_a_deeper_rule_is_unchecked_until_the_server_refuses_it(form):
    text = stream(crd(ruled(SCHEMA, DEEP[form](249))), widget("{a: 1}"))
    assert verdict(text).accepted
    assert [finding.rule for finding in findings(text, ("api/", "schema/"))] == ["schema/unchecked"]
    assert refusals_of(DEEP[form](251)) == ["api/crd-cel"]


def test_parentheses_and_length_have_the_limits_of_the_server():
    assert refusals_of(nest("(", "true", ")", 249)) == []
    assert refusals_of(nest("(", "true", ")", 250)) == ["api/crd-cel"]
    assert refusals_of("true" + " " * (MAX_LENGTH - 11) + "|| true") == []
    assert refusals_of("true" + " " * (MAX_LENGTH - 10) + "|| true") == ["api/crd-cel"]
