import base64
import json
import re

import pytest

from harness.plan.config import Mask
from harness.snapshot.masks import mask_objects
from harness.snapshot.redaction import redactor
from harness.snapshot.varying import mask_varying
from tests.support import release


def b64(text):
    return base64.b64encode(text.encode()).decode()


def secret(**data):
    encoded = {key: b64(value) for key, value in data.items()}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": encoded}


def alone(*bodies, masks=()):
    return mask_objects(bodies, bodies, masks)


def pem(body):
    return f"ca: |\n  -----BEGIN CERTIFICATE-----\n  {body}\n  -----END CERTIFICATE-----\nport: 1\n"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("db://u:Xk29a@host/db", "db://u:Xk71a@host/db", "db://u:<varies>@host/db"),
        ("job-ab12c", "job-ab99c", "job-<varies>"),
        ("k=/ab+cdefghijklmnopqr==", "k=/zzzzzzzzzzzzzzzz/qr==", "k=<varies>"),
        (f"u:$2a$10${'a/' * 26}x", f"u:$2a$10$a{'.' * 51}x", "u:<varies>"),
        ("at 2031-01-01T10:00:01Z", "at 2031-01-01T10:00:02Z", "at <varies>"),
        (pem("MIIa\n  b+c="), pem("MIIa\n  xyz\n  q"), pem("<varies>")),
        ("a: !x%\nb: 1\nc: 5", "a: yy\nb: 1\nc: 6", "a: <varies>\nb: 1\nc: <varies>"),
        (
            {"n": 1, "k-a": "v", "same": [1]},
            {"n": 2, "k-b": "v", "same": [1]},
            {"n": "<varies>", "k-<varies>": "v", "same": [1]},
        ),
    ],
)
def test_only_the_changing_part_is_masked_whatever_agrees_by_chance(one, other, expected):
    assert mask_varying(one, other) == mask_varying(other, one) == expected


def test_secret_data_is_hidden_yet_a_change_shows():
    one, other = (alone(secret(password=value))[0]["data"]["password"] for value in ("abc", "abd"))
    assert re.fullmatch("<secret:[0-9a-f]{6}>", one)
    assert one != other


@pytest.mark.parametrize(
    "fields",
    [
        {"data": {"k": "not base64 hunter2"}},
        {"stringData": {"k": ["hunter2"]}},
        {"data": "hunter2"},
        {"spec": {"data": {"k": "hunter2"}}},
        {"apiVersion": "core/v1", "stringData": {"k": "hunter2"}},
    ],
)
def test_a_malformed_secret_is_hidden_too(fields):
    assert "hunter2" not in json.dumps(alone(secret() | fields))


def test_a_file_with_a_random_part_still_shows_a_change_to_the_rest():
    def stored(host, one, other):
        return mask_objects([secret(f=f"host={host}\npw={one}")], [secret(f=f"host={host}\npw={other}")])

    assert stored("a", "r1", "r2") == stored("a", "r3", "r4") != stored("b", "r1", "r2")


@pytest.mark.parametrize("value", ["s3cr3t-value", "supersecret", "guest", "12345678"])
def test_a_secret_value_is_hidden_outside_the_secret(value):
    leak = {"kind": "ConfigMap", "data": {"url": f"db://u:{value}@host", "encoded": b64(value)}}
    hidden, config = alone(secret(password=value), leak)
    mark = hidden["data"]["password"]
    assert config["data"] == {"url": f"db://u:{mark}@host", "encoded": mark}


def test_ordinary_words_are_not_hidden():
    pod = {
        "kind": "Pod",
        "metadata": {"name": "r-postgres"},
        "spec": ["postgres:16", "true", "--password-file", "5432"],
    }
    assert alone(secret(user="postgres", useAuth="true", db_password="password", port="5432"), pod)[1] == pod


def test_the_redactor_removes_values_in_each_spelling():
    redact = redactor(release(json.dumps(secret(token="it's\\a-t0ken", file="user: me\npass: in-a-file\n"))))
    value = "it's\\a-t0ken"
    assert redact(f"{value} {b64(value)} {json.dumps(value)} stays") == '<secret> <secret> "<secret>" stays'
    assert redact("    pass: in-a-file") == "<secret>"


@pytest.mark.parametrize(
    ("mask", "hit"),
    [
        (Mask("spec.env[A].value"), True),
        (Mask("spec.env[0].value", "Pod/web-*"), True),
        (Mask("*.env[*].value", "Pod"), True),
        (Mask("spec.env[B].value"), False),
        (Mask("spec.env[A].value", "Pod/db-*"), False),
    ],
)
def test_a_user_masks_by_path_and_object(mask, hit):
    pod = {"kind": "Pod", "metadata": {"name": "web-1"}, "spec": {"env": [{"name": "A", "value": "x"}]}}
    assert alone(pod, masks=[mask])[0]["spec"]["env"] == [{"name": "A", "value": "<masked>" if hit else "x"}]


@pytest.mark.parametrize(
    ("stored", "copy", "hidden"),
    [
        ("p@ss w0rd/1", "db://u:p%40ss+w0rd%2F1@host", "db://u:<secret>@host"),
        ("it's-s3cret", "pw: 'it''s-s3cret'", "pw: '<secret>'"),
        ("a&b<c>d-s3cret", '{"pw":"a\\u0026b\\u003cc\\u003ed-s3cret"}', '{"pw":"<secret>"}'),
        ("smtp:\n  auth_password: inn3r-one\n", "--smtp=inn3r-one", "--smtp=<secret>"),
        ("postgres://u:inn3r-one@db/x", "--pw=inn3r-one", "--pw=<secret>"),
        (
            f"-----BEGIN PRIVATE KEY-----\n{'Ab' * 32}\n-----END",
            f"k: |\n  {'Ab' * 32}\n",
            "k: |\n  <secret>\n",
        ),
        ("password: $DB_PASSWORD\ntoken: /run/token\n", "$DB_PASSWORD /run/token", "$DB_PASSWORD /run/token"),
    ],
)
def test_a_copy_is_hidden_when_it_is_escaped_or_is_only_the_credential_of_a_file(stored, copy, hidden):
    text = alone(secret(file=stored), {"kind": "ConfigMap", "data": {"a": copy}})[1]["data"]["a"]
    assert re.sub(r":[0-9a-f]{6}>", ">", text) == hidden


def test_a_custom_kind_named_secret_keeps_its_spec():
    body = {"apiVersion": "vault.example.com/v1", "kind": "Secret", "spec": {"region": "eu-central-1"}}
    assert alone(body) == [body]


def test_a_value_that_a_message_cut_short_is_redacted_and_one_that_only_begins_alike_is_not():
    redact = redactor(release(json.dumps(secret(token="0123456789abcdefghijklmnop"))))
    assert redact('"0123456789abcd..." 0123456789abXY') == '"<secret>..." 0123456789abXY'


def test_a_probes_credentials_are_hidden_although_no_secret_holds_them():
    headers = [{"value": f"Basic {b64('job:A7ERGdgwLHnY')}"}, {"value": "Basic health check"}]
    [pod] = alone({"kind": "Pod", "spec": {"httpGet": {"httpHeaders": headers}}})
    hidden, plain = (header["value"] for header in pod["spec"]["httpGet"]["httpHeaders"])
    assert re.fullmatch("Basic <secret:[0-9a-f]{6}>", hidden)
    assert plain == "Basic health check"


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_a_password_is_hidden_inside_longer_base64(user):
    header = {"kind": "Pod", "spec": f"Basic {b64(f'{user}:A7ERGdgwLHnY')}"}
    before, after = re.split("<secret:.*>", alone(secret(password="A7ERGdgwLHnY"), header)[1]["spec"])
    assert len(before) <= len(f"Basic {b64(f'{user}:').rstrip('=')}")
    assert len(after.rstrip("=")) <= 1
