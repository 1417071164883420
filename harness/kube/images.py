"""Parses container image references, by the grammar of the OCI distribution project."""

import re
from typing import NamedTuple

_HOST_PART = r"[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_REGISTRY = re.compile(rf"(?:{_HOST_PART}(?:\.{_HOST_PART})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?")
_PATH_PART = re.compile(r"[a-z0-9]++(?:(?:__|[._]|-++)[a-z0-9]++)*+")
_TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}")
_VERSION = re.compile(r"[vV]?([0-9]{1,9})\.([0-9]{1,9})(?:\.([0-9]{1,9}))?(?:[-+_.].*)?")
_LONGEST_NAME = 255


class ImageVersion(NamedTuple):
    major: int
    minor: int
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


class Image(NamedTuple):
    """An image holds the parts of `registry/repository:tag@digest` as written; a missing part is None."""

    registry: str | None
    repository: str
    tag: str | None
    digest: str | None

    @property
    def name(self) -> str:
        return self.repository if self.registry is None else f"{self.registry}/{self.repository}"

    @property
    def full_name(self) -> str:
        """Return the name as a runtime completes it: `nginx` is `docker.io/library/nginx`."""
        registry = self.registry or "docker.io"
        official = registry == "docker.io" and "/" not in self.repository
        return f"{registry}/{'library/' if official else ''}{self.repository}"

    @property
    def version(self) -> ImageVersion | None:
        return parse_version(self.tag or "")


def parse_version(text: str) -> ImageVersion | None:
    """Return the version in a tag like `v1.2` or `1.2.3-alpine`, or None for `latest` or a commit hash."""
    match = _VERSION.fullmatch(text)
    return ImageVersion(*map(int, match.groups("0"))) if match else None


def parse_image(reference: str) -> Image:
    """Split any text into the parts of a reference; `image_fault` says whether they are valid."""
    name, at, digest = reference.partition("@")
    tag = None
    if ":" in name.rpartition("/")[2]:
        name, _, tag = name.rpartition(":")
    first, slash, rest = name.partition("/")
    hosted = slash and ("." in first or ":" in first or first == "localhost" or first != first.lower())
    return Image(first if hosted else None, rest if hosted else name, tag, digest if at else None)


def image_fault(reference: str) -> str | None:
    """Return why the kubelet would answer InvalidImageName, or None for a valid reference."""
    image = parse_image(reference)
    if any(character.isspace() for character in reference):
        return "it holds white space"
    if "://" in reference:
        return "it starts with a URL scheme"
    if image.tag == "":
        return "the tag after the colon is empty"
    if image.tag and not _TAG.fullmatch(image.tag):
        return "a tag is up to 128 letters, digits, `_`, `.` and `-`, and starts with neither `.` nor `-`"
    if image.digest is not None and not _DIGEST.fullmatch(image.digest):
        return "a digest is `sha256:` and 64 lower-case hex digits"
    if len(image.repository) > _LONGEST_NAME or len(image.registry or "") > _LONGEST_NAME:
        return f"the name is longer than {_LONGEST_NAME} characters"
    # A first part that is no host name may still be a valid part of the path: `my_team.x/app`.
    if image.registry and not (_REGISTRY.fullmatch(image.registry) or _PATH_PART.fullmatch(image.registry)):
        return "the registry is not a host name with an optional port"
    return next(filter(None, map(_path_fault, image.repository.split("/"))), None)


def _path_fault(part: str) -> str | None:
    if _PATH_PART.fullmatch(part):
        return None
    if not part:
        return "a part of the name is empty"
    if ":" in part:
        return "it has a second tag, or a digest after `:` where `@` belongs"
    if _PATH_PART.fullmatch(part.lower()):
        return "the name must be in lower case"
    return "a name is lower-case letters and digits, joined by `.`, `_`, `-` or `/`"
