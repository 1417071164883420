"""Finds what a policy runs on: objects, pods, containers, embedded documents, or the release."""

from typing import Any, NamedTuple

from harness.kube.embedded import EmbeddedFile, embedded_files
from harness.kube.pods import Container, Pod, pods_in
from harness.model import FieldPath, Manifest, Release
from harness.model.paths import dig_map, dig_text, select


class Subject(NamedTuple):
    manifest: Manifest | None = None
    path: FieldPath = ()
    """The path leads to `body` in the manifest or, for a document, to the file that holds it."""
    body: Any = None
    pod: Pod | None = None
    container: Container | None = None
    file: EmbeddedFile | None = None


def _objects(release: Release) -> list[Subject]:
    return [Subject(manifest, (), manifest.body) for manifest in release.manifests]


def _pods(release: Release) -> list[Subject]:
    pods = pods_in(release.manifests)
    return [Subject(pod.owner, pod.path, dig_map(pod.owner.body, *pod.path), pod) for pod in pods]


def _containers(release: Release) -> list[Subject]:
    return [
        Subject(pod.owner, path, body, pod, Container(path, body))
        for pod in filter(None, (subject.pod for subject in subjects(release, "pod")))
        for path, body in (*pod.containers, *select(pod.owner.body, *pod.path, *_EPHEMERAL))
        if isinstance(body, dict)
    ]


def _documents(release: Release) -> list[Subject]:
    files = release.derived(embedded_files)
    return [Subject(file.owner, file.path, doc, file=file) for file in files for doc in file.typed_documents]


def _files(release: Release) -> list[Subject]:
    return [Subject(file.owner, file.path, file=file) for file in release.derived(embedded_files)]


_EPHEMERAL = ("spec", "ephemeralContainers", "*")
_FINDERS = {"object": _objects, "pod": _pods, "container": _containers, "config": _documents, "file": _files}


def subjects(release: Release, scope: str) -> list[Subject]:
    return [Subject()] if scope == "release" else release.derived(_FINDERS[scope])


def previous_subject(subject: Subject, scope: str, release: Release) -> Subject | None:
    """Return the same subject in the previous release, if it was there."""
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
