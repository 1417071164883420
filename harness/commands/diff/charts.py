"""Compares the two sides of one chart, case by case."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from harness.commands.diff.effects import (
    ObjectVersion,
    fixed_findings,
    is_unfetched,
    new_findings,
    object_effects,
    of_old_side,
    topic_of,
    topic_of_verdict,
    uncompared,
)
from harness.commands.diff.sides import CasePair, Side
from harness.model import Case, Change, Finding, Json, Manifest, ObjectRef, Severity
from harness.model.chart import NOTES_FILE
from harness.model.results import CaseResult
from harness.report.diff.collector import DiffCollector
from harness.report.diff.model import CaseState, CaseStatus, Topic
from harness.snapshot.masks import secret_masker
from harness.snapshot.objects import ObjectChange, object_change, pair_objects


class ChartComparison:
    def __init__(
        self,
        cases: Sequence[Case],
        compared: Mapping[str, CasePair],
        collector: DiffCollector,
        is_named: bool,
    ) -> None:
        """Take the chart's selected cases, and the pairs of those that can differ. --from sets `is_named`."""
        self._is_named = is_named
        self._compared = [compared[case.id] for case in cases if case.id in compared]
        self._collector = collector
        collector.know_cases([CaseResult.of(case) for case in cases])
        # A value that is secret in any case, on either side, is hidden in all of them.
        real = {one for each in self._compared for side in (each.base, each.side) for one in side.real or ()}
        hide = secret_masker([manifest.body for manifest in real])
        self._body = cache(lambda text: hide(json.loads(text)))
        self._changes: dict[tuple[int, int], ObjectChange] = {}
        self._first_forms: dict[tuple[str, ObjectRef], tuple[Case, ObjectChange]] = {}

    def states(self) -> Iterator[tuple[str, CaseState]]:
        # New cases come last, since they are shown as they differ from the others.
        for each in sorted(self._compared, key=lambda each: each.base.real is None):
            case, was = each.case, each.was
            renamed = was and was.variant != case.variant
            moved = was and was.cluster.minor != case.cluster.minor
            state = self._compare(each)
            old_id = was.id if was and (renamed or moved) else None
            yield case.id, CaseState(case.id, case.variant, str(case.cluster.version), state, old_id)

    def _compare(self, each: CasePair) -> CaseStatus:
        case, side, was, base = each
        known = base.findings if was else [found for other in self._compared for found in other.base.findings]
        unreviewed = [found for found in side.findings if _leaves_unreviewed(found, each)]
        old_faults = uncompared(was, base, is_named=self._is_named) if was else []
        said = {found.message for found in unreviewed}
        for finding in (*unreviewed, *(of_old_side(old) for old in old_faults if old.message not in said)):
            self._collector.finding(case, Topic.UNREVIEWED, finding)
        for finding in side.verdict:
            self._collector.finding(case, topic_of_verdict(finding), finding)
        for topic, text in side.news:
            self._collector.effect(case, topic, None, text)
        reviewed = [found for found in side.findings if found not in unreviewed]
        if old_faults:  # Nothing tells which findings are new, so only the errors are worth showing.
            reviewed = [found for found in reviewed if found.severity is Severity.ERROR]
        for finding in new_findings(reviewed, known, has_base=base.real is not None):
            self._collector.finding(case, topic_of(finding), finding)
        if old_faults:
            return "failed"
        if side.real is None:
            expected = case.fails_with is not None or not (side.findings or side.verdict)
            return (
                "failed" if not expected else "added" if not was else "changed" if base.real else "unchanged"
            )
        for finding in fixed_findings(side.findings, base.findings):
            self._collector.finding(case, Topic.FIXED, finding)
        if base.real is None:
            self._show_new_case(each)
            return "changed" if was else "added"
        bumped = was is not None and was.chart.metadata.get("version") != case.chart.metadata.get("version")
        return "changed" if self._show(case, base, side, bumped=bumped) else "unchanged"

    def _show_new_case(self, each: CasePair) -> None:
        """Show how a new case differs from the case that is most like it."""
        earlier = self._compared[: self._compared.index(each)]
        others = [
            one for one in self._compared if one.side.real and (one.base.real is not None or one in earlier)
        ]
        own = set(each.side.masked)
        nearest = min(
            others, key=lambda other: len(own.symmetric_difference(other.side.masked)), default=None
        )
        self._show(
            each.case, nearest.side if nearest else Side(), each.side, stand_in=nearest and nearest.case
        )

    def _show(
        self, case: Case, old: Side, new: Side, *, bumped: bool = False, stand_in: Case | None = None
    ) -> bool:
        """Collect the changes between two sides, and tell whether any object differs."""
        (before, old_real), (after, new_real) = self._objects(old), self._objects(new)
        differs = False
        for one, other in pair_objects(before, after):
            change = self._change(one, other)
            if change.changes:
                differs = True
                self._show_object(case, change, stand_in)
            if other and not stand_in:
                was = ObjectVersion(one, old_real[id(one.body)]) if one else None
                for topic, text in object_effects(
                    was, ObjectVersion(other, new_real[id(other.body)]), bumped=bumped
                ):
                    self._collector.effect(case, topic, other.ref, text)
        return differs

    def _show_object(self, case: Case, change: ObjectChange, stand_in: Case | None) -> None:
        """Collect one object's change. An added or removed object is shown whole in only one of its forms."""
        if not (change.before and change.after) and not stand_in:
            first_case, first = self._first_forms.setdefault((change.status, change.ref), (case, change))
            if first.after and (rest := self._change(first.after, change.after)).changes:
                change, stand_in = rest, first_case
            else:
                change = first
        self._collector.change(case, change, stand_in.id if stand_in else None)

    def _objects(self, side: Side) -> tuple[list[Json], dict[int, Manifest]]:
        bodies = [self._body(text) for text in side.masked]
        extras = [self._body(text) for text in side.extras]
        real = (*(side.real or ()), *map(Manifest, extras))
        return [*bodies, *extras], dict(zip(map(id, [*bodies, *extras]), real, strict=True))

    def _change(self, one: Manifest | None, other: Manifest | None) -> ObjectChange:
        key = id(one and one.body), id(other and other.body)
        if key not in self._changes:
            change = object_change(one, other)
            if not (one and other) and str(change.ref) == NOTES_FILE:
                before, after = (side.body["text"] if side else None for side in (one, other))
                change = change._replace(changes=(Change("", before, after),))
            self._changes[key] = change
        return self._changes[key]


def _leaves_unreviewed(finding: Finding, pair: CasePair) -> bool:
    """Tell whether a finding keeps the case from being compared, which counts even if the base has it too."""
    if pair.was and pair.side.real is None and pair.base.real is None:
        return finding.severity is Severity.ERROR
    return finding.is_crash or is_unfetched(finding)
