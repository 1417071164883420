"""The variables that an expression can read, each computed only when one mentions it."""

from collections.abc import Callable
from typing import Any

from harness.kube.catalog import served
from harness.kube.crds import crd_resources, installed_crds, known_crds
from harness.model import Json, Release
from harness.model.paths import dig_map, dig_text, merged
from harness.policy.expressions import ExpressionError, Variables
from harness.policy.subjects import Subject, counterpart, subjects

_MAP = "map<string,dyn>"
_TEXTS = "list<string>"
_MAPS = "list<dyn>"


def present(value: Any) -> Any:
    """Data without its null fields, which the API server takes for absent."""
    if isinstance(value, dict):
        return {key: present(item) for key, item in value.items() if item is not None}
    return [present(item) for item in value] if isinstance(value, list) else value


def _objects(release: Release) -> list[Json]:
    return [present(manifest.body) for manifest in release.manifests]


def _bodies(scope: str) -> Callable[[Release], list[Json]]:
    return lambda release: [present(subject.body) for subject in subjects(release, scope)]


def _apis(release: Release) -> list[str]:
    custom = (resource for crd in installed_crds(release).values() for resource in crd_resources(crd.body))
    kinds = [f"{each.api_version}/{each.kind}" for each in (*served(release.cluster.minor), *custom)]
    versions = (kind.rpartition("/")[0] for kind in kinds)
    return sorted({*kinds, *versions, *release.cluster.api_versions})


def _features(release: Release) -> list[str]:
    if release.cluster.name is None:
        raise ExpressionError("cluster.features is unknown, as no cluster is declared: test cluster.declared")
    return list(release.cluster.features)


def _values(release: Release) -> Any:
    return present(merged(release.source.values if release.source else {}, release.values))


_OF_RELEASE: dict[str, tuple[str, Callable[[Release], Any]]] = {
    "release.name": ("string", lambda release: release.name or ""),
    "release.namespace": ("string", lambda release: release.namespace),
    "release.objects": (_MAPS, _objects),
    "release.containers": (_MAPS, _bodies("container")),
    "release.configs": (_MAPS, _bodies("config")),
    "release.crdGroups": (_TEXTS, lambda release: sorted({group for group, _ in known_crds(release)})),
    "cluster.declared": ("bool", lambda release: release.cluster.name is not None),
    "cluster.name": ("string", lambda release: release.cluster.name or ""),
    "cluster.version": ("string", lambda release: str(release.cluster.version)),
    "cluster.minor": ("int", lambda release: release.cluster.minor),
    "cluster.features": (_TEXTS, _features),
    "cluster.apis": (_TEXTS, _apis),
    "cluster.objects": (_MAPS, lambda release: [present(each.body) for each in release.cluster.objects]),
    "values": (_MAP, _values),
    "previous.objects": (_MAPS, lambda release: _objects(release.previous) if release.previous else []),
}


def _pod(subject: Subject) -> Json:
    """`labels`, `annotations` and `spec` are always there, so that a policy needn't test for them."""
    assert subject.pod
    metadata = dig_map(subject.pod.owner.body, *subject.pod.path, "metadata")
    maps = {field: dig_map(metadata, field) for field in ("labels", "annotations")}
    return {"metadata": metadata | maps, "spec": subject.pod.spec}


def _image(subject: Subject) -> Json:
    from harness.policy.functions import image

    return image(dig_text(subject.body, "image"))


def _config(subject: Subject) -> Any:
    assert subject.file
    if subject.body is not None:
        return subject.body
    if subject.file.content.error:
        raise ExpressionError(f"{subject.file.key} does not parse")
    return next(iter(subject.file.content.documents), {})


def _container_type(subject: Subject) -> str:
    return {"initContainers": "init", "ephemeralContainers": "ephemeral"}.get(str(subject.path[-2]), "app")


_OF_SUBJECT: dict[str, tuple[str, Callable[[Subject], Any]]] = {
    "object": (_MAP, lambda subject: subject.manifest and subject.manifest.body),
    "pod": (_MAP, _pod),
    "container": (_MAP, lambda subject: subject.body),
    "containerType": ("string", _container_type),
    "image": (_MAP, _image),
    "config": ("dyn", _config),
    "file": (_MAP, lambda subject: subject.file and {"name": subject.file.key, "text": subject.file.text}),
}
_IN_SCOPE = {
    "release": (),
    "object": ("object",),
    "pod": ("object", "pod"),
    "container": ("object", "pod", "container", "containerType", "image"),
    "config": ("object", "file", "config"),
    "file": ("object", "file", "config"),
}


def declared(scope: str) -> Variables:
    own = [(prefix + name, _OF_SUBJECT[name][0]) for name in _IN_SCOPE[scope] for prefix in ("", "previous.")]
    return *own, ("previous.exists", "bool"), *((name, type_) for name, (type_, _) in _OF_RELEASE.items())


def value_of(name: str, subject: Subject, scope: str, release: Release) -> Any:
    if name in _OF_RELEASE:
        return release.derived(_OF_RELEASE[name][1])
    if name in _OF_SUBJECT:
        return present(_OF_SUBJECT[name][1](subject))
    before = counterpart(subject, scope, release)
    if name == "previous.exists":
        return before is not None
    if before is None:
        raise ExpressionError(f"{name} is unknown, as there is no earlier one: test previous.exists")
    return value_of(name.removeprefix("previous."), before, scope, release)
