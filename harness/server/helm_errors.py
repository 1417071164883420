"""Reads the error of `helm install` or `helm upgrade` into faults that each name an object and a field."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.model import FieldPath, Manifest
from harness.server.fields import field_path
from harness.server.verdict import without_quoted_objects

_PREAMBLE = re.compile(r"^(?:INSTALLATION|UPGRADE) FAILED: |\d+ errors? occurred:\s*\* |warning: ")
_NEXT_FAULT = re.compile(r"\n\t\* | && |\n(?=server-side apply|conflict occurred|resource mapping)")
# Other lines are a diff of the object, or advice that doesn't fit.
_LISTED_FIELD = re.compile(r"\n(?:  |- )(\..*)")
_OBJECT = [
    re.compile(pattern)
    for pattern in (
        r"object (?P<namespace>[^\s/]*)/(?P<name>\S*) \S+, Kind=(?P<kind>\w+)",
        r'cannot patch "(?P<name>[^"]*)" with kind (?P<kind>\w+)',
        r'for name: "(?P<name>[^"]*)" namespace: "(?P<namespace>[^"]*)".*? kind "(?P<kind>\w+)"',
        r'(?P<kind>\w+)(?:\.[\w.-]+)? "(?P<name>[^"]*)" (?:is invalid|is forbidden|already|in namespace)',
        r'(?P<kind>\w+) in version "\w+" cannot be handled',
        r'namespaces "(?P<namespace>[^"]*)" not found',
    )
]
_REPEATED_NAME = re.compile(
    r"server-side apply failed for object \S+ \S+ Kind=\w+: |failed to create typed patch object \(.*?\): "
    r'|cannot patch "[^"]*" with kind \w+: '
)
_FIELD = re.compile(r'is invalid: \[?([^\s:]+):|(?:\): |errors: |": )\.((?:"[^"]*"|[^\s":])+)')


class HelmFault(NamedTuple):
    message: str
    manifest: Manifest | None
    """This is None unless the message fits exactly one of the release's objects."""
    path: FieldPath | None


def read_faults(error: str, manifests: Sequence[Manifest], namespace: str) -> Iterator[HelmFault]:
    """Yield each fault in Helm's error. `namespace` is the release's."""
    for part in _NEXT_FAULT.split(_PREAMBLE.sub("", error)):
        text = " ".join([part.partition("\n")[0], *_LISTED_FIELD.findall(part)])
        manifest = _subject(text, manifests, namespace)
        field = _FIELD.search(text)
        path = field_path(manifest.body, field[1] or field[2]) if manifest and field else None
        yield HelmFault(without_quoted_objects(_REPEATED_NAME.sub("", text)), manifest, path or None)


def _subject(text: str, manifests: Sequence[Manifest], namespace: str) -> Manifest | None:
    """Return the object that a message is about, by its kind, name and namespace, or by its template."""
    said = next((match.groupdict() for pattern in _OBJECT if (match := pattern.search(text))), {})
    templates = re.findall(r"[Hh]ook (?:\S+ )?[^\s/]+(/\S+?):? ", text)
    if not said and not templates:
        return None
    fitting = [
        manifest
        for manifest in manifests
        if said.get("name", manifest.name) == manifest.name
        and _is_kind(said.get("kind", manifest.kind), manifest.kind)
        and said.get("namespace") in (None, "", manifest.namespace or namespace)
    ]
    # A hook may share its name with an ordinary object.
    if templates:
        tail = templates[0].rpartition("/templates/")[2]
        fitting = [each for each in fitting if each.hooks and (each.file or "").endswith(f"/{tail}")]
    else:
        fitting = [each for each in fitting if not each.hooks] or fitting
    is_one_object = len({(each.kind, each.name, each.namespace) for each in fitting}) == 1
    return fitting[-1] if is_one_object else None


def _is_kind(word: str, kind: str) -> bool:
    """Tell whether a word is the kind or its plural."""
    lower = kind.lower()
    return word == kind or word in (lower, f"{lower}s", f"{lower}es", f"{lower[:-1]}ies")
