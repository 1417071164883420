"""Lists what is worth trying on a chart, and the constraints that the chart puts on its values."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.commands.explore.builder import Constraint
from harness.commands.explore.options import OptionIndex
from harness.commands.explore.samples import SampleValues
from harness.commands.explore.settings import NAMESPACE, RELEASE_NAME, Setting, Trust
from harness.model.coverage import BranchId
from harness.model.paths import dig_list
from harness.template.analysis.conditions import EACH, Condition, Fact, ValuePath, any_of, negate
from harness.template.analysis.records import UseKind
from harness.template.analysis.usage import ValuesUsage

LONGEST_RELEASE_NAME = "a-release-name-of-fifty-three-characters-as-helm-lets"
_RELEASE_NAME = re.compile(r"[a-z][a-z0-9-]{0,51}[a-z0-9]")
_SITES_PER_OPTION = 12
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
            if use.kind is not UseKind.TESTED
        }
        places = [guard for guard in guards.values() if guard is not False][:_SITES_PER_OPTION]
        for rank, sample in enumerate(samples.of(path) if places and path[-1:] not in ((), (EACH,)) else ()):
            goals += [Goal(place, sample) for place in (places if rank == 0 else places[:2])]
    return goals


def identity_settings(chart_name: str, options: OptionIndex, samples: SampleValues) -> list[Setting]:
    """Return the settings that rename or move every object, and so must be tried with every object."""
    paths = [path for path in options.known if 0 < len(path) < 3 and path[-1].lower() in _IDENTITY_KEYS]
    broad = [path for path in paths if len(path) == 1 or path[0] == "global"]
    names = [sample for path in broad for sample in samples.of(path)[:1]]
    # Most charts shorten their objects' names when the release is named after the chart.
    releases = [LONGEST_RELEASE_NAME, *filter(_RELEASE_NAME.fullmatch, [chart_name])]
    return [
        *names,
        *(Setting.of(RELEASE_NAME, name, Trust.LEGAL) for name in releases),
        Setting.of(NAMESPACE, "release-namespace", Trust.LEGAL),
    ]


def demands(usage: ValuesUsage, options: OptionIndex) -> list[Constraint]:
    """Return the constraints that come from `required`, `fail` and values.schema.json."""
    stated = [any_of((negate(demand.site.guard), demand.needs)) for demand in usage.demands]
    stated += [need for path in list(options.known) for need in _schema_needs(options, path)]
    return [Constraint(condition) for condition in dict.fromkeys(stated) if not isinstance(condition, bool)]


def _schema_needs(options: OptionIndex, path: ValuePath) -> Iterator[Condition]:
    for part in options.schema_at(path)[:1]:
        absent = negate(Fact("true", path)) if path else False
        for key in dig_list(part, "required"):
            yield any_of((Fact("present", (*path, str(key))), absent))
        if path and any(part.get(least) not in (None, 0) for least in ("minLength", "minItems")):
            yield any_of((Fact("true", path), negate(Fact("present", path))))
