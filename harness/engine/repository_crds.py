"""Collects the CRDs that a repository's charts ship, as schemas for one another's objects."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from harness.chart.loader import load_source
from harness.engine.fingerprints import ChartFingerprints, case_digest, product_digest
from harness.helm.renderer import Renderer
from harness.kube.crds import GroupKind, crds_by_kind
from harness.kube.manifests import parse_manifests
from harness.model import Case, HarnessError, Manifest
from harness.model.deployer import Tool
from harness.model.render import FailureKind
from harness.system.store import Store, digest


class PackedCrd(NamedTuple):
    """Holds a CRD's text in compressed form, since CRDs run to megabytes and few are ever needed."""

    size: int
    data: bytes
    file: str | None


class ShippedCrds(NamedTuple):
    crds: dict[GroupKind, PackedCrd]
    chart_digest: str | None
    """This is the digest of the rendered chart, or None if the result must not be cached."""


class RepositoryCrds(Mapping[GroupKind, Manifest]):
    """Maps each group and kind to its CRD, which is parsed when it is first asked for."""

    def __init__(self, packed: Iterable[tuple[GroupKind, PackedCrd]]) -> None:
        # Of two copies of a CRD, the longer is likely the newer, and refuses less.
        self._packed = dict(sorted(packed, key=lambda item: item[1][:2]))
        self.digest = digest(*(part for crd in self._packed.values() for part in crd))

    def __iter__(self) -> Iterator[GroupKind]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)

    def __contains__(self, kind: object) -> bool:
        return kind in self._packed

    def __getitem__(self, kind: GroupKind) -> Manifest:
        return _unpack(self._packed[kind])[kind]


@lru_cache(maxsize=32)
def _unpack(crd: PackedCrd) -> dict[GroupKind, Manifest]:
    return crds_by_kind(parse_manifests(zlib.decompress(crd.data).decode(), crd.file).manifests)


def crd_cases(primary: Iterable[Case], selected: Iterable[Case]) -> list[Case]:
    """Return the cases whose CRDs count: one of each chart, and one of each selected Flux or Argo CD release.

    A remote chart counts only if it is selected, so that checking one release downloads no other.
    """
    local = (case for case in primary if not case.chart.origin)
    deployed = (case for case in selected if case.chart.origin or case.deployer.tool is not Tool.HELM)
    ranked = sorted(deployed, key=lambda case: case.cluster.minor)
    return list({(case.chart.path, case.variant): case for case in (*ranked, *local)}.values())


def collect_crds(
    cases: Sequence[Case],
    fingerprints: ChartFingerprints,
    store: Store,
    helm_version: str,
    render_each: Callable[[list[Case]], Iterable[ShippedCrds]],
) -> RepositoryCrds:
    """Return the CRDs that the cases install. `render_each` gets the cases that aren't cached."""

    def key(case: Case, chart_digest: str | None) -> str:
        return digest("CRDs", product_digest(), helm_version, chart_digest, case_digest(case))

    shipping = [case for case in cases if len(cases) > 1 and fingerprints.ships_crds(case.chart)]
    parts = {case.id: store.get(key(case, fingerprints.digest(case.chart))) for case in shipping}
    missing = [case for case in shipping if parts[case.id] is None]
    for case, (crds, chart_digest) in zip(missing, render_each(missing), strict=True):
        parts[case.id] = crds
        if chart_digest:
            store.put(key(case, chart_digest), crds)
    return RepositoryCrds(item for part in parts.values() for item in part.items())


def shipped_crds(renderer: Renderer, case: Case) -> ShippedCrds:
    """Render a case, and return its CRDs. A chart that doesn't render still gives those in its crds/."""
    rendered = renderer.render(case)
    for other in case.alternatives:
        rendered = renderer.render(other) if rendered.failure else rendered
    outputs = [(output.text, output.file) for output in rendered.outputs]
    if not outputs:
        with suppress(HarnessError):  # The chart's own cases report this.
            family = load_source(case.chart.path, case.chart.label).family()
            outputs = [
                (chart.text(name), chart.label_of(name)) for chart in family for name in chart.crd_files
            ]
    parsed = (parse_manifests(text, file) for text, file in outputs if "CustomResourceDefinition" in text)
    crds = crds_by_kind(manifest for part in parsed for manifest in part.manifests)
    packed = {
        kind: PackedCrd(len(crd.text), zlib.compress(crd.text.encode(), 1), crd.file)
        for kind, crd in crds.items()
    }
    stopped = rendered.failure and rendered.failure.kind is FailureKind.STOPPED
    return ShippedCrds(packed, rendered.source.digest if rendered.source and not stopped else None)
