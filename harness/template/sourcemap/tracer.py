"""Answers, for one case, which line and which value wrote a place in Helm's output."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from harness.helm.renderer import Renderer
from harness.helm.target import Target as Cluster
from harness.model import Case, ChartSource, Release, ValueOrigin
from harness.model.coverage import BranchId
from harness.template.sourcemap.align import Alignment, align
from harness.template.sourcemap.origins import common_origin, value_origin, without_only_child
from harness.template.sourcemap.replay import Replay
from harness.template.sourcemap.scopes import scopes_of
from harness.template.sourcemap.sites import editable, where_they_meet
from harness.template.sourcemap.targets import Target
from harness.template.sourcemap.values import Origin, Piece

_FIRST_TO_DROP_NULLS = (4, 2)


class _Way(NamedTuple):
    keep_nulls: bool
    thorough: bool


class Answer(NamedTuple):
    file: str
    line: int
    origin: ValueOrigin | None


class Tracer:
    def __init__(self, source: ChartSource, case: Case, release: Release, renderer: Renderer) -> None:
        self._source = source
        self._case = case
        self._release = release
        self._renderer = renderer
        self._replays: dict[_Way, Replay] = {}
        self._outputs: dict[tuple[str, _Way], list[list[Piece]]] = {}
        self._alignments: dict[tuple[str, _Way, str], list[Alignment]] = {}

    def trace(self, file: str, target: Target) -> Answer | None:
        for alignments in self._attempts(file, target.document):
            answers = [self._answer(alignment, target) for alignment in alignments]
            places = {answer and answer[:2] for answer in answers}
            if len(places) == 1 and answers[0]:
                return answers[0] if len(set(answers)) == 1 else answers[0]._replace(origin=None)
        return None

    def _attempts(self, file: str, document: str) -> Iterator[list[Alignment]]:
        keep_nulls = self._renderer.helm.numbers < _FIRST_TO_DROP_NULLS
        for way in _Way(keep_nulls, False), _Way(not keep_nulls, False), _Way(keep_nulls, True):
            if (file, way) not in self._outputs:
                self._outputs[file, way] = self._run(file, way)
            if (file, way, document) not in self._alignments:
                self._alignments[file, way, document] = align(self._outputs[file, way], document)
            yield self._alignments[file, way, document]

    def _run(self, file: str, way: _Way) -> list[list[Piece]]:
        if way.thorough or way not in self._replays:
            scopes = scopes_of(self._source, self._case, self._release.values, self._serves, way.keep_nulls)
            self._replays[way] = Replay(scopes, bool(self._case.cluster.objects or self._case.cluster.crds))
        replay = self._replays[way]
        return replay.outputs_in_order(file, lambda: self._reached) if way.thorough else replay.outputs(file)

    def _serves(self, api: str) -> bool:
        return self._cluster.has(api)

    def _answer(self, alignment: Alignment, target: Target) -> Answer | None:
        piece = alignment.piece_at(target.offset)
        if not piece or not (site := piece.site) or not site.line:
            return None
        if target.partner is not None and (other := alignment.piece_at(target.partner)):
            site = where_they_meet(site, other.site)
        site = editable(site, self._source)
        origin = _origin(alignment, target, piece)
        found = value_origin(origin, self._release) if origin else None
        return Answer(site.chart.label_of(site.name), site.line, found) if site.line else None

    @cached_property
    def _cluster(self) -> Cluster:
        return self._renderer.target(self._case)

    @cached_property
    def _reached(self) -> frozenset[BranchId]:
        from harness.template.instrument.measure import reached_by

        return reached_by(self._case, self._renderer)


def _origin(alignment: Alignment, target: Target, key: Piece) -> Origin | None:
    if target.end is None:
        return key.origin
    pieces = alignment.pieces_in(target.offset, target.end)
    # An empty value counts too, if it was printed in the key's own line.
    pieces = [piece for piece in pieces if piece.text.strip() or _line(piece) == _line(key)]
    is_collection = isinstance(target.value, dict | list)
    if is_collection and any(not piece.origin and _line(piece) != _line(key) for piece in pieces):
        return None
    origin = common_origin(piece.origin for piece in pieces if piece.origin)
    return origin and without_only_child(origin, target.value)


def _line(piece: Piece) -> object:
    return piece.site and piece.site[:3]
