"""The things that a policy is about: objects, pods, containers, embedded documents, or the release."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from harness.kube.embedded import EmbeddedFile, embedded_files
from harness.kube.pods import Container, Pod, pod_of
from harness.model import FieldPath, Manifest, Release
from harness.model.paths import dig_map, dig_text, select


class Subject(NamedTuple):
    manifest: Manifest | None = None
    path: FieldPath = ()
    """Where `body` lies in the manifest; for a document, the file that holds it."""
    body: Any = None
    pod: Pod | None = None
    container: Container | None = None
    file: EmbeddedFile | None = None


def _objects(release: Release) -> Iterator[Subject]:
    return (Subject(manifest, (), manifest.body) for manifest in release.manifests)


def _pods(release: Release) -> Iterator[Subject]:
    for manifest in release.manifests:
        if pod := pod_of(manifest):
            yield Subject(manifest, pod.path, dig_map(manifest.body, *pod.path), pod)


def _containers(release: Release) -> Iterator[Subject]:
    for pod in filter(None, (subject.pod for subject in subjects(release, "pod"))):
        ephemeral = select(pod.spec, "ephemeralContainers", "*", at=(*pod.path, "spec"))
        for path, body in (*pod.containers, *ephemeral):
            if isinstance(body, dict):
                yield Subject(pod.owner, path, body, pod, Container(path, body))


def _documents(release: Release) -> Iterator[Subject]:
    for file in release.derived(embedded_files):
        for document in file.typed_documents:
            yield Subject(file.owner, file.path, document, file=file)


def _files(release: Release) -> Iterator[Subject]:
    return (Subject(file.owner, file.path, file=file) for file in release.derived(embedded_files))


_FINDERS: dict[str, Callable[[Release], Iterator[Subject]]] = {
    "release": lambda release: iter([Subject()]),
    "object": _objects,
    "pod": _pods,
    "container": _containers,
    "config": _documents,
    "file": _files,
}


def _found(release: Release) -> dict[str, list[Subject]]:
    return {}


def subjects(release: Release, scope: str) -> list[Subject]:
    found = release.derived(_found)
    if scope not in found:
        found[scope] = list(_FINDERS[scope](release))
    return found[scope]


def previous_subject(subject: Subject, scope: str, release: Release) -> Subject | None:
    """What a subject was in the previous release."""
    if release.previous is None:
        return None
    before = release.previous
    now = _identity(subject, release)
    older = [(_identity(other, before), other) for other in subjects(before, scope)]
    same = next((other for identity, other in older if identity == now), None)
    if same or scope != "config":
        return same
    # A document survives the renaming of its file or ConfigMap, if it is the only one of its kind.
    of_kind = [other for identity, other in older if identity[-1] == now[-1]]
    rivals = sum(_identity(other, release)[-1] == now[-1] for other in subjects(release, scope))
    return of_kind[0] if len(of_kind) == rivals == 1 else None


def _identity(subject: Subject, release: Release) -> tuple[str, ...]:
    if (manifest := subject.manifest) is None:
        return ()
    owner = manifest.kind, release.namespace_of(manifest), manifest.name
    if subject.file:
        return *owner, subject.file.key, dig_text(subject.body, "kind")
    return *owner, dig_text(subject.body, "name") if subject.container else ""
