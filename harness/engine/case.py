"""Runs one case, from its render to its findings. Every command and front end goes through `run_case`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from harness.engine.annotations import apply_annotations
from harness.engine.declared import for_deployer, skipped_if_faulty, without_stand_in_findings
from harness.engine.effects.capabilities import bare_capabilities
from harness.engine.effects.values import ineffective_values
from harness.engine.failures import lint_findings, render_findings, with_values_to_give
from harness.engine.options import Options, reproduce_command
from harness.engine.redaction import redact_result, redact_selection
from harness.engine.renders import Render, RenderFunction, earlier_release, parse_release
from harness.engine.rules import RuleSet, run_rules, with_counts, with_namespace
from harness.engine.snapshots.compare import compare, stored_release
from harness.engine.snapshots.masking import masked_objects
from harness.engine.snapshots.stored import StoredSnapshots
from harness.engine.steps import Step
from harness.engine.upgrades.check import CheckedUpgrade, check_with_upgrades
from harness.engine.versions import AcrossVersions
from harness.helm.renderer import Renderer
from harness.kube.crds import GroupKind
from harness.model import Case, Finding, Json, Manifest, Release, RenderResult
from harness.model.deployer import Tool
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
    """The release has no objects if the render failed."""
    result: CaseResult
    """This is the result before `expect`, `severity`, `ignore` and the baseline are applied."""
    upgrades: tuple[CheckedUpgrade, ...] = ()

    @property
    def upgrade_cases(self) -> list[Case]:
        """Return the upgrades that Helm rendered, which may take other branches than the install."""
        renders = (upgrade.render for upgrade in self.upgrades)
        return [each.case for each in renders if each.rendered is not self.rendered]


@dataclass(frozen=True)
class CaseRunner:
    plan: Plan
    options: Options
    renderer: Renderer
    rules: RuleSet
    snapshots: StoredSnapshots
    repository_crds: Callable[[], Mapping[GroupKind, Manifest]]
    servers: "ServerPool | None"
    versions: AcrossVersions

    def run_case(self, case: Case, steps: Step, render: RenderFunction | None = None) -> CaseRun:
        """Render the case and take the given steps. `render` stands in for the renderer, in upgrades too."""
        parse = parse_release if render or Step.UPGRADE not in steps else self.versions.parse
        render = render or self.renderer.render
        first = replace(case, previous=None, revision=1) if Step.UPGRADE in steps else case
        with timed(f"{case.id}: rendering"):
            rendered = render(first)
            release = replace(parse(first, rendered), previous=earlier_release(case, case.previous))
        if case.deployer.tool is not Tool.ARGO:
            release = replace(release, helm_major=self.renderer.helm.numbers[0])
        result = CaseResult.of(case, notes=rendered.notes)
        findings = _expected_failure(case, rendered) if case.fails_with else render_findings(rendered)
        is_sound = not rendered.failure and not case.fails_with
        linted = first, rendered
        if not is_sound and (other := self._stand_in(case, findings, steps)):
            reason = f"the chart needs values, as {other[0].variant} gives them"
            result, findings, linted = replace(result, skipped=reason), [], other

        if is_sound and Step.SNAPSHOT in steps and not release.unreadable:
            with timed(f"{case.id}: comparing with the snapshot"):
                release, differences = self._against_snapshot(case, release)
            findings += differences
        run = CaseRun(rendered, release, replace(result, findings=tuple(findings)))
        # A chart that can't be installed afresh may still upgrade an earlier release.
        may_upgrade = Step.UPGRADE in steps and release.previous and rendered.source and not case.fails_with
        if Step.RULES in steps and (is_sound or may_upgrade):
            with timed(f"{case.id}: running the rules"):
                run = self._check(first, run, steps, render)
        result = run.result
        findings = [
            *result.findings,
            *(self._empty_render(first, release) if is_sound and Step.RULES in steps else ()),
        ]
        if Step.LINT in steps and self.plan.is_primary(case):
            findings += lint_findings(self.renderer, *linted, findings)
        if Step.COVERAGE in steps and rendered.source:
            from harness.template.instrument.measure import measure

            result = replace(result, coverage=measure(first, self.renderer, rendered, run.upgrade_cases))

        findings = without_stand_in_findings(findings) if case.declaration else findings
        run = run._replace(result=replace(result, findings=tuple(findings)))
        if Step.LOCATE not in steps:
            return run
        result = self.locate(first, run, self.plan.selection)
        if case.declaration:
            result = for_deployer(case, case.declaration, release, result)
        return run._replace(result=skipped_if_faulty(result) if case.undeployed else result)

    def locate(self, case: Case, run: CaseRun, selection: Selection | None) -> CaseResult:
        """Return the run's result, redacted, with each finding's line and the command for `selection`."""
        result = run.result
        if not result.findings and not result.idle_annotations:
            return result
        reproduce = (
            None
            if selection is None
            else reproduce_command(case, redact_selection(selection, run.release), self.options)
        )
        later: list[Finding] = []
        for render, findings in run.upgrades:
            if found := tuple(finding for finding in result.findings if finding in findings):
                part = replace(result, findings=found, idle_annotations=())
                later += self._located(render, part, reproduce).findings
                result = replace(result, findings=tuple(f for f in result.findings if f not in found))
        result = self._located(Render(case, run.rendered, run.release), result, reproduce)
        return replace(result, findings=(*result.findings, *later))

    def _located(self, render: Render, result: CaseResult, reproduce: str | None) -> CaseResult:
        from harness.template.sourcemap.locate import locate

        case, rendered, release = render
        findings = [with_values_to_give(finding, rendered) for finding in result.findings]
        with timed(f"{case.id}: locating the findings"):
            found, notes = locate([*findings, *result.idle_annotations], case, release, self.renderer)
        count, result = len(result.findings), replace(result, notes=(*result.notes, *notes))
        result = replace(result, findings=tuple(found[:count]), idle_annotations=tuple(found[count:]))
        return redact_result(result, release, reproduce)

    def _check(self, case: Case, run: CaseRun, steps: Step, render: RenderFunction) -> CaseRun:
        """Add what the rules, the servers and a rehearsal find in the render and in its upgrades."""
        rendered, result, upgrades = run.rendered, run.result, run.upgrades
        release = replace(run.release, repository_crds=self.repository_crds())
        servers = self.servers if self.options.server else None
        find = partial(run_rules, servers=servers, apply=self.renderer.helm.numbers >= (4,))
        if Step.UPGRADE in steps:
            findings, upgrades = check_with_upgrades(
                Render(case, rendered, release), render, self.rules, find, self.versions
            )
        else:
            findings = find(release, self.rules.checks)
        if Step.EFFECTS in steps and not rendered.failure and not release.unreadable:
            install = Render(case, rendered, release)
            # A value counts as ineffective only if no cluster would read it, so one version is enough.
            is_needed = case.id not in self.plan.older or case.expect
            findings = [
                *findings,
                *(ineffective_values(self.renderer, install, self.plan.shared_values) if is_needed else ()),
                *bare_capabilities(self.renderer, install, findings),
            ]
        if Step.REHEARSE in steps and not rendered.failure and not release.unreadable:
            findings, notes = self._rehearse(case, rendered, release, findings)
            result = replace(result, notes=(*result.notes, *notes))
        releases = release, *(upgrade.render.release for upgrade in upgrades)
        manifests = dict.fromkeys(manifest for each in releases for manifest in each.manifests)
        checked = apply_annotations(replace(result, findings=tuple(findings)), manifests)
        checked = replace(checked, findings=(*checked.findings, *result.findings))
        return CaseRun(rendered, release, with_counts(checked, release, has_server=bool(servers)), upgrades)

    def masked_objects(self, case: Case, release: Release, *, any_helm: bool = True) -> list[Json]:
        """Return the release's objects as a snapshot holds them, in the same order."""

        def peers() -> Iterator[Case]:
            declared = self.plan.declared.values()
            return (
                each
                for each in declared
                if (each.chart.label, each.variant) == (case.chart.label, case.variant)
            )

        return masked_objects(self.renderer, case, release, self.plan.config.masks, peers, any_helm=any_helm)

    def _rehearse(
        self, case: Case, rendered: RenderResult, release: Release, offline: list[Finding]
    ) -> tuple[list[Finding], list[str]]:
        """Return the offline findings with those of a rehearsal, and its notes."""
        from harness.engine.rehearsal import rehearse, with_rehearsed_findings

        assert self.servers
        address = self.servers.address(case.cluster.minor, rehearsing=True)
        with timed(f"{case.id}: rehearsing"):
            found, notes = rehearse(
                address, self.renderer.helm, release, self.renderer.stage(rendered), case.previous_chart
            )
        return with_rehearsed_findings(offline, [with_namespace(each, release) for each in found]), notes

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
        """Return another case that renders, if the chart refuses its defaults and they may be skipped."""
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
        if any(parse_release(other, self.renderer.render(other)).manifests for other in case.alternatives):
            return []
        return [failures.EMPTY.finding(None, None, "this case renders no object")]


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
