import json

import pytest

from harness.kube.manifests import parse_manifests
from harness.model import Change, Finding, Severity
from harness.snapshot.changes import with_changes
from harness.snapshot.masks import mask_objects
from harness.snapshot.redaction import redact_argument, redact_finding, redactor
from tests.support import release

HEAD = "apiVersion: v1\nkind: Secret\n"
STORED = {"a": "tw0,parts", "pin": "9.8765432101e+10", "short": "x1", "ini": "host=db\nlicence=L1CENCE-77\n"}


@pytest.mark.parametrize(
    ("flag", "text", "expected"),
    [
        ("--set", r"x=tw0\,parts,replicas=2", "x=<secret>,replicas=2"),
        ("--set", "x={one,x1},y={one,two}", "x=<secret>,y={one,two}"),
        ("--set", "db.password=ab,db.tokens[0].token=c", "db.password=<secret>,db.tokens[0].token=<secret>"),
        ("--set", "usePassword=true,password=,existingSecretKey=key", None),
        ("--set", "host=db,password.length=10", None),
        ("--set-string", "licence=L1CENCE-77", "licence=<secret>"),
        ("--set-string", "url=db://u:it's-mine@h", "url=<secret>"),
        ("--set-literal", "password=a,b=c'd", "password=<secret>"),
        ("--set-literal", "greeting=a,b=c'd", None),
        ("--set-file", "password=secrets/password.txt", None),
        ("--set-json", "code=98765432101", 'code="<secret>"'),
        ("--set-json", 'a=[1, 2],x="tw0\\u002cparts", b={"c": 1}', 'a=[1, 2],x="<secret>", b={"c": 1}'),
        ("--set-json", '{"db": {"password": "a", "port": 1}}', '{"db":{"password":"<secret>","port":1}}'),
        ("--set-json", "a=1,x=not JSON", "a=1,x=<secret>"),
    ],
)
def test_an_argument_loses_its_secret_values_and_keeps_the_rest(flag, text, expected):
    rendered = release(f"{HEAD}metadata: {{name: s}}\nstringData: {json.dumps(STORED)}")
    assert redact_argument(flag, text, rendered) == (expected or text)


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "metadata:\n  name: s\n  stringData:\n    pin: hunter2",
        HEAD + "metadata:\n  name: s\n  stringData:\n  pin: hunter2",
        HEAD + "metadata:\n  name: s\nstringData:\npin: hunter2",
        HEAD + "metadata:\n  name: s\n  data:\n    pin: aHVudGVyMg==",
        HEAD + "metadata:\n  labels:\n    app: visible\n    stringData:\n      pin: hunter2",
        HEAD + "metadata:\n  annotations:\n    app: visible\n    stringData:\n    pin: hunter2",
        HEAD + "metadata:\n  namespace:\n    stringData: {pin: hunter2}",
        HEAD + "type:\n  stringData: {pin: hunter2}",
        HEAD + "Data: {pin: aHVudGVyMg==}",
        HEAD + "stringData:\n  - pin: hunter2",
        HEAD + "stringData:\n  file:\n    pin: hunter2",
        HEAD + 'stringData: {"password:hunter2": }',
        "apiVersion: v1\nkind: Secrets\ndata: {pin: aHVudGVyMg==}",
        "apiVersion: v1\nKind: Secret\nstringData: {pin: hunter2}",
        HEAD + "stringData: {pin: hunter2}\napiVersion: apps/v1\nkind: Deployment",
        HEAD + "type: Opaque\ndata: {pin: aHVudGVyMg==}\napiVersion: apps/v1\nkind: Deployment",
    ],
)
def test_misplaced_data_is_hidden_in_snapshots_and_messages(text):
    bodies = [manifest.body for manifest in parse_manifests(text).manifests]
    stored = json.dumps(mask_objects(bodies, bodies))
    assert "hunter2" not in stored
    assert "aHVudGVyMg" not in stored
    assert ("visible" in stored) == ("visible" in text)
    assert redactor(release(text))("found 'hunter2'") == "found '<secret>'"


@pytest.mark.parametrize(
    "text",
    [
        HEAD
        + "metadata: {name: s, labels: {data: x, app: web}, finalizers: [a], ownerReferences: [{name: o}]}",
        "apiVersion: v1\nkind: ConfigMap\ndata: {pin: visible}",
        "apiVersion: apps/v1\nkind: ControllerRevision\ndata: {pin: visible}",
    ],
)
def test_what_is_no_secret_data_stays(text):
    bodies = [manifest.body for manifest in parse_manifests(text).manifests]
    assert mask_objects(bodies, bodies) == bodies


def test_each_of_many_values_that_begin_alike_is_hidden_whole():
    values = {f"k{number}": f"the-same-long-start-{number}" for number in range(300)}
    redact = redactor(release(f"{HEAD}stringData: {json.dumps(values)}"))
    assert redact(" ".join(values.values())) == " ".join(["<secret>"] * 300)


def test_the_changes_of_a_finding_are_redacted_like_its_details():
    change = Change("env[hunter2x].value", "was hunter2x", None)
    finding = with_changes(Finding("snapshot/changed", Severity.ERROR, "differs"), [change])
    clean = redact_finding(finding, release(HEAD + "stringData: {pin: hunter2x}"))
    assert clean.changes == (("env[<secret>].value", "was <secret>", None),)
    assert clean.details == "@@ env[<secret>].value\n- was <secret>"
