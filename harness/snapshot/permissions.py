"""Finds what a change lets a role, a subject or a pod do that it could not do before."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from harness.kube.pods import pod_of
from harness.model import Manifest
from harness.model.paths import dig, dig_list, dig_text, select
from harness.snapshot.serializer import canonical_json

_RBAC = "rbac.authorization.k8s.io"
_AGGREGATE = f"{_RBAC}/aggregate-to-"
_MAX_GRANTS = 5000
_RULE_FIELDS = ("apiGroups", "resources", "resourceNames", "verbs")


def new_permissions(before: Manifest | None, after: Manifest) -> Iterator[str]:
    """Yield each new permission, as the rest of a sentence that begins with the object's name."""
    old = before or Manifest({})
    if after.group == _RBAC:
        yield from _new_grants(dig_list(old.body, "rules"), dig_list(after.body, "rules"))
    had = set(_privileges(old))
    yield from (privilege for privilege in dict.fromkeys(_privileges(after)) if privilege not in had)


def _new_grants(old: list[Any], new: list[Any]) -> Iterator[str]:
    verbs: dict[str, set[str]] = defaultdict(set)
    kept = set(map(canonical_json, old))
    grants = (grant for rule in new if canonical_json(rule) not in kept for grant in _grants(rule))
    for group, resource, name, verb in islice(grants, _MAX_GRANTS):
        if not any(_allows(rule, group, resource, name, verb) for rule in old):
            base, slash, subresource = resource.partition("/")
            target = f"{base}.{group}{slash}{subresource}" if group else resource
            verbs[f"{target} named {name}" if name else target].add(verb)
    targets = defaultdict(list)
    for target, granted in verbs.items():
        targets[", ".join(sorted(granted))].append(target)
    yield from (f"now grants {granted} on {', '.join(some)}" for granted, some in targets.items())


def _grants(rule: Any) -> Iterator[tuple[str, str, str, str]]:
    groups, resources, names, verbs = (_texts(rule, field) for field in _RULE_FIELDS)
    yield from product(groups, resources, names or [""], verbs)
    yield from product([""], _texts(rule, "nonResourceURLs"), [""], verbs)


def _allows(rule: Any, group: str, resource: str, name: str, verb: str) -> bool:
    groups, resources, names, verbs = (_texts(rule, field) for field in _RULE_FIELDS)
    if {"*", verb}.isdisjoint(verbs):
        return False
    urls = _texts(rule, "nonResourceURLs")
    if resource.startswith("/") or (resource == "*" and "*" in urls and not group):
        return any(resource == url or (url.endswith("*") and resource.startswith(url[:-1])) for url in urls)
    spellings = {"*", resource, f"*/{resource.partition('/')[2]}"}
    covered = not {"*", group}.isdisjoint(groups) and not spellings.isdisjoint(resources)
    return covered and (not names or name in names)


def _texts(value: Any, *path: str) -> list[str]:
    return [item for item in dig_list(value, *path) if isinstance(item, str)]


def _privileges(manifest: Manifest) -> Iterator[str]:
    if manifest.group == _RBAC:
        role = "/".join(dig_text(manifest.body, "roleRef", field) for field in ("kind", "name"))
        for subject in dig_list(manifest.body, "subjects"):
            name = "/".join(filter(None, (dig_text(subject, field) for field in ("namespace", "name"))))
            yield f"now gives {role} to {dig_text(subject, 'kind')} {name}"
        for key, value in manifest.labels.items():
            if key.startswith(_AGGREGATE) and value == "true":
                yield f"now adds its rules to ClusterRole/{key.removeprefix(_AGGREGATE)}"
    if not (pod := pod_of(manifest)):
        return
    for key in ("hostNetwork", "hostPID", "hostIPC"):
        if pod.spec.get(key) is True:
            yield f"now has {key}"
    for _, path in select(pod.spec, "volumes", "*", "hostPath", "path"):
        yield f"now mounts the node's {path}"
    for _, container in pod.containers:
        context, name = container.get("securityContext"), dig_text(container, "name")
        for key in ("privileged", "allowPrivilegeEscalation"):
            if dig(context, key) is True:
                yield f"now has {key} in container {name}"
        for capability in _texts(context, "capabilities", "add"):
            yield f"now adds capability {capability} to container {name}"
        user = dig(context, "runAsUser")
        if (dig(pod.spec, "securityContext", "runAsUser") if user is None else user) == 0:
            yield f"now runs container {name} as root"
