"""Renders a case again, as often as it takes to tell what is steady in its output."""

from collections import defaultdict
from collections.abc import Sequence

from harness.chart.values import load_values
from harness.engine.session import Session
from harness.kube.manifests import parse_manifests
from harness.kube.upgrades import in_crds_folder
from harness.model import Case, ChartSource, HarnessError, Json, Manifest, Release, RenderResult
from harness.model.render import FailureKind
from harness.snapshot.masks import FROM_CRDS, masked
from harness.snapshot.steady import for_any_helm, may_vary, names_varying_function, steadied
from harness.system.memo import SizedMemo

_views: SizedMemo[tuple[Session, Case, bool], list[Json]] = SizedMemo(1)
_portable: SizedMemo[ChartSource, ChartSource] = SizedMemo(2)
_copies: SizedMemo[tuple[ChartSource, int, bool], ChartSource] = SizedMemo(4)
_varies: SizedMemo[ChartSource, bool] = SizedMemo(2)


def masked_objects(session: Session, case: Case, release: Release, *, any_helm: bool = True) -> list[Json]:
    """The release's objects as a snapshot holds them, in the same order."""
    return _views.get((session, case, any_helm), 1, _masked, session, case, release.manifests, any_helm)


def _masked(session: Session, case: Case, real: Sequence[Manifest], any_helm: bool) -> list[Json]:
    source = session.renderer.source(case.chart)
    if any_helm:
        source = _portable.get(source, 1, for_any_helm, source)
    bodies = masked(*_two_takes(session, case, source, real), session.config.masks)
    return [body | FROM_CRDS if in_crds_folder(one) else body for body, one in zip(bodies, real, strict=True)]


def _two_takes(
    session: Session, case: Case, source: ChartSource, real: Sequence[Manifest]
) -> tuple[list[Json], list[Json]]:
    renderer = session.renderer
    given = repr(load_values(case.values).merged).encode()
    varies = _varies.get(source, 1, may_vary, source) or names_varying_function(given)

    def take(number: int, stand_ins: bool) -> list[Json] | None:
        copy = _copies.get((source, number, stand_ins), 1, steadied, source, number, stand_ins)
        return _lined_up(renderer.render(case, copy), real)

    # A chart may refuse a stand-in or the pinned version, or render other objects with them.
    for stand_ins in (True, False):
        if (one := take(0, stand_ins)) and (other := take(1, stand_ins) if varies else one):
            return one, other
    one = [manifest.body for manifest in real]
    return one, (varies and _lined_up(renderer.render(case, fresh=True), real)) or one


def _lined_up(rendered: RenderResult, real: Sequence[Manifest]) -> list[Json] | None:
    """The render's counterpart of each real object; None unless each has one, and there are no others."""
    if rendered.failure and rendered.failure.kind is FailureKind.STOPPED:
        raise HarnessError(f"cannot find out what varies in the output: {rendered.failure}")
    spare = defaultdict(list)
    for output in rendered.outputs:
        for manifest in parse_manifests(output.text, output.file).manifests:
            spare[manifest.file, manifest.kind].append(manifest)
    found: dict[int, Json] = {}
    for by_name in (True, False):
        for index, manifest in enumerate(real):
            alike = spare[manifest.file, manifest.kind] if index not in found else []
            if twin := next((one for one in alike if not by_name or one.ref == manifest.ref), None):
                alike.remove(twin)
                found[index] = twin.body
    complete = rendered.failure is None and len(found) == len(real) and not any(spare.values())
    return [found[index] for index in range(len(real))] if complete else None
