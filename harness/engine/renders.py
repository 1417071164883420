"""Reads Helm's output into the release that the rules see."""

from collections.abc import Callable
from typing import NamedTuple

from harness.kube.manifests import parse_manifests
from harness.model import Case, Manifest, Release, RenderResult

RenderFunction = Callable[[Case], RenderResult]


class Render(NamedTuple):
    """Holds a case, Helm's result for it, and that output parsed into a release."""

    case: Case
    rendered: RenderResult
    release: Release


def parse_release(case: Case, rendered: RenderResult) -> Release:
    """Return what was rendered, which is no object at all if Helm failed."""
    parts = [parse_manifests(output.text, output.file) for output in rendered.outputs]
    return Release(
        manifests=tuple(manifest for part in parts for manifest in part.manifests),
        cluster=case.cluster,
        name=case.release_name,
        namespace=case.namespace,
        unreadable=tuple(document for part in parts for document in part.unreadable),
        previous=earlier_release(case, case.previous),
        case=case,
        source=rendered.source,
        values=rendered.values.merged,
        values_texts=rendered.values.texts,
        assigned_keys=rendered.values.assigned,
        notes_text=rendered.notes_text,
    )


def earlier_release(case: Case, manifests: tuple[Manifest, ...] | None) -> Release | None:
    """Return these objects as the release that the case upgrades."""
    return None if manifests is None else Release(manifests, case.cluster, case.release_name, case.namespace)
