import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.chart.set_values import assign, parse_argument, parse_key
from harness.chart.values import load_values
from harness.model.paths import dig
from harness.model.values import SET_FLAGS, SetArgument, Values

# As JSON in a block, so that no value can break the manifest.
ECHO = {"templates/a.yaml": "values: |\n  {{ toJson .Values }}"}
FILE = "l: [{a: 1, b: 2}, {a: 3}]\nm: {a: 1, b: {c: 2}}\n"

KEYS = st.sampled_from(["a", "m", "m.a", "m.b.d", "l", "l[0].a", "l[1]", "l[3].x", "n[1][0]", r"k\.l"])
WORDS = ["1", "007", "-4", "+0", "1.5", "TRUE", "", r"x\,y", r"tru\e", "a=b", "{1,b}", "{}", "{,x}", "9" * 19]
TEXTS = {
    "--set": WORDS,
    "--set-string": [*WORDS, "null"],
    "--set-literal": [*WORDS, "x,y", "{"],
    "--set-json": ["1", ' "a,b" ', '{"z": [1]}', "[1, 2]", "true"],
    "--set-file": ["t.txt", "{t.txt,f.yaml}"],
}
ARGUMENTS = st.sampled_from(SET_FLAGS).flatmap(
    lambda flag: st.lists(
        st.tuples(KEYS, st.sampled_from(TEXTS[flag])).map("=".join), min_size=1, max_size=2
    ).map(lambda parts: SetArgument(flag, ",".join(parts)))
) | st.just(SetArgument("--set-json", '{"m": {"b": {"e": 1}}}'))


@pytest.fixture
def echo(workspace):
    workspace.chart("c", ECHO)
    workspace.write("f.yaml", FILE)
    workspace.write("t.txt", "text\n")
    return workspace


def echoed(printed):
    return json.loads(printed.partition("values: |")[2])


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ARGUMENTS, min_size=1, max_size=3))
def test_the_flags_give_what_they_give_in_helm(echo, each_helm, helm4, arguments):
    flags = ["-f", "f.yaml", *map("=".join, arguments)]
    judge = (
        helm4 if any(text.startswith("{") for _, text in arguments) else each_helm
    )  # Helm 3 lacks that form.
    helm = subprocess.run([judge, "template", "c", *flags], capture_output=True, text=True)
    status, printed = echo.run("render", "c", *flags)
    assert (status == 0) == (helm.returncode == 0), printed
    if status == 0:
        modelled = load_values(Values((Path("f.yaml"),), arguments=tuple(arguments))).merged
        assert echoed(printed) == echoed(helm.stdout) == modelled


def test_an_index_in_the_config_changes_one_item_and_a_map_is_merged(echo):
    case = "{set: {'l[1].b': 4, m: {b: {d: 3}}}}"
    chart = f"{{values: [../f.yaml], set: {{'l[0].a': 9}}, ci-values: false, cases: {{x: {case}}}}}"
    echo.write("harness.yaml", f"charts: {{c: {chart}}}")
    assert echoed(echo.run("render")[1]) == {
        "l": [{"a": 9, "b": 2}, {"a": 3, "b": 4}],
        "m": {"a": 1, "b": {"c": 2, "d": 3}},
    }


def test_an_edit_to_a_set_file_is_not_hidden_by_the_cache(workspace):
    name = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Values.name }} } }"
    workspace.chart("c", {"values.yaml": "name: a", "templates/a.yaml": name})
    for text, status in (("good", 0), ("Bad_", 1)):
        workspace.write("name.txt", text)
        assert workspace.run("check", "c", "--set-file", "name=name.txt")[0] == status


@pytest.mark.parametrize("name", ["gone.txt", "http://127.0.0.1:1/a", "-"])
def test_set_file_reads_only_files(echo, name):
    [finding] = echo.report("check", "c", f"--set-file=a={name}")["findings"]
    assert (finding["rule"], finding["message"]) == (
        "render/bad-values-file",
        "cannot be read: No such file or directory",
    )


@given(st.lists(st.text("ab.", min_size=1, max_size=3), min_size=1, max_size=4), st.integers())
def test_an_assigned_value_is_found_at_its_key(names, value):
    key = ".".join(name.replace(".", "\\.") for name in names)
    assert dig(assign({"a": 1}, parse_key(key), value), *names) == value


@given(st.sampled_from(SET_FLAGS), st.text('a.[]01=,{}\\" ', max_size=12))
def test_any_argument_is_read_or_refused(flag, text):
    try:
        assert parse_argument(SetArgument(flag, text))
    except ValueError as error:
        assert " is " in str(error)


@pytest.mark.parametrize("text", ["", "a", "a..b=1", "a[99999999]=1", "a={1", "a=s3cret,more"])
def test_bad_arguments(text):
    with pytest.raises(ValueError, match=" is ") as raised:
        parse_argument(SetArgument("--set", text))
    assert "more" not in str(raised.value)
