import json

import pytest

from tests.rules.objects import make, only, verdicts, workload


def runs(*arguments, command="/app", more=""):
    return workload(f"command: {json.dumps(command.split())}, args: {json.dumps(arguments)}, {more}")


@pytest.mark.parametrize(
    ("verdict", "arguments"),
    [
        ("error flag/literal-quotes", ['--listen=":9100"']),
        ("error flag/literal-quotes", ["-path='/metrics'"]),
        ("warning flag/literal-quotes", ['--name="web"']),
        ("error flag/spaces", ["--retention = 24h"]),
        ("warning flag/spaces", ["--retention 24h"]),
        ("warning flag/spaces", ["--retention= 24h"]),
        ("warning flag/spaces", ["--a=1 --b=2"]),
        ("error flag/dashes", ["---verbose"]),
        ("error flag/dashes", ["\u2013-verbose=1"]),
        ("warning flag/incomplete-address", ["--upstream=http://api:"]),
        ("warning flag/conflict", ["--log-level=info", "--log-level", "debug"]),
        ("warning flag/conflict", ["--cache", "--cache=false"]),
        ("warning flag/conflict", ["--feature-gates=A=true", "--feature-gates=B=true,A=false"]),
        ("error flag/feature-gate", ["--feature-gates=A=true,B=off"]),
        ("error flag/undefined-variable", ["--node=$(NODE_NAME)"]),
        ("warning flag/image", ["--reloader-image=example.com/reloader:"]),
    ],
)
def test_faulty_arguments(verdict, arguments):
    assert f"args[{int(len(arguments) > 1)}]: " in only(verdict, runs(*arguments))


@pytest.mark.parametrize(
    "arguments",
    [
        ["--listen=:9100", "--retention", "24h", "--", "---"],
        ['--match={job="a"}', '--labels="a,b"', "--title=a = b"],
        ["--java-opts=-Xmx1g --enable-preview"],
        ["--peer=a", "--peer=b", "--log-level=info", "--log-level=info"],
        ["--feature-gates=+a.b,-c"],
        ["--feature-gates=A=true,B=False,"],
        ["--node=$$(NODE_NAME)", "--api=$(KUBERNETES_SERVICE_HOST)", "--date=$(date)"],
        ["--upstream=http://api:80", "--image=/data/a.png"],
    ],
)
def test_sound_arguments(arguments):
    assert verdicts(runs(*arguments)) == []


def test_a_shell_reads_its_script():
    assert (
        verdicts(runs('exec app --listen=":9100" --a=1; other --a=2 --v=1; third --v=2', command="sh -c"))
        == []
    )
    assert verdicts(runs("app --v=1 --v=2", command="sh -c")) == ["warning flag/conflict"]
    assert verdicts(runs("app --node $(NODE_NAME)", command="sh -c")) == ["warning flag/undefined-variable"]


def test_programs_that_may_split_their_arguments_again():
    assert verdicts(runs("--appendonly yes", command="/usr/bin/redis-server")) == []
    assert verdicts(workload("image: 'memcached:1', args: ['-m 64']")) == []
    assert verdicts(workload("args: ['-m 64']")) == ["warning flag/spaces"]


def test_a_message_does_not_show_the_value():
    assert "hunter2" not in only("warning flag/literal-quotes", runs("--password='hunter2'"))


def test_variables():
    node = "env: [{name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]"
    assert verdicts(runs("--node=$(NODE_NAME)", more=node)) == []
    assert only("error flag/undefined-variable", runs("$(NODENAME)", more=node)).endswith(
        "did you mean NODE_NAME?"
    )
    assert "gets the text $NODE_NAME" in only(
        "warning flag/shell-variable", runs("--node=${NODE_NAME}", more=node)
    )
    assert (
        verdicts(runs("--node=${OTHER}", more=node))
        == verdicts(runs("app --node=$NODE_NAME", command="sh -c", more=node))
        == []
    )
    assert "only later" in only(
        "error flag/undefined-variable", workload("env: [{name: A, value: $(B)}, {name: B}]")
    )
    assert verdicts(workload("env: [{name: B}, {name: A, value: $(B)}]")) == []


def test_variables_from_other_objects():
    pods = runs("--zone=$(APP_ZONE)", more="envFrom: [{prefix: APP_, configMapRef: {name: env}}]")
    assert (
        verdicts(pods, make("ConfigMap", "env", "data: {ZONE: a}"))
        == verdicts(pods, values="existing: env")
        == []
    )
    assert verdicts(pods, make("ConfigMap", "env", "data: {REGION: a}")) == ["error flag/undefined-variable"]


def test_a_variable_that_is_defined_twice():
    report = only("warning flag/duplicate-variable", workload("env: [{name: A}, {name: B}, {name: A}]"))
    assert report.endswith("env[2].name: A is defined again, which hides env[0]")
    assert verdicts(workload("env: [{name: A}]", "initContainers: [{env: [{name: A}]}]")) == []


def test_images():
    assert only("error flag/image", workload("image: 'example.com/web:'")).endswith(
        "the tag after the colon is empty"
    )
    assert verdicts(workload("image: 'localhost:5000/web'")) == verdicts(workload("image: ' '")) == []
