"""Finds volumes that no container mounts."""

import re
from collections.abc import Iterator

from harness.kube.pods import Pod
from harness.model import Finding, Release, Severity
from harness.model.paths import dig, dig_map, dig_text, select
from harness.rules.causes import once_per_cause
from harness.rules.index.inventory import Inventory
from harness.rules.index.user_names import user_names
from harness.rules.index.workloads import Workloads
from harness.rules.ref.container_ports import gets_sidecar
from harness.rules.rule import Rule, check

UNMOUNTED_VOLUME = Rule(
    "runtime/unmounted-volume",
    Severity.WARNING,
    "A pod has a volume or a claim template that none of its containers mounts.",
    "render the volume and its mount under the same condition",
    "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]\ncontainers: [{name: db}]",
)

_HOLD_DATA = ("persistentVolumeClaim", "claim template")
_VALUES_KEY = re.compile(r"\.Values\.([\w.]+)")


@check(UNMOUNTED_VOLUME)
def unmounted_volumes(release: Release) -> Iterator[Finding]:
    pods = release.derived(Workloads).pods
    return once_per_cause(
        found for pod in pods if not gets_sidecar(pod) for found in _unmounted(release, pod)
    )


def _unmounted(release: Release, pod: Pod) -> Iterator[tuple[object, Finding]]:
    mounted = {
        str(name)
        for container in pod.containers
        for field in ("volumeMounts", "volumeDevices")
        for _, name in select(container.body, field, "*", "name")
    }
    volumes = {
        dig_text(volume, "name"): (path, volume)
        for path, volume in select(pod.spec, "volumes", "*", at=(*pod.path, "spec"))
    }
    for path, claim in select(pod.owner.body, "spec", "volumeClaimTemplates", "*"):
        volumes[dig_text(claim, "metadata", "name")] = path, {"claim template": claim}
    # A mount of an unknown volume is the same fault, and the API server refuses it.
    for name, (path, volume) in volumes.items() if mounted <= volumes.keys() else ():
        source = next((key for key in dig_map(volume) if key != "name"), "emptyDir")
        if not name or name in mounted or _is_external(release, pod, name, volume):
            continue
        if source in _HOLD_DATA or not _is_spare(release, pod, name):
            message = f"no container mounts the volume {name!r} ({source})"
            yield name, UNMOUNTED_VOLUME.finding(pod.owner, path, message)


def _is_external(release: Release, pod: Pod, name: str, volume: object) -> bool:
    """Tell whether the volume is a ConfigMap or Secret that neither the release nor the user supplies."""
    given = release.derived(user_names)
    targets = {
        "ConfigMap": dig_text(volume, "configMap", "name"),
        "Secret": dig_text(volume, "secret", "secretName"),
    }
    return name not in given and any(
        target not in given
        and not release.derived(Inventory).find(kind, release.namespace_of(pod.owner), target)
        for kind, target in targets.items()
        if target
    )


def _is_spare(release: Release, pod: Pod, name: str) -> bool:
    """Tell whether the volume is left over from a mount that is switched off, and the case didn't ask for it.

    The template then names it twice, and no condition just before either reads a value that the case sets.
    """
    charts = release.source.family() if release.source else ()
    texts = (
        chart.text(file)
        for chart in charts
        for file in chart.templates
        if chart.label_of(file) == pod.owner.file
    )
    lines = next(texts, "").splitlines()
    mentions = [at for at, line in enumerate(lines) if line.rpartition("name:")[2].strip(" \"'") == name]
    if not mentions:
        # A helper or a default value holds it, unless the user wrote it.
        return (
            bool(lines) and name not in release.derived(user_names) and f"name: {name}" not in "".join(lines)
        )
    keys = (key for at in mentions for key in _VALUES_KEY.findall(lines[at - 1]))
    return len(mentions) > 1 and not any(dig(release.values, *key.split(".")) for key in keys)
