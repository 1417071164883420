"""Works out what the release's roles and bindings let each service account do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from harness.kube.pods import Pod
from harness.model import FieldPath, Manifest, Release
from harness.model.paths import dig, dig_list, dig_text, select
from harness.rules.index.inventory import Inventory
from harness.rules.index.workloads import Workloads, account_of, runs_on_install
from harness.rules.names import MAX_CANDIDATES

CREATE = ("create",)
CHANGE = ("update", "patch")


class PolicyRule(NamedTuple):
    """This is one entry of a role's `rules`. An item that is not text keeps its place, as an empty string."""

    path: FieldPath
    groups: tuple[str, ...]
    resources: tuple[str, ...]
    verbs: tuple[str, ...]
    names: tuple[str, ...]

    def allows(self, verb: str, group: str, resource: str) -> bool:
        """Tell whether the rule allows the verb on the resource, for at least one name."""
        asked = (verb, self.verbs), (group, self.groups), (resource, self.resources)
        return all(wanted in listed or "*" in listed for wanted, listed in asked)


def policy_rules(manifest: Manifest, *pattern: str) -> list[PolicyRule]:
    """Return a role's rules, or the entries of the same form at `pattern`."""
    fields = ("apiGroups", "resources", "verbs", "resourceNames")
    return [
        PolicyRule(path, *(_texts(dig_list(rule, field)) for field in fields))
        for path, rule in select(manifest.body, *(pattern or ("rules", "*")))
    ]


def _texts(items: list[Any]) -> tuple[str, ...]:
    return tuple(item if isinstance(item, str) else "" for item in items)


class Binding(NamedTuple):
    role_name: str
    namespace: str
    """The binding applies in this namespace or, if it is empty, everywhere."""
    rules: list[PolicyRule] | None
    """This is None if the role is not in the release, or is aggregated from others."""


class Grants:
    def __init__(self, release: Release) -> None:
        self._release = release
        self._inventory = release.derived(Inventory)
        self._pods: dict[tuple[tuple[str, ...], str, str], list[Pod]] = {}
        self.roles = {role: policy_rules(role) for role in self._inventory.rendered("Role", "ClusterRole")}
        self._verbs: dict[str, set[str]] = defaultdict(set)
        self.resource_names: dict[str, set[str]] = defaultdict(set)
        for rule in (rule for rules in self.roles.values() for rule in rules):
            for resource in rule.resources:
                self._verbs[resource].update(rule.verbs)
                self.resource_names[resource].update(rule.names)

    def bindings_of(self, pod: Pod) -> list[Binding]:
        namespace = self._release.namespace_of(pod.owner)
        subjects = (
            f"system:serviceaccount:{namespace}:{account_of(pod)}",
            f"system:serviceaccounts:{namespace}",
            "system:serviceaccounts",
            "system:authenticated",
        )
        return [binding for subject in subjects for binding in self._bindings.get(subject, ())]

    def may(self, pod: Pod, verbs: Sequence[str], resource: str, namespace: str | None = None) -> bool:
        """Tell whether a pod may use one of the verbs on `pods` or `jobs.batch`, there or anywhere."""
        plural, _, group = resource.partition(".")
        return any(
            binding.role_name in ("cluster-admin", "admin", "edit")
            or any(rule.allows(verb, group, plural) for rule in binding.rules or () for verb in verbs)
            for binding in self.bindings_of(pod)[:MAX_CANDIDATES]
            if namespace is None or binding.namespace in ("", namespace)
        )

    def pods_that_may(self, verbs: tuple[str, ...], resource: str, namespace: str) -> list[Pod]:
        """Return the release's pods that run on an install and may use one of the verbs there."""
        key = verbs, resource, namespace
        if key not in self._pods:
            pods = self._release.derived(Workloads).pods
            self._pods[key] = [pod for pod in pods if runs_on_install(pod) and self.may(pod, *key)]
        return self._pods[key][:MAX_CANDIDATES]

    def anyone_may(self, verb: str, resource: str) -> bool:
        """Tell whether a role names the resource and allows the verb on it."""
        return not self._verbs[resource].isdisjoint((verb, "*"))

    @cached_property
    def _bindings(self) -> dict[str, list[Binding]]:
        found: dict[str, list[Binding]] = defaultdict(list)
        for manifest in (*self._release.manifests, *self._release.cluster.objects):
            if manifest.kind in ("RoleBinding", "ClusterRoleBinding"):
                binding = self._binding(manifest)
                for subject in _subjects(manifest, binding.namespace):
                    found[subject].append(binding)
        return found

    def _binding(self, manifest: Manifest) -> Binding:
        namespace = self._inventory.namespace_of(manifest)
        kind, name = dig_text(manifest.body, "roleRef", "kind"), dig_text(manifest.body, "roleRef", "name")
        role = self._inventory.find(kind, namespace if kind == "Role" else "", name)
        if role is None or dig(role.body, "aggregationRule"):
            return Binding(name, namespace, None)
        return Binding(name, namespace, self.roles.get(role) or policy_rules(role))


def _subjects(binding: Manifest, namespace: str) -> Iterator[str]:
    """Yield each subject as the user or group name that the API server knows it by."""
    for subject in dig_list(binding.body, "subjects"):
        name = dig_text(subject, "name")
        if dig(subject, "kind") == "ServiceAccount":
            name = f"system:serviceaccount:{dig_text(subject, 'namespace') or namespace}:{name}"
        yield name
