"""Checks that a pod setting applies whichever kind of workload the values choose."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.kube.pods import custom_pod_of, pod_of
from harness.model import FieldPath, Finding, Manifest, Release, Severity, format_path
from harness.model.paths import dig
from harness.rules.rule import Rule, check

ALTERNATIVE_WORKLOAD = Rule(
    "lint/alternative-workload",
    Severity.WARNING,
    "A case sets a pod setting that its workload's template never reads, although the template of the "
    "chart's other kind of workload does.",
    "read the key in both templates, or share one pod template between them",
    "# only deployment.yaml reads hostAliases\nkind: DaemonSet\nhostAliases: [{ip: 192.0.2.1}]",
)

# Kinds differ in how they get storage and how many pods they run.
_PARTICULAR_TO_A_KIND = ("persist", "storage", "claim", "replica", "autoscal")


class LostSetting(NamedTuple):
    key: FieldPath
    workload: Manifest
    other_kind: str
    read_at: str


@check(ALTERNATIVE_WORKLOAD)
def alternative_workload(release: Release) -> Iterator[Finding]:
    for key, workload, other_kind, read_at in release.derived(lost_settings):
        message = f"{format_path(key)} does not reach this {workload.kind}, but would reach the {other_kind}"
        pod = pod_of(workload) or custom_pod_of(workload)
        path = (*pod.path, "spec", key[-1]) if pod else None
        yield ALTERNATIVE_WORKLOAD.finding(workload, path, f"{message} that it replaces ({read_at})")


def lost_settings(release: Release) -> list[LostSetting]:
    """Return the keys that the case changes, and that only the pod template that it does not render reads."""
    if release.source is None or not release.values:
        return []
    from harness.template.analysis.workloads import alternative_workloads

    rendered = {(manifest.file, manifest.kind): manifest for manifest in release.manifests}
    lost: dict[tuple[Manifest, FieldPath], LostSetting] = {}
    for chosen, other in alternative_workloads(release.source):
        workload = rendered.get((chosen.file.label, chosen.kind))
        if workload is None or (other.file.label, other.kind) in rendered:
            continue
        # Such as `cron` in `cron.enabled`, whose keys are meant for that kind alone.
        switches = (
            fact.path for fact, wanted in other.gate - chosen.gate if wanted and fact.operator == "true"
        )
        sections = [path[:-1] for path in switches if path[1:] and path[-1] == "enabled"]
        for key in sorted(other.pod_reads):
            if any(key[: len(section)] == section for section in sections):
                continue
            is_said = any((workload, key[:end]) in lost for end in range(len(key)))
            words = (*_PARTICULAR_TO_A_KIND, other.kind.lower())
            is_particular = any(word in ".".join(key).lower() for word in words)
            if _is_changed(key, release) and not (is_said or is_particular or chosen.reads(key)):
                site = other.pod_reads[key][0].site
                read_at = f"{site.frame.file.name}:{site.tag.line}"
                lost[workload, key] = LostSetting(key, workload, other.kind, read_at)
    return list(lost.values())


def _is_changed(key: FieldPath, release: Release) -> bool:
    from harness.template.analysis.use_index import use_index

    assert release.source
    value = dig(release.values, *key)
    return bool(value) and value != dig(use_index(release.source).defaults, *key)
