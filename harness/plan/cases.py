"""Makes Cases of a chart's variants, on the Kubernetes versions that the chart allows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from harness.gocompat.semver import satisfies
from harness.model import Case, Chart, Cluster, KubeVersion
from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR
from harness.model.deployer import Deployer
from harness.model.paths import dig_text
from harness.plan.variants import Variant

_MAX_PATCH = 40


class Skipped(NamedTuple):
    id: str
    chart: Chart
    reason: str


def default_release_name(chart: Chart) -> str:
    """Return a name without the chart's own in it, which would hide bugs in `fullname` helpers."""
    return "x" if chart.name == "r" else "r"


def allowed_version(chart: Chart, version: KubeVersion) -> KubeVersion | None:
    """Return the version if `kubeVersion` allows it. A bare `1.30` takes the first allowed patch."""
    constraint = dig_text(chart.metadata, "kubeVersion")
    patches = [version.patch] if version.patch else range(_MAX_PATCH)
    candidates = (version._replace(patch=patch) for patch in patches)
    try:
        return next((c for c in candidates if not constraint or satisfies(c.full, constraint)), None)
    except ValueError:
        return version  # Helm reports the malformed constraint.


def newest_version(chart: Chart) -> KubeVersion:
    versions = (
        allowed_version(chart, KubeVersion(minor)) for minor in range(NEWEST_MINOR, OLDEST_MINOR - 1, -1)
    )
    return next(filter(None, versions), KubeVersion(NEWEST_MINOR))


def cases_of(
    chart: Chart, chart_id: str, variant: Variant, clusters: Mapping[str, Cluster], config_file: str
) -> Iterator[Case | Skipped]:
    settings = variant.settings
    by_minor = {version.minor: version for version in variant.versions or [newest_version(chart)]}
    for _, asked in sorted(by_minor.items()):
        case_id = f"{chart_id}[{variant.name}-{asked}]"
        version = allowed_version(chart, asked)
        if version is None:
            yield Skipped(case_id, chart, f"the chart's kubeVersion is {chart.metadata['kubeVersion']}")
            continue
        cluster = clusters.get(settings.cluster or "", Cluster(version))
        yield Case(
            id=case_id,
            chart=chart,
            cluster=replace(
                cluster, version=version, api_versions=cluster.api_versions + settings.api_versions
            ),
            variant=variant.name,
            axes=variant.axes,
            values=settings.values,
            release_name=settings.release_name or default_release_name(chart),
            namespace=settings.namespace or "default",
            expect=settings.expect,
            fails_with=settings.fails_with,
            assertions=settings.assertions,
            declared_at=(config_file, settings.line) if settings.line else None,
            deployer=settings.deployer or Deployer(),
            declaration=settings.declaration,
            undeployed=settings.undeployed,
        )
