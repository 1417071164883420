"""Finds workloads whose pods compete for a volume or a host port that only one of them can have."""

from collections.abc import Iterator

from harness.kube.pods import Pod
from harness.model import FieldPath, Finding, Manifest, Release, Severity, Trait
from harness.model.paths import dig, dig_list, dig_map, dig_text, select
from harness.rules.causes import once_per_cause
from harness.rules.index.inventory import Inventory
from harness.rules.index.references import resolved
from harness.rules.index.scaling import pod_count, replicas_of
from harness.rules.index.workloads import Workloads, is_long_running
from harness.rules.rule import Rule, check

EXCLUSIVE_CLAIM = Rule(
    "runtime/exclusive-claim",
    Severity.WARNING,
    "Several replicas or workloads, or the old and the new pod of a rolling update, need one ReadWriteOnce "
    "claim. It is an error with ReadWriteOncePod, which no placement can satisfy.",
    "run one replica with `strategy: {type: Recreate}`, or use a StatefulSet's volumeClaimTemplates or a "
    "ReadWriteMany claim",
    "kind: Deployment   # with the default strategy\n"
    "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]   # accessModes: [ReadWriteOnce]",
)
HOST_PORT_SURGE = Rule(
    "runtime/host-port-surge",
    Severity.WARNING,
    "A rolling update starts the new pod while the old one still holds its host port. It is an error in a "
    "DaemonSet, whose new pod can't go to another node.",
    "set `maxSurge: 0` and `maxUnavailable: 1`, so that the old pod stops first",
    "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}\n"
    "ports: [{containerPort: 80, hostPort: 80}]",
    traits=(Trait.ABOUT_INPUT,),
)

_HOSTNAME = "kubernetes.io/hostname"
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


@check(EXCLUSIVE_CLAIM)
def exclusive_claims(release: Release) -> Iterator[Finding]:
    return once_per_cause((finding.message, finding) for finding in _exclusive_claims(release))


def _exclusive_claims(release: Release) -> Iterator[Finding]:
    reported = set()
    first_users: dict[Manifest, Manifest] = {}
    for reference, claim in release.derived(resolved):
        pod = release.derived(Workloads).by_owner.get(reference.source)
        if reference.kind != "PersistentVolumeClaim" or not pod or pod.owner in reported:
            continue
        modes = dig_list(claim.body, "spec", "accessModes")
        one_pod = modes == ["ReadWriteOncePod"]
        if not one_pod and (modes != ["ReadWriteOnce"] or _is_pinned(pod) or _is_local(release, claim)):
            continue
        most = replicas_of(release, pod.owner).most
        if pod.owner.kind == "DaemonSet":
            users = "the pod of every node needs it"
        elif most > 1:
            users = f"up to {most} replicas need it"
        elif _starts_before_stopping(release, pod.owner):
            users = "a rolling update keeps the old pod until the new one is ready"
        elif is_long_running(pod) and most and first_users.setdefault(claim, pod.owner) is not pod.owner:
            users = f"{first_users[claim].ref} needs it too"
        else:
            continue
        reported.add(pod.owner)
        outcome = "a second pod never starts" if one_pod else "a pod on another node never starts"
        yield EXCLUSIVE_CLAIM.finding(
            pod.owner,
            reference.path,
            f"{reference} is {modes[0]}, but {users}: {outcome}",
            severity=Severity.ERROR if one_pod and pod.owner.kind != "DaemonSet" else None,
        )


def _is_pinned(pod: Pod) -> bool:
    """Tell whether all the pods of the workload are held to one node."""
    terms = select(pod.spec, "affinity", "nodeAffinity", _REQUIRED, "nodeSelectorTerms", "*")
    expressions = (each for _, term in terms for each in dig_list(term, "matchExpressions"))
    beside = select(pod.spec, "affinity", "podAffinity", _REQUIRED, "*", "topologyKey")
    return (
        bool(pod.spec.get("nodeName") or dig(pod.spec, "nodeSelector", _HOSTNAME))
        or any(key == _HOSTNAME for _, key in beside)
        or any(
            (dig(each, "key"), dig(each, "operator"), len(dig_list(each, "values"))) == (_HOSTNAME, "In", 1)
            for each in expressions
        )
    )


def _is_local(release: Release, claim: Manifest) -> bool:
    """Tell whether the claim's volume is never attached, or draws all its pods to one node."""
    name, storage_class = (dig_text(claim.body, "spec", each) for each in ("volumeName", "storageClassName"))
    volume = release.derived(Inventory).find("PersistentVolume", "", name)
    sources = dig_map(volume and volume.body, "spec").keys()
    words = ("local", "hostpath", "nfs")
    return any(word in each.lower() for word in words for each in (storage_class, *sources))


def _starts_before_stopping(release: Release, workload: Manifest) -> bool:
    """Tell whether an update of the workload stops no old pod until a new one is ready."""
    is_daemon_set = workload.kind == "DaemonSet"
    strategy = dig_map(workload.body, "spec", "updateStrategy" if is_daemon_set else "strategy")
    if strategy.get("type") not in (None, "", "RollingUpdate") or workload.hooks:
        return False
    surge, unavailable = (dig(strategy, "rollingUpdate", field) for field in ("maxSurge", "maxUnavailable"))
    if is_daemon_set:
        return bool(pod_count(surge, 1, round_up=True))
    replicas = replicas_of(release, workload).least
    return (
        workload.kind == "Deployment"
        and replicas > 0
        and bool(pod_count("25%" if surge is None else surge, replicas, round_up=True))
        and pod_count("25%" if unavailable is None else unavailable, replicas, round_up=False) == 0
    )


@check(HOST_PORT_SURGE)
def host_port_surges(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).long_running:
        held = next(_host_ports(pod), None)
        if held and _starts_before_stopping(release, pod.owner):
            certain = pod.owner.kind == "DaemonSet" and pod.owner.group == "apps"
            outcome = "so it never finishes" if certain else "so it hangs unless a node has that port free"
            message = f"an update keeps the old pod on host port {held[1]} until the new one runs, {outcome}"
            yield HOST_PORT_SURGE.finding(
                pod.owner, held[0], message, severity=Severity.ERROR if certain else None
            )


def _host_ports(pod: Pod) -> Iterator[tuple[FieldPath, object]]:
    field = "containerPort" if pod.spec.get("hostNetwork") is True else "hostPort"
    for container in pod.running_containers:
        ports = select(container.body, "ports", "*", field, at=container.path)
        yield from ((path, number) for path, number in ports if number)
