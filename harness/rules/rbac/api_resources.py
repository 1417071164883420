"""Collects the groups and resources that a role can mean: built in, from a known CRD, or in the release."""

import re
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from harness.kube.catalog import history
from harness.kube.crds import installed_crds, known_crds
from harness.model import Release
from harness.model.cluster import FAR_FUTURE, NEWEST_MINOR
from harness.model.paths import dig_text
from harness.rules.names import is_typo
from harness.rules.rbac import known

_LAST_WITH_POD_SECURITY_POLICIES = 24
_KUBERNETES_SUFFIX = re.compile(r"(?:\.sigs)?\.(?:x-)?k8s\.io$")


class BuiltIn(NamedTuple):
    """This describes a built-in resource over all its versions."""

    kind: str
    last_minor: int
    """This is the last minor version that serves it."""
    subresources: frozenset[str]
    verbs: frozenset[str]


@cache
def built_in_resources() -> dict[str, dict[str, BuiltIn]]:
    """Return every resource that any version of Kubernetes has had, by group and plural."""
    groups: dict[str, dict[str, BuiltIn]] = defaultdict(dict)
    nothing = BuiltIn("", 0, frozenset(), frozenset())
    for entry in history():
        resource = entry.resource
        seen = groups[resource.group].get(resource.plural, nothing)
        subresources = (*resource.subresources, *known.VIRTUAL_SUBRESOURCES.get(resource.plural, ()))
        groups[resource.group][resource.plural] = BuiltIn(
            resource.kind,
            max(seen.last_minor, FAR_FUTURE if NEWEST_MINOR in entry.minors else entry.minors[-1]),
            seen.subresources.union(subresources),
            seen.verbs.union(resource.verbs),
        )
    for plural in known.ONCE_IN_EXTENSIONS:
        # The admission plugin accepted `use` in either group for as long as it existed.
        last_minor = _LAST_WITH_POD_SECURITY_POLICIES if plural == "podsecuritypolicies" else 15
        groups["extensions"][plural] = nothing._replace(last_minor=last_minor)
    return dict(groups)


def usual_plural(kind: str) -> str:
    word = kind.lower()
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s"


class ApiResources:
    def __init__(self, release: Release) -> None:
        self._release = release
        self._plurals: dict[tuple[str, bool], dict[str, str]] = {}

    @cached_property
    def custom_kinds(self) -> dict[str, list[str]]:
        kinds: dict[str, list[str]] = defaultdict(list)
        for group, kind in known_crds(self._release):
            if group:
                kinds[group].append(kind)
        return dict(kinds)

    @cached_property
    def installed_groups(self) -> frozenset[str]:
        return frozenset(group for group, _ in installed_crds(self._release))

    @cached_property
    def groups(self) -> frozenset[str]:
        """Return every API group that is built in, well known, declared, or used in the release."""
        release = self._release
        manifests = (*release.manifests, *release.cluster.objects)
        aggregated = (dig_text(m.body, "spec", "group") for m in manifests if m.kind == "APIService")
        declared = (name.partition("/")[0] for name in release.cluster.api_versions if "." in name)
        used = (manifest.group for manifest in manifests if "." in manifest.group)
        return known.THIRD_PARTY_GROUPS.union(
            built_in_resources(), self.custom_kinds, aggregated, declared, used
        )

    def holds(self, group: str, plural: str) -> bool:
        """Tell whether the group has the resource, or had it in any version."""
        # A repository's CRDs are loaded on demand, and the usual plural spares most of that.
        return plural in self.kinds_by_plural(group, load=False) or plural in self.kinds_by_plural(group)

    def kinds_by_plural(self, group: str, *, load: bool = True) -> dict[str, str]:
        key = group, load
        if key not in self._plurals:
            crds = known_crds(self._release) if load else installed_crds(self._release)
            self._plurals[key] = {
                (dig_text(crd.body, "spec", "names", "plural") if (crd := crds.get((group, kind))) else "")
                or usual_plural(kind): kind
                for kind in self.custom_kinds.get(group, ())
            }
            built_in = built_in_resources().get(group, {})
            self._plurals[key].update((plural, resource.kind) for plural, resource in built_in.items())
        return self._plurals[key]

    def groups_with(self, plural: str) -> list[str]:
        """Return the groups that hold a resource of this name on the target version, built-in ones first."""
        minor = self._release.cluster.minor
        built_in = built_in_resources()
        served = [g for g, held in built_in.items() if plural in held and held[plural].last_minor >= minor]
        custom = [
            g
            for g in self.custom_kinds
            if g not in built_in and plural in self.kinds_by_plural(g, load=False)
        ]
        return [*sorted(served, key=lambda group: group == "extensions"), *custom]


def resembles(written: str, group: str) -> bool:
    """Tell whether a name is the group's with a typo, a wrong ending, or a version added."""
    written = written.partition("/")[0]
    if written in ("core", "v1"):
        return group == ""
    ours, theirs = _KUBERNETES_SUFFIX.sub("", written), _KUBERNETES_SUFFIX.sub("", group)
    other_ending = written.count(".") > 1 and written.rpartition(".")[0] == group.rpartition(".")[0]
    return ours == theirs or other_ending or is_typo(written, group)
