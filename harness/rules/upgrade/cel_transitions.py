"""Reports changes to a custom resource that its CRD forbids."""

from collections.abc import Iterator

from harness.kube.upgrades import upgrade_of
from harness.model import Finding, Release, Severity
from harness.rules.rule import Rule, check
from harness.rules.schema.admissions import custom_resources

CEL_TRANSITION = Rule(
    "upgrade/cel-transition",
    Severity.ERROR,
    "A change to a custom resource fails a rule of its CRD that compares it with `oldSelf`.",
    "keep the previous value, or give the object a new name so that Helm replaces it",
    "# rule: self == oldSelf\nstorageClass: fast  # was: standard",
)


@check(CEL_TRANSITION)
def cel_transitions(release: Release) -> Iterator[Finding]:
    patched = {change.new for change in upgrade_of(release).changed}
    for resource in custom_resources(release):
        for failure in (
            resource.admission.failures if resource.admission and resource.manifest in patched else ()
        ):
            if failure.is_transition:
                message = f"the CRD refuses this change: {failure.message}"
                yield resource.qualified(CEL_TRANSITION.finding(resource.manifest, failure.path, message))
