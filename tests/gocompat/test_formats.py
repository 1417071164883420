import pytest

from harness.gocompat.formats import has_format
from tests.custom_resources import crd, refusals, stream, widget
from tests.real_server import verdict
from tests.support import findings

UUID = "123e4567-e89b-42d3-a456-426614174000"
SAMPLES = {
    "bsonobjectid": ["507f1f77bcf86cd799439011", "507f1f77bcf86cd79943901"],
    "byte": ["YQ==", "YQ", "YWJj", "YW\nJj", "-_-_", "===="],
    "cidr": ["10.0.0.1/8", "10.0.0.0", "10.0.0.0/33", "010.0.0.0/08", "::/128", "::/129"],
    "creditcard": ["4111 1111 1111 1111", "4111 1111 1111 1112"],
    "date": ["2024-02-29", "2023-02-29", "2024-1-1", "0000-01-01"],
    "date-time": [
        "2024-01-01T00:00:00Z",
        "2024-01-01t23:59:59.5+02:00",
        "2024-01-01T00:00:00",
        "2024-01-01",
        "2024-01-01T24:00:00Z",
        "2024-01-01 00:00:00Z",
    ],
    "duration": ["1h30m", "-1.5s", "2d", "3 weeks", "P1D", "0", "5", "1y", "soon"],
    "email": ["a@b", "A B <a@b.c>", "a", "a b@c", "a..b@c", "a@b@c", "é@b.c", "a@b."],
    "hexcolor": ["#fff", "a0a0a0", "#ffff"],
    "hostname": [
        "a",
        "a.bc",
        "a-b",
        "ab-c",
        "a.b",
        "a.b1",
        "a_b.cd",
        "-a.bc",
        "a.bc.",
        "10.0.0.1",
        "é.fr",
        "a" * 64,
        "*.a.bc",
    ],
    "ipv4": ["1.2.3.4", "1.2.3", "1.2.3.256", "01.2.3.4", "::1", "::ffff:1.2.3.4"],
    "ipv6": ["::1", "1.2.3.4", "fe80::1%eth0", "1::2::3", "0001::", "00001::"],
    "isbn": ["0-306-40615-2", "978-0-306-40615-7", "0-306-40615-3"],
    "isbn13": ["9780306406157", "0306406152"],
    "mac": [
        "00:11:22:aa:bb:cc",
        "00-11-22-33-44-55",
        "0011.2233.4455",
        "00:11:22:33:44",
        "00:11-22:33:44:55",
    ],
    "rgbcolor": ["rgb(0, 128,255)", "rgb(0,0,256)", "rgb(01,0,0)"],
    "ssn": ["123-45-6789", "123456789"],
    "uri": [
        "https://a.b:1/c?d#e",
        "/path",
        "a.b",
        "mailto:a@b",
        "http://a b",
        "http://a:b",
        "http://a/%zz",
        "http://a/b c",
        "http://[::1]:80",
        "http://a#b",
        "*",
        "://a",
        "http://u:p@a",
    ],
    "uuid": [UUID, UUID.upper().replace("-", ""), UUID[:-1]],
    "uuid4": [UUID, UUID.replace("-42", "-12")],
    "uuid5": [UUID.replace("-42", "-52"), UUID],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_agrees_with_the_server(name):
    definition = crd({"type": "string", "format": name})
    truth = {
        text: verdict({**widget("a"), "spec": text}, crds=definition).accepted
        for text in ["", *SAMPLES[name]]
    }
    assert {text: has_format(name, text) for text in truth} == truth
    assert set(truth.values()) == {True, False}


@pytest.mark.parametrize(
    ("name", "bad", "good"), [("k8s-short-name", "a.b", "a-b"), ("k8s-long-name", "A", "a.b")]
)
def test_name_formats_came_later(name, bad, good):
    definition = crd({"type": "string", "format": name})
    assert refusals(stream(definition, widget(bad))) == []
    assert findings(stream(definition, widget(bad)), "schema/format", "1.35")
    assert not findings(stream(definition, widget(good)), "schema/format", "1.35")


def test_an_unknown_format_accepts_anything():
    assert has_format("int-or-string", "?")
