"""Lists what is worth trying on a chart, and the constraints that the chart puts on its values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from harness.commands.explore.builder import Constraint
from harness.commands.explore.options import OptionIndex
from harness.commands.explore.samples import SampleValues
from harness.commands.explore.settings import LONGEST_RELEASE_NAME, NAMESPACE, RELEASE_NAME, Setting, Trust
from harness.model import ChartSource
from harness.model.coverage import BranchId
from harness.model.paths import dig_list
from harness.template.analysis.conditions import EACH, Condition, Fact, ValuePath, any_of, negate
from harness.template.analysis.evaluation import value_at
from harness.template.analysis.records import UseKind
from harness.template.analysis.usage import ValuesUsage
from harness.template.analysis.workloads import alternative_workloads

_RELEASE_NAME = re.compile(r"[a-z][a-z0-9-]{0,51}[a-z0-9]")
_DEFAULT_TRUE = re.compile(r'\bdefault\s+"?true\b')
_SITES_PER_OPTION = 12
_CALLS_PER_DEMAND = 24
_IDENTITY_KEYS = ("nameoverride", "fullnameoverride", "namespaceoverride", "forcenamespace")


class Goal(NamedTuple):
    """A goal is a render with `condition` true and, if there is one, `setting` in place."""

    condition: Condition
    setting: Setting | None = None
    branch: BranchId | None = None


def branch_goals(usage: ValuesUsage) -> list[Goal]:
    names = (BranchId(site.frame.file.label, site.tag.start, taken) for site, taken in usage.branches)
    goals = (Goal(usage.guard_of(*name), None, name) for name in dict.fromkeys(names))
    return [goal for goal in goals if goal.condition is not False]


def value_goals(options: OptionIndex, samples: SampleValues) -> list[Goal]:
    """Return a goal for each sample of each option, and for the best sample one in every place of use."""
    goals: list[Goal] = []
    for path, option in list(options.known.items()):
        guards = {
            (use.site.frame.file.label, use.site.local_guard): use.site.guard
            for use in option.uses
            # `default true` makes a switch that can't be turned off.
            if use.kind is not UseKind.TESTED or _DEFAULT_TRUE.search(use.site.tag.code)
        }
        places = [guard for guard in guards.values() if guard is not False][:_SITES_PER_OPTION]
        if guards and not places and value_at(options.defaults, path) is not None:
            places = [True]  # No template that runs seems to read it, which a render will show.
        for rank, sample in enumerate(samples.of(path) if places and path[-1:] not in ((), (EACH,)) else ()):
            goals += [Goal(place, sample) for place in (places if rank == 0 else places[:2])]
    return goals


def alternative_goals(chart: ChartSource, samples: SampleValues) -> Iterator[list[Goal]]:
    """Yield goals that give each kind of workload the pod settings that only its alternative reads."""
    for chosen, other in alternative_workloads(chart):
        own = (use.site for uses in chosen.pod_reads.values() for use in uses)
        gate = any_of(
            islice((site.guard for site in own if site.frame.file == chosen.file), _SITES_PER_OPTION)
        )
        lost = (key for key in other.pod_reads if key and EACH not in key and not chosen.reads(key))
        yield [Goal(gate, sample) for key in lost for sample in samples.of(key)[:1]]


def identity_settings(chart_name: str, options: OptionIndex, samples: SampleValues) -> list[Setting]:
    """Return the settings that rename or move every object, and so must be tried with every object."""
    broad = [path for path in options.known if len(path) == 1 or (len(path) == 2 and path[0] == "global")]
    moving = [
        path
        for path in broad
        if path[-1].lower() in _IDENTITY_KEYS or ("metadata", "namespace") in options.landings(path)
    ]
    names = [sample for path in moving for sample in samples.of(path)[:1]]
    # Most charts shorten their objects' names when the release is named after the chart.
    releases = [LONGEST_RELEASE_NAME, *filter(_RELEASE_NAME.fullmatch, [chart_name])]
    return [
        *names,
        *(Setting.of(RELEASE_NAME, name, Trust.LEGAL) for name in releases),
        Setting.of(NAMESPACE, "release-namespace", Trust.LEGAL),
    ]


def demands(usage: ValuesUsage, options: OptionIndex) -> list[Constraint]:
    """Return the constraints that come from `required`, `fail` and values.schema.json."""
    by_tag: dict[object, list[Condition]] = defaultdict(list)
    for demand in usage.demands:
        site = demand.site
        by_tag[site.frame.file.label, site.tag.start].append(any_of((negate(site.guard), demand.needs)))
    # A recursive helper has hundreds of calls. The search learns of any other from a refused render.
    stated = [condition for calls in by_tag.values() for condition in calls[:_CALLS_PER_DEMAND]]
    stated += _one_workload(options)
    stated += [need for path in list(options.known) for need in _schema_needs(options, path)]
    return [Constraint(condition) for condition in dict.fromkeys(stated) if not isinstance(condition, bool)]


def _one_workload(options: OptionIndex) -> Iterator[Condition]:
    """Yield that `deployment.enabled` and `daemonset.enabled` beside it, or the like, exclude each other."""
    switches = [path for path in options.known if path[-1:] == ("enabled",) and path[1:]]
    kinds = [path for path in switches if path[-2].lower() in ("deployment", "daemonset", "statefulset")]
    for first, other in combinations(kinds, 2):
        both_on = value_at(options.defaults, first) and value_at(options.defaults, other)
        if first[:-2] == other[:-2] and not both_on:
            yield any_of(negate(Fact("true", path)) for path in (first, other))


def _schema_needs(options: OptionIndex, path: ValuePath) -> Iterator[Condition]:
    for part in options.schema_at(path)[:1]:
        absent = negate(Fact("true", path)) if path else False
        for key in dig_list(part, "required"):
            yield any_of((Fact("present", (*path, str(key))), absent))
        if path and any(part.get(least) not in (None, 0) for least in ("minLength", "minItems")):
            yield any_of((Fact("true", path), negate(Fact("present", path))))
