"""Answers, for one case, which line and which value wrote a place in Helm's output."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from harness.model import Case, ChartSource, Release, ValueOrigin
from harness.model.coverage import BranchId
from harness.template.sourcemap.align import Aligner, Alignment
from harness.template.sourcemap.budget import BASE_STEPS, Budget, BudgetExceeded
from harness.template.sourcemap.origins import OriginFinder, without_only_child
from harness.template.sourcemap.replay import Replay
from harness.template.sourcemap.scopes import scopes_of
from harness.template.sourcemap.sites import editable, helper_that_wrote, where_they_meet
from harness.template.sourcemap.targets import Target
from harness.template.sourcemap.values import Origin, Piece, common_origin


class _Way(NamedTuple):
    keep_nulls: bool
    thorough: bool


class Answer(NamedTuple):
    file: str
    line: int
    origin: ValueOrigin | None


class Tracer:
    def __init__(
        self,
        source: ChartSource,
        case: Case,
        release: Release,
        keep_nulls: bool,
        serves: Callable[[str], bool],
        reached: Callable[[], Collection[BranchId]],
    ) -> None:
        """`serves` tells whether the cluster has an API, and `reached` asks Helm which branches it took."""
        self._source = source
        self._case = case
        self._values = release.values
        self._serves = serves
        self._reached = reached
        self._origins = OriginFinder(release)
        self._ways = _Way(keep_nulls, False), _Way(not keep_nulls, False), _Way(keep_nulls, True)
        self._replays: dict[_Way, Replay] = {}
        self._aligners: dict[tuple[str, _Way], Aligner] = {}
        # A large release may take more steps, in proportion to its size.
        self.budget = Budget(BASE_STEPS + sum(map(len, {manifest.text for manifest in release.manifests})))

    def trace(self, file: str, target: Target) -> Answer | None:
        with suppress(BudgetExceeded):
            for alignments in self._attempts(file, target.document):
                if len(alignments) > 1:
                    self.budget.spend(len(alignments))
                answers = [self._answer(alignment, target) for alignment in alignments]
                places = {answer and answer[:2] for answer in answers}
                if len(places) == 1 and answers[0]:
                    return answers[0] if len(set(answers)) == 1 else answers[0]._replace(origin=None)
        return None

    def _attempts(self, file: str, document: str) -> Iterator[list[Alignment]]:
        for way in self._ways:
            if (file, way) not in self._aligners:
                self.budget.spend(1)
                self._aligners[file, way] = Aligner(self._run(file, way), self.budget)
            yield self._aligners[file, way].align(document)

    def _run(self, file: str, way: _Way) -> list[list[Piece]]:
        if way.thorough or way not in self._replays:
            scopes = scopes_of(self._source, self._case, self._values, self._serves, way.keep_nulls)
            cluster = self._case.cluster
            self._replays[way] = Replay(scopes, bool(cluster.objects or cluster.crds), self.budget)
        replay = self._replays[way]
        return replay.outputs_in_order(file, self._reached) if way.thorough else replay.outputs(file)

    def _answer(self, alignment: Alignment, target: Target) -> Answer | None:
        piece = alignment.piece_at(target.offset)
        if not piece or not (site := piece.site) or not site.line:
            return None
        if target.partner is not None and (other := alignment.piece_at(target.partner)):
            site = where_they_meet(site, other.site)
        site = editable(site, self._source)
        beside = [each.site if each else None for each in map(alignment.piece_at, target.neighbours)]
        if helper := helper_that_wrote(beside, site, self._source):
            return Answer(helper.chart.label_of(helper.name), helper.line, None)
        origin = _origin(alignment, target, piece)
        found = self._origins.find(origin) if origin else None
        return Answer(site.chart.label_of(site.name), site.line, found) if site.line else None


def _origin(alignment: Alignment, target: Target, key: Piece) -> Origin | None:
    if target.end is None:
        return key.origin
    pieces = alignment.pieces_in(target.offset, target.end)
    # An empty value counts too, if it was printed in the key's own line.
    pieces = [piece for piece in pieces if piece.text.strip() or _line(piece) == _line(key)]
    is_collection = isinstance(target.value, dict | list)
    if is_collection and any(not piece.origin and _line(piece) != _line(key) for piece in pieces):
        return None
    origin = common_origin(pieces)
    return origin and without_only_child(origin, target.value)


def _line(piece: Piece) -> object:
    return piece.site and piece.site[:3]
