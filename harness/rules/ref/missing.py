"""Decides whether a reference with no target is an error, a warning, or nothing."""

from collections import defaultdict
from collections.abc import Iterator

from harness.kube.pods import Pod
from harness.model import Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_map, select
from harness.rules.index import known
from harness.rules.index.grants import CHANGE, CREATE, Grants
from harness.rules.index.inventory import Inventory, kind_of
from harness.rules.index.references import Reference, references, resolved
from harness.rules.index.user_names import default_names, user_names
from harness.rules.index.workloads import Workloads, container_texts, is_long_running
from harness.rules.names import differs_by_prefix, is_typo, is_variant, words_in
from harness.rules.ref.namespaces import misplaced, wrong_namespace
from harness.rules.rule import Rule

_EASILY_CONFUSED = (
    {"ConfigMap", "Secret"},
    {"Role", "ClusterRole"},
    {"Issuer", "ClusterIssuer"},
    {"Deployment", "StatefulSet", "DaemonSet", "Rollout"},
)
_WORKLOAD_KINDS = ("Deployment", "StatefulSet", "DaemonSet")
_WRITTEN_KINDS = ("Secret", "ConfigMap", "Service", "PersistentVolumeClaim")


def is_absent(release: Release, reference: Reference) -> bool:
    inventory = release.derived(Inventory)
    identity = reference.kind, reference.namespace, reference.name
    return not (reference.optional or inventory.find(*identity) or inventory.provided(*identity))


def explain_absence(release: Release, reference: Reference, rule: Rule, effect: str) -> Iterator[Finding]:
    """Yield the finding, if any, for an absent target. `effect` says what follows from the absence."""
    inventory = release.derived(Inventory)
    source, path, _, kind, name, namespace, namespace_path, often_external = reference
    given = name in release.derived(user_names)
    namesakes = [other for other in inventory.named(name) if kind_of(other) == kind]
    if home := known.IN_ONE_NAMESPACE.get((kind, name)):
        message = f"the built-in {reference} exists only in namespace {home!r}, not in {namespace!r}"
        yield misplaced(
            release, source, namespace_path or ("metadata", "namespace"), message, namespace, home
        )
    elif _is_created_at_run_time(release, reference):
        return
    elif namesakes := namesakes or inventory.creators.get((kind, name), []):
        used = namesakes[0] in release.derived(referred_to)
        if not (used and (given or often_external)):
            in_use = used or (given and often_external)
            yield from wrong_namespace(
                release, source, path, namespace_path, namespace, namesakes[0], target_in_use=in_use
            )
    elif other := _under_another_kind(release, reference):
        message = f"there is no {reference}, {effect}; the release has {other.ref}"
        at = (*path[:-1], "kind") if dig(reference.holder, "kind") else path
        doubt = given and at == path
        yield rule.finding(source, at, message, severity=Severity.WARNING if doubt else Severity.ERROR)
    elif not given:
        yield from _under_another_name(release, reference, rule, effect)


def referred_to(release: Release) -> frozenset[Manifest]:
    """Return the objects that another one needs. A binding does not need its subjects."""
    return frozenset(target for ref, target in release.derived(resolved) if ref.path[0] != "subjects")


def is_unused(release: Release, manifest: Manifest) -> bool:
    if (
        manifest in release.derived(referred_to)
        or manifest.name in release.derived(Inventory).operator_strings
    ):
        return False
    return manifest.kind == "ServiceAccount" or manifest.name not in release.derived(Workloads).words


def belongs_to(account: Manifest, workload: Manifest) -> bool:
    """Tell whether the chart evidently made the account for that workload."""
    labels = account.labels
    shares_labels = bool(labels) and all(workload.labels.get(key) == value for key, value in labels.items())
    return account.name == workload.name or (shares_labels and is_variant(account.name, workload.name))


def _under_another_kind(release: Release, reference: Reference) -> Manifest | None:
    inventory = release.derived(Inventory)
    kinds = next((kinds for kinds in _EASILY_CONFUSED if reference.kind in kinds), set())
    for other in inventory.named(reference.name):
        nearby = inventory.namespace_of(other) in ("", release.namespace_of(reference.source))
        # A ConfigMap and a Secret often share a name, so only an idle one proves a mix-up.
        idle = other.kind not in ("ConfigMap", "Secret") or is_unused(release, other)
        if nearby and idle and (kind_of(other) in kinds or is_typo(reference.kind, other.kind)):
            return other
    return None


def _under_another_name(release: Release, reference: Reference, rule: Rule, effect: str) -> Iterator[Finding]:
    source, name = reference.source, reference.name
    neighbours = release.derived(Inventory).neighbours(reference.kind, reference.namespace)
    idle = [other for other in neighbours if is_unused(release, other)]
    proofs = [other for other in neighbours if is_typo(name, other.name) and other in idle]
    if reference.kind == "ServiceAccount":
        proofs += [other for other in idle if belongs_to(other, source) and source.kind[-7:] != "Binding"]
    if name not in release.derived(default_names) and not reference.often_external:
        proofs += [other for other in idle if differs_by_prefix(name, other.name)]
    if proofs:
        message = f"there is no {reference}, {effect}; the release names it {proofs[0].name!r}"
        hint = "take both names from the same helper or value"
        if name in release.derived(user_names).to_create:
            message = f"{source.ref} needs {reference}, but it is created as {proofs[0].name!r}, {effect}"
            yield rule.finding(proofs[0], ("metadata", "name"), message, hint=hint, severity=Severity.ERROR)
        else:
            yield rule.finding(source, reference.path, message, hint=hint, severity=Severity.ERROR)
    elif not reference.often_external and not _may_be_created(release, reference):
        similar = [other.name for other in (*idle, *neighbours) if is_variant(name, other.name)]
        # A Secret that the chart's values name, and that resembles nothing here, is the user's to bring.
        if reference.kind == "Secret" and not similar and name in release.derived(default_names):
            return
        message = f"the release has no {reference}, {effect} unless something else creates it"
        message += f"; did you mean {similar[0]!r}?" if similar else ""
        yield rule.finding(source, reference.path, message, severity=Severity.WARNING)


def _is_created_at_run_time(release: Release, reference: Reference) -> bool:
    """Tell whether an operator, a Job or a controller is told the target's name and can create it."""
    inventory = release.derived(Inventory)
    if reference.kind in _WORKLOAD_KINDS:
        return any(f"-{name}-" in f"-{reference.name}-" for name in inventory.operator_names)
    if reference.kind not in _WRITTEN_KINDS:
        return False
    # Operators name what they create after the resource, or as one of its fields says.
    stems = (reference.name[:end] for end, mark in enumerate(f"{reference.name}-") if mark == "-")
    asked_for = (
        reference.name in inventory.operator_strings and reference.source not in inventory.operator_crs
    )
    if asked_for or not inventory.operator_names.isdisjoint(stems):
        return True
    return reference.name in release.derived(names_written)[reference.kind]


def _may_be_created(release: Release, reference: Reference) -> bool:
    """Tell whether a hook or a controller of the release has the right to create the target, and could."""
    if reference.kind not in (*_WRITTEN_KINDS, *_WORKLOAD_KINDS, "ServiceAccount"):
        return False
    resource = f"{reference.kind.lower()}s" + (".apps" if reference.kind in _WORKLOAD_KINDS else "")
    creators = release.derived(Grants).pods_that_may(CREATE, resource, reference.namespace)
    waiting = release.derived(_users)[reference.kind, reference.name]
    # A controller that is not told the name can't know one that is built from the release's.
    guessable = not release.name or f"-{release.name}-" not in f"-{reference.name}-"
    return any((guessable or not is_long_running(pod)) and pod.owner not in waiting for pod in creators)


def _users(release: Release) -> dict[tuple[str, str], set[Manifest]]:
    """Return the objects that need each kind and name."""
    users: dict[tuple[str, str], set[Manifest]] = defaultdict(set)
    for reference in release.derived(references):
        if not reference.optional:
            users[reference.kind, reference.name].add(reference.source)
    return users


def names_written(release: Release) -> dict[str, frozenset[str]]:
    """Return, by kind, the names that the release's own programs are told and have the right to write."""
    grants, workloads = release.derived(Grants), release.derived(Workloads)
    names = {}
    for kind in _WRITTEN_KINDS:
        resource = f"{kind.lower()}s"
        found = set(grants.resource_names[resource]) if grants.anyone_may("create", resource) else set()
        for pod in workloads.pods:
            if grants.may(pod, CREATE + CHANGE, resource):
                found.update(word for text in _instructions(release, pod) for word in words_in(text))
        names[kind] = frozenset(found)
    return names


def _instructions(release: Release, pod: Pod) -> Iterator[str]:
    """Yield a pod's commands, arguments and environment and, for a Job, the scripts that it mounts."""
    for container in pod.containers:
        yield from (text for _, text in container_texts(container))
    if not is_long_running(pod):
        for _, name in select(pod.spec, "volumes", "*", "configMap", "name"):
            scripts = release.derived(Inventory).find("ConfigMap", release.namespace_of(pod.owner), str(name))
            yield from map(str, dig_map(scripts and scripts.body, "data").values())
