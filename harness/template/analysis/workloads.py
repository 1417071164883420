"""Finds the templates of a chart that write the same workload in different kinds, one or the other."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

from harness.model import ChartSource
from harness.model.coverage import FILE_OFFSET
from harness.system.memoize import memoize
from harness.template.analysis.conditions import EACH, Fact, ValuePath, facts
from harness.template.analysis.records import AnalysedFile, Invocation, TagSite, Use, UseKind
from harness.template.analysis.usage import analyse

_KIND = re.compile(r"^kind: *[\"']?(Deployment|StatefulSet|DaemonSet|Rollout|CronJob|Job)\b", re.MULTILINE)
_POD_TEMPLATE = re.compile(r"^( +)template:.*\n(?:(?:\1 .*|\s*(?:\{\{|#).*|\s*)\n?)*", re.MULTILINE)
_LEAST_SHARE_IN_COMMON = 0.6


class WorkloadTemplate(NamedTuple):
    file: AnalysedFile
    kind: str
    uses: list[Use]
    pod_reads: dict[ValuePath, list[Use]]
    """These are the uses within its pod template, also those in named templates."""
    gate: set[tuple[Fact, bool]]
    """These are the tests that enclose its pod template, with the answers that let it through."""

    def reads(self, key: ValuePath) -> bool:
        """Tell whether it reads a key, something below it, or the whole of a map around it."""
        return any(
            all(step in (name, EACH) for step, name in zip(use.path, key, strict=False))
            and (len(use.path) >= len(key) or use.kind is not UseKind.TESTED)
            for use in self.uses
        )


@memoize(4, key=lambda source: (source.label, source.digest or source))
def alternative_workloads(source: ChartSource) -> list[tuple[WorkloadTemplate, WorkloadTemplate]]:
    """Return, in both orders, the pairs that opposite conditions enable and that read mostly alike."""
    return [
        (one, other) for one, other in permutations(_templates(source), 2) if _are_alternatives(one, other)
    ]


def _templates(source: ChartSource) -> Iterator[WorkloadTemplate]:
    usage = analyse(source)
    found = {}
    for frame in filter(_is_file, usage.frames):
        text = frame.file.chart.text(frame.file.name)
        if len(kinds := _KIND.findall(text)) == 1 and (pod := _POD_TEMPLATE.search(text)):
            found[frame] = kinds[0], range(*pod.span())
    if len({kind for kind, _ in found.values()}) < 2 or usage.gave_up:
        return

    @cache
    def calls_from_files(frame: Invocation) -> frozenset[TagSite]:
        return frozenset(origin for caller in frame.callers for origin in origins(caller))

    def origins(site: TagSite) -> frozenset[TagSite]:
        if _is_file(site.frame):
            return frozenset([site] if site.frame in found else [])
        return calls_from_files(site.frame)

    uses: dict[Invocation, list[tuple[TagSite, Use]]] = defaultdict(list)
    for use in usage.uses:
        for origin in origins(use.site):
            uses[origin.frame].append((origin, use))
    for frame, (kind, span) in found.items():
        in_pod = [(origin, use) for origin, use in uses[frame] if origin.tag.start in span]
        pod_reads = defaultdict(list)
        for _, use in in_pod:
            pod_reads[use.path].append(use)
        if guards := [set(facts(guard)) for guard in {origin.local_guard for origin, _ in in_pod}]:
            own = [use for _, use in uses[frame]]
            yield WorkloadTemplate(frame.file, kind, own, pod_reads, set.intersection(*guards))


def _is_file(frame: Invocation) -> bool:
    return frame.start == FILE_OFFSET and frame.entry is not False


def _are_alternatives(one: WorkloadTemplate, other: WorkloadTemplate) -> bool:
    exclusive = any(
        first.path == second.path and (wanted != also if first == second else first.operator == "equals")
        for first, wanted in one.gate
        for second, also in other.gate
        if first.path
    )
    shared = len(one.pod_reads.keys() & other.pod_reads.keys())
    least = _LEAST_SHARE_IN_COMMON * min(len(one.pod_reads), len(other.pod_reads))
    return one.kind != other.kind and exclusive and shared >= least
