import json
import subprocess
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness.gocompat.yaml import MAX_DEPTH, YamlError, line_of, load
from harness.kube.embedded import parse
from harness.kube.manifests import output_line, parse_manifests
from tests.support import write_chart

SCALARS = """
y Y n N yes No ON off oN tRue True ~ null Null nULL = 0 -0 +1 007 0755 0o755 0O17 089 0x1F -0x1f 0b11
-0b11 1_000 _1 1_ 0_7 1.0 1. .5 -.5 +.5 ._5 1e3 1E3 1e+06 1e-2 1.5e3 1e e3 1e21 1e400 0x 0b2 1:30
12:30:45 2024-01-01 2024-01-01T00:00:00Z 1.2.3 9223372036854775807 18446744073709551616 + . .. .Inf.x inf
nan Infinity 1,000 <nil> 0.0 1__0 0x_1
"""
DOCUMENTS = [
    *(f"a: {text}" for text in SCALARS.split()),
    *(f"{key}: a" for key in ("1", "on", "0x10", "1.5", "1.0", "1e3", "'<<'", "null", "[a]", "1e21")),
    *(
        f"a: {tagged}"
        for tagged in (
            "!!str 1",
            "!!int '1'",
            "!!float 1",
            "!!int a",
            "!!bool 1",
            "!!null a",
            "!!binary YQ==",
            "!x 1",
            "! 1",
            "!!timestamp 2024-01-01",
        )
    ),
    "a: &x {b: 1}\nc: {b: 2, <<: *x}\nd: {<<: *x, b: 3}",
    "a: &x {b: 1}\nc: &z {b: 2, e: 1}\nd: {<<: [*x, *z]}",
    "a: {<<: 1}",
    "a: *nothing",
    "a: &x [*x]",
    "a: &x 1\nb: &x 2\nc: *x",
    "a: 1\na: 2",
    "a: .inf",
    "a: b: c",
    "a:\n\tb: c",
    "a: b\t# c",
    'a: "\\\'"',
    'a: "\\x41\\u00e9\\e"',
    'a: "\\ud83d\\ude00"',
    "a: [b:c, d: e, http://f]",
    "a: {b:c}",
    "a: [:b]",
    "a: |+\n  b\n\n",
    "a: >-\n  b\n   c\n  d",
    "a: 'b\n  c'",
    "a: @b",
    r"""{a: "\\' \\\' \"'", b: 'c\', d\': e\\'}""",
    "a: \x07",
    "a: \N{GRINNING FACE}",
    "a: 1\n...\nb: 2",
    "a: 1\n b: 2",
    "  a: 1\nb: 2",
    "{a: 1}\nb: 2",
    "a: 1\r\nb: 2\r\n",
    "\N{ZERO WIDTH NO-BREAK SPACE}a: 1",
]


def test_reads_as_helm_does(helm4, tmp_path):
    template = """{{- $read := list }}
        {{- range .Files.Get "documents.json" | fromJsonArray }}
        {{- $read = append $read (fromYaml .) }}
        {{- end -}}
        read: {{ toJson $read | b64enc }}"""
    chart = write_chart(
        tmp_path / "c", {"documents.json": json.dumps(DOCUMENTS), "templates/a.yaml": template}
    )
    output = subprocess.run([helm4, "template", chart], capture_output=True, check=True, text=True).stdout
    answers = json.loads(load("!!binary " + output.split("read: ")[1]))

    def ours(text):
        try:
            return as_helm_prints(load(text))
        except YamlError:
            return "error"

    truth = ["error" if "Error" in answer else as_helm_prints(answer) for answer in answers]
    assert [
        (text, ours(text), answer)
        for text, answer in zip(DOCUMENTS, truth, strict=True)
        if ours(text) != answer
    ] == []


def as_helm_prints(value):
    """Helm holds every number as a float."""
    return json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True)


TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=8)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=10,
)


@given(DATA)
def test_reads_back_what_json_writes(value):
    bodies = [{"a": value}, {"b": value}]
    found = parse_manifests("\n".join(json.dumps(body, indent="\t") for body in bodies)).manifests
    assert [manifest.body for manifest in found] == bodies


@given(
    st.lists(st.dictionaries(TEXT, DATA, min_size=1, max_size=3), max_size=3), st.sampled_from(["\n", "\r\n"])
)
def test_a_stream_splits_into_its_documents(bodies, newline):
    text = yaml.safe_dump_all(bodies, default_style='"').replace("\n", newline)
    assert [manifest.body for manifest in parse_manifests(text).manifests] == bodies


@given(
    st.lists(
        st.sampled_from([*"-:?[]{},&*!|>'\"#%\n\t a1", "\n  ", "---", "<<", ": ", "- ", "&a ", "*a", "\0"])
    )
)
def test_any_text_gives_objects_or_a_line(pieces):
    text = "".join(pieces)
    parsed = parse_manifests(text)
    lines = [each.line for each in parsed.unreadable] + [
        output_line(each, ("a", 0)) for each in parsed.manifests
    ]
    assert all(1 <= line <= text.count("\n") + 1 for line in lines)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1), "nested deeper"),
        (
            "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(MAX_DEPTH)),
            "nested deeper",
        ),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases expand",
        ),
    ],
    ids=["depth", "depth by alias", "expansion"],
)
def test_limits(text, cause):
    with pytest.raises(YamlError, match=cause):
        load(text)


def aliases(use, count, anchored="x" * 2**20):
    return f"s: &s {anchored}\n" + "".join(f"k{n}: {use}\n" for n in range(count))


@pytest.mark.parametrize(
    ("use", "anchored"),
    [
        ("*s", "x" * 2**20),
        ("*s", "é" * 2**19),
        ("*s", "!!binary " + "eHh4" * 2**18),
        ("{*s : 1}", "x" * 2**20),
        ("*s", "{? " + "x" * 2**20 + " : 1}"),
        ("{<<: *s}", "{a: " + "x" * 2**20 + "}"),
        ("{<<: [*s]}", "{a: " + "x" * 2**20 + "}"),
        ("*s", "[&t " + "x" * 2**18 + ", *t, *t, *t]"),
    ],
    ids=["value", "wide", "binary", "as a key", "in a key", "merge", "list of merges", "nested"],
)
def test_the_alias_limit_counts_bytes(use, anchored):
    assert len(load(aliases(use, 30, anchored))) == 31
    with pytest.raises(YamlError, match="limit of 32 MB") as raised:
        load(aliases(use, 40, anchored))
    assert raised.value.line in (33, 34)


def test_text_that_is_written_out_counts_for_nothing():
    assert load(f"a: &a {'x' * 2**25}y\nb: &b 1\nc: *b")["c"] == 1


def test_the_documents_of_a_file_share_the_alias_limit():
    text = "---\n".join([aliases("*s", 20), aliases("*s", 20), aliases("*s", 2)])
    parsed = parse_manifests(text)
    assert [manifest.line for manifest in parsed.manifests] == [1, 45]
    assert [(each.line, "32 MB" in each.cause) for each in parsed.unreadable] == [(23, True)]
    assert "32 MB" in parse(text, "yaml").error


def test_a_field_has_its_line_or_its_parents():
    text = "a:\n  - b: 1\n    on: 2\n  - c\n"
    assert [line_of(text, path) for path in (("a", 0, "true"), ("a", 1), ("a", 0, "z"), ("z",))] == [
        3,
        4,
        2,
        1,
    ]


def test_lists_are_unwrapped_and_keep_their_lines():
    text = "a: 1\n---\napiVersion: v1\nkind: SecretList\nitems:\n- {type: a}\n- metadata:\n    name: b\n"
    _, first, second = parse_manifests(text).manifests
    assert (first.kind, second.name, output_line(second, ("metadata", "name"))) == ("Secret", "b", 8)


@pytest.mark.parametrize("file", ["values.yaml", "harness.yaml"])
def test_files_of_settings_share_the_alias_limit_too(tmp_path, file):
    chart = write_chart(tmp_path, {"values.yaml": "{}"})
    (chart / file).write_text("---\n".join([aliases("*s", 20)] * 2))
    extra = ["-f", file] if file == "values.yaml" else []
    command = [sys.executable, "-m", "harness", "check", *extra]
    done = subprocess.run(command, cwd=chart, capture_output=True, text=True)
    assert f"{file}:23" in done.stdout + done.stderr
    assert "limit of 32 MB" in done.stdout + done.stderr


def doubling(levels):
    return "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(levels))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (doubling(7), None),
        (doubling(13), "200 times"),
        (f"a: &a {[1] * 80}\nb: [{'*a,' * 2000}]", None),
        (f"a: &a {[1] * 500}\nb: [{'*a,' * 1000}]", "200 times"),
    ],
    ids=["nested", "too nested", "repeated", "too repeated"],
)
def test_aliases_out_of_all_proportion_are_refused_as_by_helm(helm4, tmp_path, text, cause):
    chart = write_chart(tmp_path, {"values.yaml": text})
    helm = subprocess.run([helm4, "template", chart], capture_output=True, text=True)
    assert ("excessive aliasing" in helm.stderr) == bool(cause)
    assert (cause or "no error") in (parse(text, "yaml").error or "no error")


def test_the_alias_limit_counts_values():
    with pytest.raises(YamlError, match="1,000,000 values"):
        load(f"a: &a {[1] * 100}\nb: [{'*a,' * 10_000}]")
