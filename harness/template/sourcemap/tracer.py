"""Traces a range of Helm's output to the template line and the values key that wrote it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from harness.model import Case, ChartSource, Release, ValueOrigin
from harness.model.coverage import BranchId
from harness.template.sourcemap.align import Aligner, Alignment
from harness.template.sourcemap.budget import BASE_STEPS, Budget, BudgetExceeded
from harness.template.sourcemap.builtin_objects import chart_contexts
from harness.template.sourcemap.interpreter import Interpreter
from harness.template.sourcemap.origins import OriginFinder, key_of_whole_value
from harness.template.sourcemap.output_ranges import OutputRange
from harness.template.sourcemap.traced_values import Piece, SourceSite, ValuesKey, common_origin
from harness.template.syntax.tree import parse


class _RunMode(NamedTuple):
    keep_nulls: bool
    in_order: bool


class TracedLine(NamedTuple):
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
        """Prepare to trace one case. `serves` looks up an API; `reached` asks Helm for its branches."""
        self._source = source
        self._case = case
        self._values = release.values
        self._serves = serves
        self._reached = reached
        self._origins = OriginFinder(release)
        self._modes = _RunMode(keep_nulls, False), _RunMode(not keep_nulls, False), _RunMode(keep_nulls, True)
        self._interpreters: dict[_RunMode, Interpreter] = {}
        self._aligners: dict[tuple[str, _RunMode], Aligner] = {}
        # A large release may take more steps, in proportion to its size.
        self.budget = Budget(BASE_STEPS + sum(map(len, {manifest.text for manifest in release.manifests})))

    def trace(self, file: str, target: OutputRange) -> TracedLine | None:
        with suppress(BudgetExceeded):
            for alignments in self._attempts(file, target.document):
                if len(alignments) > 1:
                    self.budget.spend(len(alignments))
                answers = [self._traced_line(alignment, target) for alignment in alignments]
                places = {answer and answer[:2] for answer in answers}
                if len(places) == 1 and answers[0]:
                    return answers[0] if len(set(answers)) == 1 else answers[0]._replace(origin=None)
        return None

    def _attempts(self, file: str, document: str) -> Iterator[list[Alignment]]:
        for mode in self._modes:
            if (file, mode) not in self._aligners:
                self.budget.spend(1)
                self._aligners[file, mode] = Aligner(self._run(file, mode), self.budget)
            yield self._aligners[file, mode].align(document)

    def _run(self, file: str, mode: _RunMode) -> list[list[Piece]]:
        if mode.in_order or mode not in self._interpreters:
            contexts = chart_contexts(self._source, self._case, self._values, self._serves, mode.keep_nulls)
            cluster = self._case.cluster
            self._interpreters[mode] = Interpreter(
                contexts, bool(cluster.objects or cluster.crds or self._case.previous), self.budget
            )
        interpreter = self._interpreters[mode]
        return (
            interpreter.outputs_in_order(file, self._reached) if mode.in_order else interpreter.outputs(file)
        )

    def _traced_line(self, alignment: Alignment, target: OutputRange) -> TracedLine | None:
        piece = alignment.piece_at(target.offset)
        if not piece or not (site := piece.site) or not site.line:
            return None
        if target.partner is not None and (other := alignment.piece_at(target.partner)):
            site = _line_that_joins(site, other.site)
        site = _editable_line(site, self._source)
        beside = [each.site if each else None for each in map(alignment.piece_at, target.neighbours)]
        if helper := _helper_that_wrote(beside, site, self._source):
            return TracedLine(helper.chart.label_of(helper.name), helper.line, None)
        origin = _origin(alignment, target, piece)
        found = self._origins.find(origin) if origin else None
        return TracedLine(site.chart.label_of(site.name), site.line, found) if site.line else None


def _origin(alignment: Alignment, target: OutputRange, key: Piece) -> ValuesKey | None:
    if target.end is None:
        return key.origin
    pieces = alignment.pieces_in(target.offset, target.end)
    # An empty value counts too, if it was printed in the key's own line.
    pieces = [piece for piece in pieces if piece.text.strip() or _line(piece) == _line(key)]
    is_collection = isinstance(target.value, dict | list)
    if is_collection and any(not piece.origin and _line(piece) != _line(key) for piece in pieces):
        return None
    origin = common_origin(pieces)
    return origin and key_of_whole_value(origin, target.value)


def _line(piece: Piece) -> object:
    return piece.site and piece.site[:3]


def _callers(site: SourceSite | None) -> Iterator[SourceSite]:
    while site:
        yield site
        site = site.caller


def _editable_line(site: SourceSite, top: ChartSource) -> SourceSite:
    """Return the innermost line that is not in a helper borrowed from a dependency."""
    chain = list(_callers(site))
    return next(link for link in chain if link.chart in (chain[-1].chart, top))


def _line_that_joins(site: SourceSite, other: SourceSite | None) -> SourceSite:
    """Return the line that led to `site` in the innermost template that also led to `other`.

    When two texts clash, the template that put them together is at fault.
    """
    calls = {id(link.caller) for link in _callers(other)}
    return next((link for link in _callers(site) if id(link.caller) in calls), site)


def _helper_that_wrote(
    entries: list[SourceSite | None], parent: SourceSite, top: ChartSource
) -> SourceSite | None:
    """Return the `define` line of the helper whose own text holds all these entries of a map, if one does.

    A helper that also wrote the map's key, at `parent`, doesn't count: that line says more.
    """
    sites = [_editable_line(site, top) for site in entries if site and site.literal]
    if len(sites) < len(entries) or len({id(site.caller) for site in sites}) != 1:
        return None
    site = sites[0]
    if site.caller is parent.caller or site.name not in site.chart.templates:
        return None
    defines = parse(site.chart.text(site.name)).defines
    lines = [define.line for define in defines if define.line <= site.line <= define.close.line]
    return site._replace(line=lines[-1]) if lines else None
