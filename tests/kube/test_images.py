import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.kube.images import Image, image_fault, parse_image, parse_version

DIGEST = "sha256:" + "a" * 64


@pytest.mark.parametrize(
    ("reference", "parts", "full_name"),
    [
        ("nginx", (None, "nginx", None, None), "docker.io/library/nginx"),
        ("a/b__c:1", (None, "a/b__c", "1", None), "docker.io/a/b__c"),
        ("localhost:5000/a", ("localhost:5000", "a", None, None), "localhost:5000/a"),
        ("[::1]:5000/a:V_1", ("[::1]:5000", "a", "V_1", None), "[::1]:5000/a"),
        (f"Example.com/a/b:v1@{DIGEST}", ("Example.com", "a/b", "v1", DIGEST), "Example.com/a/b"),
    ],
)
def test_valid_references(reference, parts, full_name):
    assert parse_image(reference) == Image(*parts)
    assert parse_image(reference).full_name == full_name
    assert image_fault(reference) is None


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("nginx:", "tag after the colon is empty"),
        (":1.0", "part of the name is empty"),
        ("/nginx:1", "part of the name is empty"),
        ("example.com//a", "part of the name is empty"),
        ("a/Web:1", "lower case"),
        ("a:1.0+build", "a tag is"),
        ("a:1:2", "second tag"),
        (f"a:{DIGEST}", "second tag"),
        ("a@", "a digest is"),
        ("a@sha256:abc", "a digest is"),
        ("https://example.com/a", "URL scheme"),
        ("a :1", "white space"),
        ("example.com:port/a", "registry"),
        ("a" * 256, "longer"),
        ("a-", "joined by"),
    ],
)
def test_malformed_references(reference, cause):
    assert cause in image_fault(reference)


@pytest.mark.parametrize(
    ("tag", "version"),
    [("v0.24.9", (0, 24, 9)), ("1.2", (1, 2, 0)), ("1.2.3-rc.1", (1, 2, 3)), ("latest", None), ("7", None)],
)
def test_the_version_of_a_tag(tag, version):
    assert parse_version(tag) == version


@given(st.text("aB1./:@-_ "))
def test_the_parts_of_any_text_add_up_to_it(text):
    image = parse_image(text)
    tag = "" if image.tag is None else f":{image.tag}"
    assert image.name + tag + ("" if image.digest is None else f"@{image.digest}") == text
    assert image_fault(text) or (image.repository and image.repository == image.repository.lower())


@given(st.tuples(*[st.integers(0, 10**6)] * 3))
def test_a_version_reads_back(numbers):
    assert parse_version(str(parse_version("v{}.{}.{}".format(*numbers)))) == numbers
