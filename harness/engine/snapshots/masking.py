"""Masks what varies in a case's output, which it finds by rendering the case again."""

from collections.abc import Sequence
from functools import lru_cache

from harness.chart.values import load_values
from harness.helm.renderer import Peers, Renderer
from harness.kube.manifests import parse_manifests
from harness.lifecycle.revision import in_crds_folder
from harness.model import Case, ChartSource, HarnessError, Json, Manifest, Release, RenderResult
from harness.model.render import FailureKind
from harness.plan.config import Mask
from harness.snapshot.deterministic import (
    make_deterministic,
    may_vary,
    mentions_varying_function,
    with_portable_defaults,
)
from harness.snapshot.masks import FROM_CRDS, mask_objects
from harness.snapshot.notes import is_notes, notes_object
from harness.snapshot.objects import pair_by

_for_any_helm = lru_cache(maxsize=2)(with_portable_defaults)
_deterministic = lru_cache(maxsize=4)(make_deterministic)
_may_vary = lru_cache(maxsize=2)(may_vary)


def masked_objects(
    renderer: Renderer, case: Case, release: Release, masks: Sequence[Mask], peers: Peers, *, any_helm: bool
) -> list[Json]:
    """Return the release's objects as a snapshot holds them, in the same order."""
    real, source = release.manifests, renderer.source(case.chart)
    if any_helm:
        source = _for_any_helm(source)
    bodies = mask_objects(*_two_renders(renderer, case, source, real, peers), masks)
    return [body | FROM_CRDS if in_crds_folder(one) else body for body, one in zip(bodies, real, strict=True)]


def _two_renders(
    renderer: Renderer, case: Case, source: ChartSource, real: Sequence[Manifest], peers: Peers
) -> tuple[list[Json], list[Json]]:
    """Return the objects of two renders that differ wherever the output can vary."""
    given = repr(load_values(case.values).merged).encode()
    varies = _may_vary(source) or mentions_varying_function(given)

    def take(number: int, stand_ins: bool) -> list[Json] | None:
        return _lined_up(renderer.render(case, _deterministic(source, number, stand_ins), peers=peers), real)

    # A chart may refuse a stand-in or the pinned version, or render other objects with them.
    for stand_ins in (True, False):
        if (one := take(0, stand_ins)) and (other := take(1, stand_ins) if varies else one):
            return one, other
    one = [manifest.body for manifest in real]
    return one, (varies and _lined_up(renderer.render(case, fresh=True), real)) or one


def _lined_up(rendered: RenderResult, real: Sequence[Manifest]) -> list[Json] | None:
    """Return the render's counterpart of each real object, or None unless they pair up exactly."""
    if rendered.failure and rendered.failure.kind is FailureKind.STOPPED:
        raise HarnessError(f"cannot find out what varies in the output: {rendered.failure}")
    parts = (parse_manifests(output.text, output.file) for output in rendered.outputs)
    twins = [manifest for part in parts for manifest in part.manifests]
    if rendered.notes_text is not None and any(map(is_notes, real)):
        twins.append(notes_object(rendered.notes_text))
    pairs = dict(pair_by(twins, real, (lambda one: (one.file, one.ref), lambda one: (one.file, one.kind))))
    if rendered.failure or not len(pairs) == len(twins) == len(real):
        return None
    bodies = {manifest: twin.body for twin, manifest in pairs.items()}
    return [bodies[manifest] for manifest in real]
