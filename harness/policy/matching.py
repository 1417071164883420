"""Applies the `match` of a policy or an assertion. It needs no CEL, so a policy is free until it matches."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from harness.gocompat.scalars import as_key
from harness.kube.catalog import history
from harness.kube.crds import crds_by_kind
from harness.kube.images import parse_image
from harness.model import FieldPath, Json, Key, Release
from harness.model.paths import dig_map, dig_text, select
from harness.model.patterns import matches
from harness.policy.subjects import Subject, subjects
from harness.rules.names import typo_of

_STEP = re.compile(r"\[([^\]]*)\]|([^.\[]+)")
_SCOPE_OF_KEY = {"config": "config", "file": "file", "image": "container", "container": "container"}


def parse_path(text: str) -> FieldPath:
    """Read `spec.rules[*].host` or `metadata.labels[app.kubernetes.io/name]`."""
    return tuple(name or (int(key) if key.isdecimal() else Key(key)) for key, name in _STEP.findall(text))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class Match:
    def __init__(self, conditions: Json) -> None:
        self.conditions = conditions
        implied = [scope for key, scope in _SCOPE_OF_KEY.items() if key in conditions]
        self.scope: str = conditions.get("scope") or (implied or ["object" if conditions else "release"])[0]

    def conflict(self) -> str | None:
        """Return a key of the match that can never hold in its scope, if there is one."""
        for key in self.conditions:
            needs = _SCOPE_OF_KEY.get(key, self.scope)
            fits = needs == self.scope or (needs, self.scope) == ("file", "config")
            if not fits or (self.scope == "release" and key not in ("scope", "alongside")):
                return key
        return None

    def select(self, release: Release) -> list[Subject]:
        found = subjects(release, self.scope)
        for key, wanted in self.conditions.items():
            if key == "alongside":
                found = found if _any(wanted, {manifest.kind for manifest in release.manifests}) else []
            elif key != "scope":
                found = [subject for subject in found if _holds(key, wanted, subject, release)]
        return found

    def misspelt_kinds(self, release: Release) -> Iterator[tuple[str, str]]:
        """Yield each matched kind that exists nowhere, with the release's kind that it is a typo of."""
        for written in _texts(as_list(self.conditions.get("kinds"))):
            present = release.derived(_kinds)
            if written not in present and "*" not in written and (meant := _meant(written, present)):
                crds = (*crds_by_kind((*release.manifests, *release.cluster.crds)), *release.repository_crds)
                if all(kind != written for _, kind in crds):
                    yield written, meant


def _kinds(release: Release) -> frozenset[str]:
    return frozenset(manifest.kind for manifest in release.manifests)


@lru_cache(maxsize=4096)
def _meant(written: str, present: frozenset[str]) -> str | None:
    meant = typo_of(written, sorted(present))
    return None if not meant or any(entry.resource.kind == written for entry in history()) else meant


def _holds(key: str, wanted: Any, subject: Subject, release: Release) -> bool:
    manifest = subject.manifest
    assert manifest
    match key:
        case "kinds":
            return _any(wanted, [manifest.kind])
        case "api-groups":
            return _any(wanted, [manifest.group])
        case "name":
            return _any(wanted, [manifest.name])
        case "namespace":
            return _any(wanted, [release.namespace_of(manifest)])
        case "labels":
            labels = subject.pod.labels if subject.pod else dig_map(manifest.body, "metadata", "labels")
            return all(
                _any(values, _texts(labels[label] for label in labels if matches(name, label)))
                for name, values in wanted.items()
            )
        case "fields":
            return all(
                _any(values, _texts(value for _, value in select(subject.body, *parse_path(path))))
                for path, values in wanted.items()
            )
        case "image":
            reference = dig_text(subject.body, "image")
            image = parse_image(reference)
            return _any(wanted, [reference, image.name, image.full_name])
        case "container":
            return _any(wanted, [dig_text(subject.body, "name")])
        case "config":
            return _any(wanted, [dig_text(subject.body, "kind")])
        case _:
            return _any(wanted, [subject.file.key if subject.file else ""])


def _texts(values: Iterable[Any]) -> list[str]:
    return [as_key(value) for value in values if isinstance(value, str | int | float)]


def _any(patterns: Any, texts: Iterable[str]) -> bool:
    return any(matches(pattern, text) for text in texts for pattern in _texts(as_list(patterns)))
