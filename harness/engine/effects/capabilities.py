"""Checks the output of plain `helm template`, which knows no cluster, if it may differ from the case's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from harness.engine.failures import render_findings
from harness.engine.renders import Render
from harness.helm.refusals import REFUSAL
from harness.helm.renderer import Renderer
from harness.kube.catalog import history, is_builtin_api
from harness.kube.manifests import parse_manifests
from harness.model import Case, ChartSource, Finding, Release, Severity
from harness.model.deployer import Tool
from harness.model.render import FailureKind
from harness.rules.lint.run import BARE_CAPABILITIES
from harness.rules.registry import builtin_checks, run_checks
from harness.system.memoize import memoize
from harness.template.analysis.conditions import facts
from harness.template.analysis.reachability import Reachability
from harness.template.analysis.records import TagSite
from harness.template.analysis.usage import analyse

_VALIDATING = ("yaml/", "schema/", "api/")


def bare_capabilities(renderer: Renderer, render: Render, said: Sequence[Finding]) -> Iterator[Finding]:
    """Yield the errors that only a render with no cluster has. `said` holds the case's own findings."""
    case, _, release = render
    # Flux and Argo CD tell Helm what their cluster serves.
    if not release.source or case.deployer.tool is not Tool.HELM or not _may_differ(renderer, case, release):
        return
    bare = renderer.render(case, bare=True)
    # A chart may refuse on purpose to render without some API.
    if bare.failure and bare.failure.kind is FailureKind.HELM and not REFUSAL.match(bare.failure.message):
        message = f"plain `helm template` fails: {' '.join(bare.failure.message.split())}"
        [failure] = render_findings(bare)
        yield BARE_CAPABILITIES.finding(None, None, message, file=failure.file, line=failure.line)
    own = {manifest.text for manifest in release.manifests}
    parsed = (m for output in bare.outputs for m in parse_manifests(output.text, output.file).manifests)
    changed = tuple(manifest for manifest in parsed if manifest.text not in own)
    checks = [check for check in builtin_checks() if check.rules[0].id.startswith(_VALIDATING)]
    seen = {(finding.object.kind, finding.file) for finding in _errors(said) if finding.object}
    twins = {(manifest.kind, manifest.name): manifest for manifest in release.manifests}
    for finding in _errors(run_checks(replace(release, manifests=changed, previous=None), checks)):
        if (ref := finding.object) and (ref.kind, finding.file) not in seen:
            seen.add((ref.kind, finding.file))
            message = f"from plain `helm template`, which can't ask the cluster: {finding.message}"
            twin = twins.get((ref.kind, ref.name))
            path = ("apiVersion",) if twin and twin.api_version != ref.api_version else finding.path
            yield BARE_CAPABILITIES.finding(twin, path if twin else None, message, file=finding.file)


def _errors(findings: Iterable[Finding]) -> list[Finding]:
    return [
        each for each in findings if each.severity is Severity.ERROR and each.rule.startswith(_VALIDATING)
    ]


def _may_differ(renderer: Renderer, case: Case, release: Release) -> bool:
    """Tell whether a tag that may run gets another answer about a built-in API when Helm has no cluster."""
    assert release.source
    if not (sites := _asking_sites(release.source)):
        return False
    cluster = cache(lambda: renderer.target(case))
    real = Reachability.of(release.source, release.values).serving(lambda api: cluster().has(api))
    bare = real.serving(
        lambda api: api in _compiled_into_helm() if is_builtin_api(api) else cluster().has(api)
    )
    return any(real.runs(site) != bare.runs(site) for site in sites)


@memoize(4, key=lambda source: (source.label, source.digest or source))
def _asking_sites(source: ChartSource) -> list[TagSite]:
    """Return the branches whose condition asks for a built-in API."""
    return [
        site
        for site, _ in analyse(source).branches
        if any(fact.operator == "api" and is_builtin_api(fact.operand) for fact, _ in facts(site.local_guard))
    ]


@cache
def _compiled_into_helm() -> frozenset[str]:
    """Return what Helm offers with no cluster: nearly every group and version there has been, and no kind."""
    return frozenset(entry.resource.api_version for entry in history())
