"""The CRDs that a repository's charts ship, as schemas for one another's objects."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from harness.chart.loader import load_source
from harness.engine.fingerprints import case_digest, product_digest
from harness.engine.survey import Survey, survey
from harness.kube.crds import GroupKind, crds_by_kind
from harness.kube.manifests import parse_manifests
from harness.model import Case, HarnessError, Manifest
from harness.system.memo import SizedMemo
from harness.system.store import digest

if TYPE_CHECKING:
    from harness.engine.session import Session


class Shipped(NamedTuple):
    size: int
    key: str
    case_id: str


CrdIndex = dict[GroupKind, Shipped]
_loaded: SizedMemo[str, Manifest] = SizedMemo(8 * 2**20)


class RepositoryCrds(Mapping[GroupKind, Manifest]):
    """CRDs run to megabytes, so each waits in the store until an object needs it."""

    def __init__(self, session: "Session") -> None:
        self._session = session

    def __iter__(self) -> Iterator[GroupKind]:
        return iter(crd_index(self._session))

    def __len__(self) -> int:
        return len(crd_index(self._session))

    def __contains__(self, kind: object) -> bool:
        return kind in crd_index(self._session)

    def __getitem__(self, kind: GroupKind) -> Manifest:
        session = self._session
        shipped = crd_index(session)[kind]

        def extract() -> Manifest:
            case = next(case for case in session.plan.leads.values() if case.id == shipped.case_id)
            return _shipped_crds(session, case)[kind]

        return _loaded.get(shipped.key, shipped.size, session.store.fetch, shipped.key, extract)


def crd_index(
    session: "Session", index_each: Callable[[list[Case]], Iterable[CrdIndex]] | None = None
) -> CrdIndex:
    """Made once. `index_each` may spread the charts that aren't cached over workers."""
    if session.crd_index is None:
        leads = list(session.plan.leads.values()) if len(session.plan.leads) > 1 else []
        keys = {case: key for case in leads if (key := _index_key(session, case, session.survey(case.chart)))}
        parts: dict[Case, CrdIndex | None] = {case: session.store.get(key) for case, key in keys.items()}
        if missing := [case for case, part in parts.items() if part is None]:
            made = index_each(missing) if index_each else (index_chart(session, case) for case in missing)
            parts.update(zip(missing, made, strict=True))
        # Of two copies of a CRD, the longer is likely the newer, and refuses less.
        entries = sorted(
            (entry for part in parts.values() for entry in (part or {}).items()), key=lambda e: e[::-1]
        )
        session.crd_index = dict(entries)
    return session.crd_index


def _index_key(session: "Session", case: Case, chart: Survey) -> str | None:
    """None for a chart with no CRD."""
    if not chart.ships_crds:
        return None
    return digest("CRDs", product_digest(), session.helm.version, chart.digest, case_digest(case))


def index_chart(session: "Session", case: Case) -> CrdIndex:
    key = _index_key(session, case, survey(case.chart))
    index: CrdIndex = {}
    for kind, crd in _shipped_crds(session, case).items():
        index[kind] = Shipped(
            len(crd.text), digest(product_digest(), crd.file, crd.prefix, crd.text.encode()), case.id
        )
        session.store.put(index[kind].key, crd)
    if index and key and key == _index_key(session, case, survey(case.chart)):
        session.store.put(key, index)
    return index


def _shipped_crds(session: "Session", case: Case) -> dict[GroupKind, Manifest]:
    outputs: list[tuple[str, str]] = []
    with suppress(HarnessError):
        outputs = [(output.text, output.file) for output in session.renderer.render(case).outputs]
    if not outputs:
        # The chart's own cases report why it doesn't render; its crds/ need no rendering.
        family = load_source(case.chart.path, case.chart.label).family()
        outputs = [(chart.text(name), chart.label_of(name)) for chart in family for name in chart.crd_files]
    parsed = (parse_manifests(text, file) for text, file in outputs if "CustomResourceDefinition" in text)
    return crds_by_kind(manifest for part in parsed for manifest in part.manifests)
