"""Runs one case, from its render to its findings. Every command and front end goes through `run_case`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from harness.engine.failures import lint_findings, render_findings, with_values_to_give
from harness.engine.options import Options, reproduce_command
from harness.engine.redaction import redact_result, redact_selection
from harness.engine.rules import RuleSet, run_rules
from harness.engine.snapshots.compare import compare, stored_release
from harness.engine.snapshots.masking import masked_objects
from harness.engine.snapshots.stored import StoredSnapshots
from harness.engine.steps import Step
from harness.helm.renderer import Renderer
from harness.kube.crds import GroupKind
from harness.kube.manifests import parse_manifests
from harness.model import Case, Finding, Json, Manifest, Release, RenderResult
from harness.model.results import CaseResult
from harness.plan.planner import Plan
from harness.plan.selection import Selection
from harness.rules.render import failures
from harness.system.log import timed

if TYPE_CHECKING:
    from harness.server.pool import ServerPool


class CaseRun(NamedTuple):
    rendered: RenderResult
    release: Release
    """It has no objects if the render failed."""
    result: CaseResult
    """Before `expect`, `severity`, `ignore` and the baseline are applied."""


@dataclass(frozen=True)
class CaseRunner:
    plan: Plan
    options: Options
    renderer: Renderer
    rules: RuleSet
    snapshots: StoredSnapshots
    repository_crds: Callable[[], Mapping[GroupKind, Manifest]]
    servers: "ServerPool | None"

    def run_case(self, case: Case, steps: Step, rendered: RenderResult | None = None) -> CaseRun:
        """Render the case, unless `rendered` already holds its output, and take the given steps."""
        with timed(f"{case.id}: rendering"):
            rendered = rendered or self.renderer.render(case)
            release = _parse_release(case, rendered)
        if case.install_options.uses_helm:
            release = replace(release, helm_major=self.renderer.helm.numbers[0])
        result = CaseResult.of(case, notes=rendered.notes)
        findings = _expected_failure(case, rendered) if case.fails_with else render_findings(rendered)
        is_sound = not rendered.failure and not case.fails_with
        linted = case, rendered
        if not is_sound and (other := self._stand_in(case, findings, steps)):
            reason = f"the chart needs values, as {other[0].variant} gives them"
            result, findings, linted = replace(result, skipped=reason), [], other

        if is_sound and Step.SNAPSHOT in steps and not release.unreadable:
            with timed(f"{case.id}: comparing with the snapshot"):
                release, differences = self._against_snapshot(case, release)
            findings += differences
        if is_sound and Step.RULES in steps:
            release = replace(release, repository_crds=self.repository_crds())
            rehearsed: list[Finding] = []
            if Step.REHEARSE in steps and not release.unreadable:
                rehearsed, notes = self._rehearse(case, rendered, release)
                result = replace(result, notes=(*result.notes, *notes))
            servers, apply = self.servers if self.options.server else None, self.renderer.helm.numbers >= (4,)
            with timed(f"{case.id}: running the rules"):
                result = run_rules(
                    release, self.rules.checks, servers, result, apply=apply, rehearsed=rehearsed
                )
            findings = [*result.findings, *findings, *self._empty_render(case, release)]
        if Step.LINT in steps and self.plan.is_primary(case):
            findings += lint_findings(self.renderer, *linted, findings)
        if Step.COVERAGE in steps and rendered.source:
            from harness.template.instrument.measure import measure

            result = replace(result, coverage=measure(case, self.renderer, rendered))

        run = CaseRun(rendered, release, replace(result, findings=tuple(findings)))
        return (
            run._replace(result=self.locate(case, run, self.plan.selection)) if Step.LOCATE in steps else run
        )

    def locate(self, case: Case, run: CaseRun, selection: Selection | None) -> CaseResult:
        """Return the run's result, redacted, with each finding's line and the command for `selection`."""
        result = run.result
        if not result.findings and not result.idle_annotations:
            return result
        from harness.template.sourcemap.locate import locate

        findings = [with_values_to_give(finding, run.rendered) for finding in result.findings]
        with timed(f"{case.id}: locating the findings"):
            found, notes = locate([*findings, *result.idle_annotations], case, run.release, self.renderer)
        count, result = len(result.findings), replace(result, notes=(*result.notes, *notes))
        result = replace(result, findings=tuple(found[:count]), idle_annotations=tuple(found[count:]))
        reproduce = (
            None
            if selection is None
            else reproduce_command(case, redact_selection(selection, run.release), self.options)
        )
        return redact_result(result, run.release, reproduce)

    def masked_objects(self, case: Case, release: Release, *, any_helm: bool = True) -> list[Json]:
        """Return the release's objects as a snapshot holds them, in the same order."""
        return masked_objects(self.renderer, case, release, self.plan.config.masks, any_helm=any_helm)

    def _rehearse(
        self, case: Case, rendered: RenderResult, release: Release
    ) -> tuple[list[Finding], list[str]]:
        from harness.engine.rehearsal import rehearse

        assert self.servers
        address = self.servers.address(case.cluster.minor, rehearsing=True)
        with timed(f"{case.id}: rehearsing"):
            return rehearse(
                address, self.renderer.helm, release, self.renderer.stage(rendered), case.previous_chart
            )

    def _against_snapshot(self, case: Case, release: Release) -> tuple[Release, list[Finding]]:
        """Return the release as an upgrade of its snapshot, and how the two differ."""
        snapshot = self.snapshots.of_chart(case)
        if snapshot is None:
            return release, []
        stored = snapshot.objects_of(case)
        masked = [] if stored is None else self.masked_objects(case, release)
        if stored is not None:
            release = replace(release, previous=stored_release(stored, masked, release))
        return release, compare(snapshot.label, stored, masked, release)

    def _stand_in(self, case: Case, findings: list[Finding], steps: Step) -> tuple[Case, RenderResult] | None:
        """Return a case that renders, if the chart refuses its bare defaults and they may be skipped."""
        refused = any(finding.rule == failures.VALUES_REFUSED.id for finding in findings)
        if not refused or not self.plan.config.skip_refused_defaults or case.expect:
            return None
        # Defaults that rendered before have users, whom the change breaks.
        snapshot = self.snapshots.of_chart(case) if Step.SNAPSHOT in steps else None
        if case.previous is not None or (snapshot and snapshot.objects_of(case) is not None):
            return None
        renders = ((other, self.renderer.render(other)) for other in case.alternatives)
        return next((pair for pair in renders if not pair[1].failure), None)

    def _empty_render(self, case: Case, release: Release) -> list[Finding]:
        """Warn of a case with no object, but not of the bare defaults of an opt-in chart."""
        if release.manifests or release.unreadable:
            return []
        if any(_parse_release(other, self.renderer.render(other)).manifests for other in case.alternatives):
            return []
        return [failures.EMPTY.finding(None, None, "this case renders no object")]


def _parse_release(case: Case, rendered: RenderResult) -> Release:
    parts = [parse_manifests(output.text, output.file) for output in rendered.outputs]
    previous = case.previous
    return Release(
        manifests=tuple(manifest for part in parts for manifest in part.manifests),
        cluster=case.cluster,
        name=case.release_name,
        namespace=case.namespace,
        unreadable=tuple(document for part in parts for document in part.unreadable),
        previous=None
        if previous is None
        else Release(previous, case.cluster, case.release_name, case.namespace),
        case=case,
        source=rendered.source,
        values=rendered.values.merged,
        values_texts=rendered.values.texts,
        assigned_keys=rendered.values.assigned,
    )


def _expected_failure(case: Case, rendered: RenderResult) -> list[Finding]:
    """Return a finding unless the render failed as the case's `fails-with` demands."""
    if rendered.source is None:
        return render_findings(rendered)
    if rendered.failed_with(case.fails_with or ""):
        return []
    outcome = f"it failed with: {rendered.failure}" if rendered.failure else "it succeeded"
    file, line = case.declared_at or (None, None)
    message = f"the render must fail with {case.fails_with!r}, but {outcome}"
    return [failures.DID_NOT_FAIL.finding(None, None, message, file=file, line=line)]
