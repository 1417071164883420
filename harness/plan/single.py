"""Makes the one case that a hand-written test asks for."""

from collections.abc import Sequence
from pathlib import Path

from harness.chart.discovery import is_chart, load_chart
from harness.model import Case, HarnessError, KubeVersion
from harness.model.spelling import did_you_mean
from harness.plan.cases import Skipped, cases_of
from harness.plan.planner import Plan
from harness.plan.repository import entry_of
from harness.plan.settings import CaseSettings
from harness.plan.variants import ChartVariants
from harness.system.files import label


def single_case(plan: Plan, path: Path, settings: CaseSettings) -> Case:
    """Return a case with these settings on top of the chart's own, on the newest version that applies."""
    if not is_chart(path):
        raise HarnessError("no such chart", label(path))
    if settings.cluster and settings.cluster not in plan.clusters:
        raise HarnessError(
            f"no cluster {settings.cluster!r} is declared{did_you_mean(settings.cluster, plan.clusters)}"
        )
    chart, config = load_chart(path), plan.config
    asked: Sequence[KubeVersion] = () if settings.versions else plan.selection.kube_versions
    variants = ChartVariants(config, chart, entry_of(config, chart), asked).only("test", settings)
    planned = [
        item
        for each in variants
        for item in cases_of(chart, chart.name, each, plan.clusters, config.document.file)
    ]
    for item in reversed(planned):
        if isinstance(item, Case):
            return item
    reasons = [item.reason for item in planned if isinstance(item, Skipped)] or ["none is configured for it"]
    raise HarnessError(f"can't be rendered for this Kubernetes version: {reasons[0]}", chart.label)
