"""Defines the variables that an expression can read. Each is computed only when it is read."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from harness.cel.types import BOOL, DYN, CelType
from harness.cel.values import EvaluationError
from harness.kube.catalog import served
from harness.kube.crds import crd_resources, installed_crds, known_crds
from harness.model import Json, Release
from harness.model.paths import dig_map, dig_text, merged, without_nulls
from harness.policy.expressions import LazyFields, LazyValue
from harness.policy.functions import IMAGE, INT, LIST, MAP, TEXT, TEXTS, image, record
from harness.policy.subjects import Subject, previous_subject, subjects


def _bodies(scope: str) -> Callable[[Release], list[Json]]:
    return lambda release: [without_nulls(subject.body) for subject in subjects(release, scope)]


_objects = _bodies("object")


def _apis(release: Release) -> list[str]:
    custom = (resource for crd in installed_crds(release).values() for resource in crd_resources(crd.body))
    kinds = [f"{each.api_version}/{each.kind}" for each in (*served(release.cluster.minor), *custom)]
    versions = (kind.rpartition("/")[0] for kind in kinds)
    return sorted({*kinds, *versions, *release.cluster.api_versions})


def _features(release: Release) -> list[str]:
    if release.cluster.name is None:
        raise EvaluationError("cluster.features is unknown, as no cluster is declared: test cluster.declared")
    return list(release.cluster.features)


def _values(release: Release) -> Any:
    return without_nulls(merged(release.source.values if release.source else {}, release.values))


_OF_RELEASE: dict[str, tuple[CelType, Callable[[Release], Any]]] = {
    "release.name": (TEXT, lambda release: release.name or ""),
    "release.namespace": (TEXT, lambda release: release.namespace),
    "release.notes": (TEXT, lambda release: release.notes_text or ""),
    "release.objects": (LIST, _objects),
    "release.containers": (LIST, _bodies("container")),
    "release.configs": (LIST, _bodies("config")),
    "release.crdGroups": (TEXTS, lambda release: sorted({group for group, _ in known_crds(release)})),
    "cluster.declared": (BOOL, lambda release: release.cluster.name is not None),
    "cluster.name": (TEXT, lambda release: release.cluster.name or ""),
    "cluster.version": (TEXT, lambda release: str(release.cluster.version)),
    "cluster.minor": (INT, lambda release: release.cluster.minor),
    "cluster.features": (TEXTS, _features),
    "cluster.apis": (TEXTS, _apis),
    "cluster.objects": (LIST, lambda release: [without_nulls(each.body) for each in release.cluster.objects]),
    "previous.objects": (LIST, lambda release: _objects(release.previous) if release.previous else []),
}


def _pod(subject: Subject) -> Json:
    """Return the pod with `labels`, `annotations` and `spec` always there, to spare policies a test."""
    assert subject.pod
    metadata = dig_map(subject.pod.owner.body, *subject.pod.path, "metadata")
    maps = {field: dig_map(metadata, field) for field in ("labels", "annotations")}
    return {"metadata": metadata | maps, "spec": subject.pod.spec}


def _config(subject: Subject) -> Any:
    assert subject.file
    if subject.body is not None:
        return subject.body
    if subject.file.content.error:
        raise EvaluationError(f"{subject.file.key} does not parse")
    return next(iter(subject.file.content.documents), {})


def _container_type(subject: Subject) -> str:
    return {"initContainers": "init", "ephemeralContainers": "ephemeral"}.get(str(subject.path[-2]), "app")


_OF_SUBJECT: dict[str, tuple[CelType, Callable[[Subject], Any]]] = {
    "object": (MAP, lambda subject: subject.manifest and subject.manifest.body),
    "pod": (MAP, _pod),
    "container": (MAP, lambda subject: subject.body),
    "containerType": (TEXT, _container_type),
    "image": (IMAGE, lambda subject: image(dig_text(subject.body, "image"))),
    "config": (DYN, _config),
    "file": (MAP, lambda subject: subject.file and {"name": subject.file.key, "text": subject.file.text}),
}
_IN_SCOPE = {
    "release": (),
    "object": ("object",),
    "pod": ("object", "pod"),
    "container": ("object", "pod", "container", "containerType", "image"),
    "config": ("object", "file", "config"),
    "file": ("object", "file", "config"),
}


_GROUPS = ("release", "cluster", "previous")


def scope_with(variable: str) -> str | None:
    return next((scope for scope, names in _IN_SCOPE.items() if variable in names), None)


def variable_types(scope: str) -> dict[str, CelType]:
    own = {name: _OF_SUBJECT[name][0] for name in _IN_SCOPE[scope]}
    groups = {"release": {}, "cluster": {}, "previous": {"exists": BOOL, **own}}
    for name, (cel_type, _) in _OF_RELEASE.items():
        group, _, field = name.partition(".")
        groups[group][field] = cel_type
    return {**own, "values": MAP, **{name: record(fields) for name, fields in groups.items()}}


def bindings(subject: Subject, scope: str, release: Release) -> dict[str, Any]:
    def own(name: str, source: Subject) -> Any:
        return without_nulls(_OF_SUBJECT[name][1](source))

    @cache
    def value_of(group: str, name: str) -> Any:
        if not group:
            return own(name, subject)
        if shared := _OF_RELEASE.get(f"{group}.{name}"):
            return release.derived(shared[1])
        before = previous_subject(subject, scope, release)
        if name == "exists":
            return before is not None
        if before is None:
            raise EvaluationError(f"previous.{name} is unknown, as there is none: test previous.exists")
        return own(name, before)

    return {
        **{name: LazyValue(partial(value_of, "", name)) for name in _IN_SCOPE[scope]},
        **{group: LazyFields(partial(value_of, group)) for group in _GROUPS},
        "values": LazyValue(partial(release.derived, _values)),
    }
