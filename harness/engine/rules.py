"""Loads the checks that apply to a repository, and runs them on a release."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import entry_points
from types import ModuleType
from typing import TYPE_CHECKING

from harness.kube.catalog import resource_for
from harness.kube.crds import installed_crds, known_crds
from harness.model import Assertion, Finding, HarnessError, Release
from harness.model.results import CaseResult
from harness.plan.config import Config
from harness.plan.schema_locations import find_schemas
from harness.rules.registry import all_rules, builtin_checks, checks_in, run_checks
from harness.rules.rule import Check

if TYPE_CHECKING:
    from harness.server.pool import ServerPool

ENTRY_POINT_GROUP = "helm_harness.rules"


class RuleSet:
    """Holds the built-in checks, policies, assertions and Python rules, and loads them on first use."""

    def __init__(
        self, config: Config, assertions: Iterable[Assertion], from_conftest: Sequence[Check]
    ) -> None:
        self.from_conftest = from_conftest
        self._config = config
        self._assertions = list(assertions)

    @cached_property
    def python_checks(self) -> tuple[Check, ...]:
        return tuple(dict.fromkeys((*self.from_conftest, *installed_checks())))

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        """Return every check. Raises HarnessError for a policy or an assertion that doesn't compile."""
        return (*builtin_checks(), *self.custom, *self.assertions)

    @cached_property
    def assertions(self) -> tuple[Check, ...]:
        from harness.policy.assertions import ASSERTIONS, compile_assertion

        for assertion in self._assertions:
            compile_assertion(assertion)
        return (ASSERTIONS,)

    @cached_property
    def custom(self) -> tuple[Check, ...]:
        """Return the checks of the policies and of the Python rules."""
        return (*self.policies, *self.python_checks)

    @cached_property
    def policies(self) -> tuple[Check, ...]:
        from harness.policy.loading import check_pack_names, load_policies

        check_pack_names(self._config.document)
        return tuple(load_policies(self._config.policies, self._config.packs))

    @cached_property
    def upgrade_checks(self) -> tuple[Check, ...]:
        """Return the built-in checks that can find more in an upgrade than in an install."""
        return tuple(
            check
            for check in builtin_checks()
            if check.reads_previous or any(rule.id.startswith("upgrade/") for rule in check.rules)
        )

    @cached_property
    def ids(self) -> list[str]:
        return list(all_rules(self.checks))


def installed_checks() -> list[Check]:
    """Return the Python rules that installed packages offer through the entry point."""
    checks: list[Check] = []
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            loaded = entry.load()
        except Exception as error:
            raise HarnessError(f"the rules of {entry.value} can't be loaded: {error!r}") from None
        found = checks_in([loaded]) if isinstance(loaded, ModuleType) else (loaded,)
        if not found or not isinstance(found[0], Check):
            raise HarnessError(f"the entry point {entry.value} holds no rule")
        checks += found
    return checks


def run_rules(
    release: Release, checks: Iterable[Check], servers: "ServerPool | None" = None, *, apply: bool = False
) -> list[Finding]:
    """Return the release's findings, which have no lines yet.

    `servers` are asked too, by server-side apply if `apply`.
    """
    release = _with_schemas(release)[0]
    findings = run_checks(release, checks)
    if servers:
        from harness.engine.server_check import with_server_findings

        findings = with_server_findings(servers, release, findings, apply=apply)
    return [with_namespace(finding, release) for finding in findings]


def with_counts(result: CaseResult, release: Release, *, has_server: bool) -> CaseResult:
    """Return `result` with the number of objects, and the kinds that went unchecked."""
    from harness.rules.schema.admissions import kind_label, unchecked_objects, undefined_objects

    release, notes = _with_schemas(release)
    unchecked = unchecked_objects(release)
    if has_server:
        from harness.engine.server_check import beyond_the_server

        unchecked = beyond_the_server(unchecked, release)
    lacking = map(kind_label, undefined_objects(unchecked, known_crds(release)))
    return replace(
        result,
        objects=len(release.manifests),
        notes=(*result.notes, *notes, *release.cluster.version.notes),
        unchecked=tuple(map(kind_label, unchecked)),
        without_schema=tuple(kind for kind in lacking if kind not in release.schemas),
    )


def _with_schemas(release: Release) -> tuple[Release, list[str]]:
    """Return the release with the schemas of its kinds that have no CRD, and notes on the search."""
    return release.derived(_find_schemas) if release.cluster.schema_locations else (release, [])


def _find_schemas(release: Release) -> tuple[Release, list[str]]:
    from harness.rules.schema.admissions import kind_label, undefined_objects

    undefined = undefined_objects(release.manifests, installed_crds(release))
    schemas, notes = find_schemas(release.cluster, [*map(kind_label, undefined)])
    return replace(release, schemas=schemas), notes


def with_namespace(finding: Finding, release: Release) -> Finding:
    """Add the namespace that the object lands in, if the template wrote none."""
    ref = finding.object
    if ref is None or ref.namespace:
        return finding
    resource = resource_for(release.cluster.minor, ref.api_version, ref.kind)
    in_namespace = resource and resource.namespaced
    return replace(finding, object=ref._replace(namespace=release.namespace)) if in_namespace else finding
