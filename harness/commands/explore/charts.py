"""Finds the charts to explore, each with its starting case and the Kubernetes versions to try."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from harness.chart.discovery import ci_values_files
from harness.gocompat.yaml import YamlError, load
from harness.model import Case, HarnessError, Json, KubeVersion
from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR
from harness.plan.cases import allowed_version, cases_of
from harness.plan.planner import Plan
from harness.plan.repository import repository_charts
from harness.plan.variants import ChartVariants
from harness.system.files import read_text


@dataclass(frozen=True)
class ExploredChart:
    start: Case
    """This case has the values that harness.yaml and the command line give all of the chart's cases."""
    asked: tuple[int, ...]
    """These are the minor versions that the user named, besides that of `start`."""
    allowed: tuple[int, ...]
    """These minor versions may be tried when a template tests the version."""
    cases: tuple[Case, ...]
    """These are the chart's own cases, as `check` runs them."""

    def sample_values(self) -> list[Json]:
        """Return the values of the chart's ci/ files, skipping broken ones, which `check` reports."""
        samples: list[Json] = []
        for file in ci_values_files(self.start.chart):
            with suppress(YamlError, HarnessError):
                samples.append(load(read_text(file)))
        return [values for values in samples if isinstance(values, dict)]


def charts_to_explore(plan: Plan) -> Iterator[ExploredChart]:
    selection, config = plan.selection, plan.config
    for member in repository_charts(config, selection.paths or (() if config.file else (config.folder,))):
        chart = member.chart
        if not (own := tuple(case for case in plan.cases if case.chart.path == chart.path)):
            continue
        variants = ChartVariants(config, chart, member.at, selection.kube_versions)
        variant = next(variants.only("explore", selection.settings), None)
        planned = cases_of(chart, member.id, variant, plan.clusters, config.document.file) if variant else ()
        starts = [case for case in planned if isinstance(case, Case)]
        start = starts[-1] if starts else replace(own[-1], expect=(), fails_with=None, assertions=())
        asked = tuple(case.cluster.minor for case in starts[:-1])
        every = (
            minor
            for minor in range(OLDEST_MINOR, NEWEST_MINOR + 1)
            if allowed_version(chart, KubeVersion(minor))
        )
        allowed = (*asked, start.cluster.minor) if not variant or variant.versions else tuple(every)
        yield ExploredChart(start, asked, allowed, own)
