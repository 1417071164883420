"""Lists the fields in which the server does not apply a type's checks, although it does elsewhere."""

from typing import NamedTuple

from harness.model.cluster import FAR_FUTURE
from harness.model.paths import dig, dig_list
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node

_STATEFUL_SETS_CHECKED_SINCE = 34
# Before it, the server drops such a volume and its mounts unseen.
_IMAGE_VOLUMES_SINCE = 35


class _Gap(NamedTuple):
    kinds: str
    """It is empty for any kind."""
    steps: str
    """These field names follow one another somewhere in the fault's path."""
    closed_in: int
    refused: str | None
    """This names what the object creates that is then refused; None means that nothing is."""


_GAPS = (
    _Gap("StatefulSet", "spec.template.metadata", _STATEFUL_SETS_CHECKED_SINCE, "pods"),
    _Gap("StatefulSet", "spec.template.spec", _STATEFUL_SETS_CHECKED_SINCE, "pods"),
    # The controller sets these two itself.
    _Gap("StatefulSet", "template.spec.hostname", FAR_FUTURE, None),
    _Gap("StatefulSet", "template.spec.subdomain", FAR_FUTURE, None),
    _Gap("StatefulSet", "volumeClaimTemplates.spec", _STATEFUL_SETS_CHECKED_SINCE, "claims"),
    _Gap("StatefulSet", "volumeClaimTemplates.metadata.name", _STATEFUL_SETS_CHECKED_SINCE, "pods"),
    _Gap("StatefulSet", "volumeClaimTemplates.metadata.labels", FAR_FUTURE, "claims"),
    _Gap("StatefulSet", "volumeClaimTemplates.metadata.annotations", FAR_FUTURE, "claims"),
    _Gap("CronJob", "jobTemplate.metadata", FAR_FUTURE, "jobs"),
    _Gap("", "topologySpreadConstraints.labelSelector", 27, None),
    _Gap("HorizontalPodAutoscaler", "selector", FAR_FUTURE, None),
    _Gap("HorizontalPodAutoscaler", "metricSelector", FAR_FUTURE, None),
)


def excuse(fault: FieldFault, root: Node) -> FieldFault | None:
    """Return the fault as the server treats it in this field: refused now, refused later, or None."""
    if root.minor < _IMAGE_VOLUMES_SINCE and _is_in_image_volume(fault, root):
        return None
    fields = "".join(f".{step}" for step in fault.path if type(step) is str) + "."
    for gap in reversed(_GAPS):
        if gap.kinds in ("", root.kind) and root.minor < gap.closed_in and f".{gap.steps}." in fields:
            if gap.refused is None:
                return None
            return fault if _is_the_controllers_own(fault) else fault._replace(later=gap.refused)
    return fault


def _is_in_image_volume(fault: FieldFault, root: Node) -> bool:
    for end, step in enumerate(fault.path[:-1]):
        if step in ("volumes", "volumeMounts"):
            pod = fault.path[: end if step == "volumes" else end - 2]
            name = dig(root.value, *fault.path[: end + 2], "name")
            return any(
                "image" in volume and volume.get("name") == name
                for volume in dig_list(root.value, *pod, "volumes")
            )
    return False


def _is_the_controllers_own(fault: FieldFault) -> bool:
    """Return whether every version refuses this fault in a StatefulSet's template."""
    if fault.rule is ids.SELECTOR_MISMATCH:
        return True
    own = "labels", "annotations", "restartPolicy", "activeDeadlineSeconds"
    return fault.path[:2] == ("spec", "template") and len(fault.path) > 3 and fault.path[3] in own
