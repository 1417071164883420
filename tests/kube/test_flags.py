import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.kube.flags import command_line, enables, environment, references
from harness.kube.pods import Container
from harness.kube.shell import split_commands


def parsed(*arguments, **fields):
    return command_line(Container(("c",), {"args": list(arguments), **fields}))


def pairs(line):
    return [(flag.name, flag.value) for flag in line.flags]


def test_every_spelling_of_a_flag():
    line = parsed("serve", "--a=b=c", "-d=e", "--f", "g", "--switch", "--empty=", "--n", "-1", "--last")
    assert pairs(line) == [
        ("a", "b=c"),
        ("d", "e"),
        ("f", "g"),
        ("switch", None),
        ("empty", ""),
        ("n", "-1"),
        ("last", None),
    ]
    assert [flag.joined for flag in line.flags[:3]] == [True, True, False]
    assert (line.value("--f"), line.value("switch"), line.value("absent")) == ("g", "", None)


def test_a_flag_knows_the_argument_that_holds_it():
    line = parsed("x", "--b=2", command=["app", "--a=1"])
    assert [flag.path for flag in line.flags] == [("c", "command", 1), ("c", "args", 1)]


def test_repeats_lists_and_gates():
    line = parsed("--feature-gates=A=true, B=False", "--feature-gates", "A=0,C=maybe,")
    assert line.items("feature-gates") == ["A=true", "B=False", "A=0", "C=maybe"]
    assert line.gates() == {"A": False, "B": False}


@pytest.mark.parametrize(
    ("items", "on"),
    [("*", True), ("*,-x", False), ("-x,*", False), ("x,-x", True), ("-x,x", False), ("y", False)],
)
def test_the_first_mention_in_a_list_decides(items, on):
    assert enables(items.split(","), "x") is on


def test_variables_expand_as_in_the_kubelet():
    env = [
        {"name": "A", "value": "1"},
        {"name": "B", "value": "$(A)2"},
        {"name": "EARLY", "value": "$(LATE)"},
        {"name": "LATE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
    ]
    line = parsed("--a=$(B)", "--b=$$(B)", "--c=$(LATE)", "--d", "$(EARLY)", "--e=$A", env=env)
    assert [(flag.value, flag.known) for flag in line.flags] == [
        ("12", True),
        ("$(B)", True),
        ("$(LATE)", False),
        ("$(EARLY)", False),
        ("$A", True),
    ]
    assert references("$(A) $$(B) $$$(C) $(") == ["A", "C"]


def test_variables_that_double_each_other_stop_growing():
    env = [{"name": "V", "value": "x"}, *[{"name": "V", "value": "$(V)$(V)"}] * 100]
    assert environment(Container((), {"env": env})) == {"V": None}


@pytest.mark.parametrize(
    "shell",
    [["sh", "-c"], ["/bin/bash", "-euxc"], ["bash", "-o", "pipefail", "-c"], ["tini", "--", "sh", "-c"]],
)
def test_a_script_is_read_as_the_shell_reads_it(shell):
    script = """
# --commented=1
cat <<END >/tmp/out 2>&1
--in-a-document=1
END
prepare --a=1 && exec app --a="two words" \\
  --b='$c' --d=$HOME --e "$(date -u)" > /dev/null
"""
    line = parsed(script, command=shell)
    assert [(flag.name, flag.value, flag.known, flag.command) for flag in line.flags] == [
        ("a", "1", True, 1),
        ("a", "two words", True, 2),
        ("b", "$c", True, 2),
        ("d", "$HOME", False, 2),
        ("e", "$(date -u)", False, 2),
    ]
    assert {flag.path for flag in line.flags} == {("c", "args", 0)}


def test_a_script_file_is_not_a_script_and_quotes_outside_one_stay():
    assert pairs(parsed("sh", "run.sh", "-c", "x --y", '--a="b"')) == [("c", "x --y"), ("a", '"b"')]


def test_two_dashes_start_another_command():
    assert [flag.command for flag in parsed("wrap", "--v=1", "--", "app", "--v=2").flags] == [0, 1]


@given(st.lists(st.text(), min_size=1))
def test_quoted_words_come_back_from_a_script(words):
    [command] = split_commands(shlex.join(words))
    assert [word.text for word in command] == words
    assert all(word.literal for word in command)


@given(st.lists(st.tuples(st.from_regex(r"[a-z][a-z.-]*", fullmatch=True), st.text("ab -=,'\"\n"))))
def test_flags_read_the_same_with_and_without_a_shell(flags):
    arguments = ["app", *(f"--{name}={value}" for name, value in flags)]
    assert pairs(parsed(*arguments)) == pairs(parsed("sh", "-c", shlex.join(arguments))) == flags


@given(st.lists(st.text("ab -=$(){}<>&|;#`'\"\\\n") | st.none() | st.integers() | st.lists(st.none())))
def test_any_arguments_parse_to_flags_that_point_at_them(arguments):
    line = parsed("sh", "-c", *arguments, env=arguments)
    assert all("-" in ["sh", "-c", *arguments][flag.path[-1]] for flag in line.flags)
