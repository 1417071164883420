"""Reports what is too large for the copy that Helm, or Argo CD, keeps of it."""

import json
from collections.abc import Iterator

from harness.lifecycle.argo import sync_options
from harness.lifecycle.size import LIMIT, largest_parts, secret_size
from harness.model import Finding, Release, Severity
from harness.model.deployer import Tool
from harness.rules.rule import Rule, check

TOO_LARGE = Rule(
    "install/release-too-large",
    Severity.ERROR,
    "The chart's files and output don't fit the 1 MiB Secret in which Helm stores each revision, so installs "
    "and upgrades fail. It is a warning from 80% of that.",
    "list the files that no template reads in .helmignore, or move large files and CRDs to a subchart, whose "
    "files Helm doesn't store",
    "# docs/demo.gif, of 900 kB, lies in the chart's folder",
)
LAST_APPLIED = Rule(
    "install/last-applied-too-large",
    Severity.WARNING,
    "Argo CD copies an object into one of its annotations, which can hold 256 KiB, and this one is larger.",
    "set the sync option ServerSideApply=true, on the Application or on the object",
    "# a CRD of 500 kB, in an Application with no syncOptions",
)

_MOST_ANNOTATIONS = 256 * 2**10
_WARNING_FROM = 0.8
# Go compresses a little differently.
_MARGIN = 1.015


@check(TOO_LARGE)
def release_size(release: Release) -> Iterator[Finding]:
    if release.helm_major and release.source and (size := secret_size(release, _WARNING_FROM * LIMIT)):
        parts = ", ".join(
            f"{file} ({part / LIMIT:.0%})" for file, part in largest_parts(release, 3) if part > LIMIT / 100
        )
        message = f"the release takes about {size / LIMIT:.0%} of the 1 MiB that Helm's Secret can hold"
        is_over = size > _MARGIN * LIMIT
        yield TOO_LARGE.finding(
            None,
            None,
            "`helm install` fails: " * is_over + message + f"; the largest parts are {parts}" * bool(parts),
            severity=Severity.ERROR if is_over else Severity.WARNING,
            file=release.source.label_of("Chart.yaml"),
        )


@check(LAST_APPLIED)
def last_applied_size(release: Release) -> Iterator[Finding]:
    deployer = release.case and release.case.deployer
    if not deployer or deployer.tool is not Tool.ARGO or deployer.server_side:
        return
    for manifest in release.manifests:
        if {"ServerSideApply=true", "Replace=true"}.isdisjoint(sync_options(manifest)):
            text = json.dumps(manifest.body, ensure_ascii=False, separators=(",", ":"))
            if (size := len(text.encode(errors="replace"))) > _MOST_ANNOTATIONS:
                message = f"the sync fails, as the last-applied annotation would take {size >> 10} KiB of 256"
                yield LAST_APPLIED.finding(manifest, ("metadata", "name"), message)
