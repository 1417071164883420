"""Decides what is compared: the working tree with its merge base, or a chart with another version of it."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.chart.discovery import is_chart, load_chart
from harness.chart.references import is_url, parse_reference, remote_chart, without_password
from harness.commands.diff.base import Base, borrow_dependencies, unfiltered
from harness.commands.diff.pairing import Pairing, by_chart, pair_plans
from harness.engine.session import Session, plan_for
from harness.gocompat.semver import satisfies
from harness.model import Case, Chart, HarnessError
from harness.plan.changes import affected
from harness.plan.planner import Plan
from harness.system.git import changed_files


class DiffPlan(NamedTuple):
    name: str
    """What the user called the old side."""
    old: Plan | None
    pairing: Pairing
    cases: Sequence[Case]
    """The new side's cases that can differ."""
    commit: str | None = None
    top: Path | None = None
    """The top folder of the git repository."""
    edited: Sequence[Path] = ()
    notes: tuple[str, ...] = ()

    @property
    def is_named(self) -> bool:
        """Whether the old side is a chart that --from names."""
        return self.commit is None

    @property
    def arguments(self) -> str:
        return f"{'--from' if self.is_named else '--base'} {shlex.quote(self.name)}"


def with_merge_base(head: Session, ref: str) -> DiffPlan:
    plan, options = head.plan, head.options
    base = Base(plan, ref, head.scratch)
    notes: tuple[str, ...] = ()
    try:
        old = base.plan(options)
    except HarnessError as error:
        old = None
        notes = (f"The base can't be read, so every chart counts as new and no upgrade is checked: {error}",)
    # Pairing goes by all cases, so that one that was filtered out does not look removed.
    whole = unfiltered(plan.selection)
    pairing = pair_plans(base, old, plan if plan.selection == whole else plan_for(whole, options))
    edited = changed_files(base.top, base.commit)
    hit = {case.id for case in affected(plan.cases, edited, plan.config, plan.charts, pairing.cases)}
    cases = [case for case in plan.cases if case.id in hit or case.id not in pairing.cases]
    for chart in by_chart(cases):
        if was := pairing.charts.get(chart.path):
            borrow_dependencies(was, chart)
    return DiffPlan(ref, old, pairing, cases, base.commit, base.top, edited, notes)


def with_other_version(head: Session, name: str) -> DiffPlan:
    """Give each case of the plan's one chart to the old version as well."""
    plan = head.plan
    charts = list(by_chart(plan.cases))
    if len(charts) != 1:
        raise HarnessError(f"--from compares one chart, but {len(charts)} are selected: name one")
    [chart] = charts
    old = head.with_metadata(_old_chart(name, chart))
    cases = {case.id: replace(case, chart=old, alternatives=()) for case in plan.cases}
    primary = plan.primary_cases[chart.path]
    primaries = {path: case for path, case in plan.primary_cases.items() if case is not primary}
    primaries[old.path] = replace(primary, chart=old, alternatives=())
    old_plan = replace(plan, cases=tuple(cases.values()), primary_cases=primaries)
    pairing = Pairing({chart.path: old}, cases, [])
    return DiffPlan(without_password(name), old_plan, pairing, plan.cases)


def _old_chart(name: str, chart: Chart) -> Chart:
    origin = chart.origin
    if is_url(name):
        origin = parse_reference(name)
    elif is_chart(Path(name)):
        return load_chart(Path(name))
    elif not _is_version(name):
        raise HarnessError("--from takes a chart's folder or archive, oci://..., a URL or a version", name)
    elif origin is None or (origin.url and not origin.version):
        raise HarnessError(
            f"{chart.label} is in no repository, so --from can't find version {name}: "
            "give the old chart's folder, archive or reference"
        )
    else:
        url = origin.url.replace(origin.version, name) if origin.url else ""
        origin = origin._replace(version=name, url=url)
    old = remote_chart(origin, chart.home, origin.name)
    return replace(old, path=chart.path, reference=chart.reference) if chart.origin else old


def _is_version(text: str) -> bool:
    try:
        satisfies("1.0.0", text)
    except ValueError:
        return False
    return True
