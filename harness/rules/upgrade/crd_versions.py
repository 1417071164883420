"""Reports versions that a CRD had in the previous release and no longer has."""

from collections.abc import Iterator

from harness.kube.crds import crd_versions, is_crd
from harness.lifecycle import outcome_of
from harness.model import Finding, Release, Severity
from harness.rules.rule import Rule, check
from harness.rules.upgrade.immutable import could_be_installed

STORED_VERSION = Rule(
    "upgrade/stored-version",
    Severity.ERROR,
    "A CRD no longer lists the version that its objects are stored in, so the server refuses the change.",
    "keep the version in the list, with `storage: false`, until a later release has migrated the objects",
    "versions:\n  - {name: v1, served: true, storage: true}  # the previous release stored v1alpha1",
)
VERSION_DROPPED = Rule(
    "upgrade/crd-version-dropped",
    Severity.WARNING,
    "A CRD stops serving a version, so every client and Helm release that still uses it breaks.",
    "serve the version with `deprecated: true` for a release or two first",
    "versions:\n  - {name: v1beta1, served: false, storage: false}  # was served",
)


@check(STORED_VERSION, VERSION_DROPPED)
def dropped_versions(release: Release) -> Iterator[Finding]:
    for old, new in outcome_of(release).changes if release.previous else ():
        now = {version.name: version for version in crd_versions(new.body)} if is_crd(new) else {}
        for version in crd_versions(old.body) if now else ():
            path = "spec", "versions"
            if version.name not in now and version.declaration.get("storage") is True:
                if could_be_installed(release, old):
                    yield STORED_VERSION.finding(
                        new, path, f"the stored version {version.name} is no longer listed"
                    )
            elif version.served and not (version.name in now and now[version.name].served):
                place = (list(now).index(version.name), "served") if version.name in now else ()
                yield VERSION_DROPPED.finding(new, (*path, *place), f"{version.name} is no longer served")
