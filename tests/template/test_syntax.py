import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.template.syntax.pipelines import (
    Field,
    Function,
    Group,
    Literal,
    Pipeline,
    Variable,
    parse_pipeline,
)
from harness.template.syntax.tree import (
    Action,
    Comment,
    Jump,
    TemplateCall,
    TemplateSyntaxError,
    Text,
    parse,
    walk,
)


def test_trim_markers_shorten_text_and_keep_its_position():
    source = "a: 1\n\n{{- .x -}}\n\n  b{{-3}} {{- /* }} \n */ -}} c"
    first, action, second, number, comment, third = parse(source).body
    assert [(n.text, n.line, source[n.start : n.end]) for n in (first, second, third)] == [
        ("a: 1", 1, "a: 1"),
        ("b", 5, "b"),
        ("c", 6, "c"),
    ]
    assert (action.code, action.line, action.trim_left, action.trim_right) == (".x", 3, True, True)
    assert (number.pipeline.commands, number.trim_left) == (((Literal(-3),),), False)
    assert (type(comment), comment.line, comment.last_line) == (Comment, 5, 6)


def test_delimiters_in_strings_do_not_close_an_action():
    action, text = parse('{{ print "}}\\"" `{{\n}}` \'"\' }}x').body
    assert action.pipeline.commands[0][1:] == (Literal('}}"'), Literal("{{\n}}"), Literal(34))
    assert (text.text, text.line) == ("x", 2)


def test_else_chains_are_arms_of_one_control():
    (control,) = parse(
        "{{if .a}}1\n{{else if .b}}2\n{{ else }}{{with .c}}{{else with .d}}{{end}}{{end}}"
    ).body
    assert [(arm.keyword, arm.code, arm.line) for arm in control.arms] == [
        ("if", ".a", 1),
        ("if", ".b", 2),
        ("else", "", 3),
    ]
    assert control.arms[0].close is control.arms[1]
    assert [arm.keyword for arm in control.arms[2].body[0].arms] == ["with", "with"]


def test_named_templates_calls_and_jumps():
    source = (
        '{{define "a"}}{{range .}}{{break}}{{end}}{{end}}{{block `b` .x}}{{template "a" $}}{{end}}{{ending}}'
    )
    template = parse(source)
    assert [(d.keyword, d.name, d.code) for d in template.defines] == [
        ("define", "a", ""),
        ("block", "b", ".x"),
    ]
    jump, call, action = (
        node for node in walk(template.body) if isinstance(node, Jump | TemplateCall | Action)
    )
    assert (jump.keyword, call.name, call.code, action.code) == ("break", "a", "$", "ending")


def test_pipelines():
    assert parse_pipeline('$k, $v := (index $.Values "a").b.c | f . 0644 1.5 nil') == Pipeline(
        (
            (Group(Pipeline(((Function("index"), Variable("$", ("Values",)), Literal("a")),)), ("b", "c")),),
            (Function("f"), Field(()), Literal(0o644), Literal(1.5), Literal(None)),
        ),
        ("$k", "$v"),
    )
    assert parse_pipeline("$x = .a.b") == Pipeline(((Field(("a", "b")),),), ("$x",), assigns=True)
    assert parse_pipeline("f (.a").commands == ()


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("a\n{{ if .x }}\n", 2),
        ("\n\n{{ end }}", 3),
        ('\n{{ "a }}', 2),
        ("{{ if . }}{{ else }}\n{{ else }}{{ end }}", 2),
        ("{{ define x }}", 1),
        ("{{ if . }}" * 100 + "{{ end }}" * 100, 1),
    ],
)
def test_errors_name_their_line(source, line):
    with pytest.raises(TemplateSyntaxError) as caught:
        parse(source)
    assert caught.value.line == line


PIECES = [
    "{{",
    "}}",
    "{{- ",
    " -}}",
    "if ",
    "else",
    "end",
    '"',
    "`",
    "'",
    "(",
    ")",
    "/*",
    "*/",
    "\n",
    "$x",
    ":=",
    "1",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_parses_with_true_positions_or_is_refused(source):
    try:
        nodes = list(walk(parse(source).body))
    except TemplateSyntaxError as error:
        assert 1 <= error.line <= source.count("\n") + 1
        return
    for node in nodes:
        if isinstance(node, Text | Action):
            assert node.line == source.count("\n", 0, node.start) + 1
        if isinstance(node, Action):
            assert isinstance(node.pipeline, Pipeline)
