"""Holds the objects that a cluster is known to have at one moment."""

from collections import defaultdict
from copy import copy
from enum import Enum, auto
from typing import NamedTuple

from harness.kube.catalog import entry_for
from harness.kube.crds import CRD_GROUP, CRD_KIND, GroupKind, defined_kind, is_crd, known_crds
from harness.lifecycle.builtin import GROUPS, is_built_in
from harness.model import Manifest, Release
from harness.model.paths import dig


class Identity(NamedTuple):
    group: str
    kind: str
    namespace: str
    """The namespace is empty for a cluster-scoped object."""
    name: str

    @classmethod
    def built_in(cls, kind: str, namespace: str, name: str) -> "Identity":
        return cls(GROUPS.get(kind, ""), kind, namespace, name)

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r}"


class Origin(Enum):
    KUBERNETES = auto()
    DECLARED = auto()
    ASSUMED = auto()
    """The object is a declared CRD, whose schema is known but not its owner."""
    USER = auto()
    """The object is the release's namespace, which must exist before Helm can store the release."""
    CRDS_FOLDER = auto()
    HOOK = auto()
    RELEASE = auto()


class Stored(NamedTuple):
    manifest: Manifest
    origin: Origin

    @property
    def may_expire(self) -> bool:
        """Tell whether it is a Job that Kubernetes deletes some time after it ends."""
        return dig(self.manifest.body, "spec", "ttlSecondsAfterFinished") is not None


class ObjectStore:
    """Holds a cluster's objects: at first the built-in and declared ones, and the release's namespace."""

    def __init__(self, release: Release) -> None:
        self.minor = release.cluster.minor
        self._release = release
        self._objects: dict[tuple[str, str], dict[Identity, Stored]] = defaultdict(dict)
        self._crds: dict[GroupKind, Manifest] = {}
        self._identities = release.derived(_identities)
        self.put(stub(Identity.built_in("Namespace", "", release.namespace)), Origin.USER)
        for crd in release.cluster.crds:
            self.put(crd, Origin.ASSUMED)
        for manifest in release.cluster.objects:
            identity = self.identity(manifest)
            home = Identity.built_in("Namespace", "", identity.namespace)
            if home.name and not self.get(home):
                self.put(stub(home), Origin.ASSUMED)
            self.put(manifest, Origin.DECLARED)

    def copy_for(self, release: Release) -> "ObjectStore":
        """Return a store with the same objects, for the next revision."""
        store = copy(self)
        store._release, store._crds = release, dict(self._crds)
        store._objects = defaultdict(dict, {place: dict(found) for place, found in self._objects.items()})
        return store

    def identity(self, manifest: Manifest) -> Identity:
        if known := self._identities.get(manifest):
            return known
        namespace = self._release.namespace_of(manifest) if self.is_namespaced(manifest) is not False else ""
        identity = Identity(manifest.group, manifest.kind, namespace, manifest.name)
        if entry_for(self.minor, manifest.api_version, manifest.kind):  # A CRD's scope may change.
            self._identities[manifest] = identity
        return identity

    def is_namespaced(self, manifest: Manifest) -> bool | None:
        """Return whether the object's kind has namespaces, or None if the kind is unknown."""
        if entry := entry_for(self.minor, manifest.api_version, manifest.kind):
            return entry.resource.namespaced
        crd = self.crd_of(manifest) or known_crds(self._release).get((manifest.group, manifest.kind))
        return dig(crd.body, "spec", "scope") != "Cluster" if crd else None

    def crd_of(self, manifest: Manifest) -> Manifest | None:
        return self._crds.get((manifest.group, manifest.kind))

    def get(self, identity: Identity) -> Stored | None:
        if stored := self._objects[identity.kind, identity.namespace].get(identity):
            return stored
        if is_built_in(*identity) and (
            not identity.namespace or self.find("Namespace", "", identity.namespace)
        ):
            return Stored(stub(identity), Origin.KUBERNETES)
        return None

    def find(self, kind: str, namespace: str, name: str) -> Manifest | None:
        """Return an object of a built-in kind. Of one that Kubernetes makes, only the name is known."""
        stored = self.get(Identity.built_in(kind, namespace, name))
        return stored.manifest if stored else None

    def of_kind(self, kind: str, namespace: str | None, group: str | None = None) -> list[Manifest]:
        """Return the declared and the release's objects of a kind, in one namespace or else in all."""
        group = GROUPS.get(kind, "") if group is None else group
        places = (
            [each for each in self._objects if each[0] == kind] if namespace is None else [(kind, namespace)]
        )
        stored = (item for place in places for item in self._objects[place].items())
        return [each.manifest for identity, each in stored if identity.group == group]

    def put(self, manifest: Manifest, origin: Origin) -> None:
        identity = self.identity(manifest)
        self._objects[identity.kind, identity.namespace][identity] = Stored(manifest, origin)
        if is_crd(manifest):
            self._crds[defined_kind(manifest.body)] = manifest

    def delete(self, identity: Identity) -> None:
        """Delete an object, with a namespace's contents or a CRD's objects."""
        stored = self._objects[identity.kind, identity.namespace].pop(identity, None)
        if stored and identity[:2] == ("", "Namespace"):
            for place in [place for place in self._objects if place[1] == identity.name]:
                del self._objects[place]
        elif stored and identity[:2] == (CRD_GROUP, CRD_KIND):
            defined = defined_kind(stored.manifest.body)
            self._crds.pop(defined, None)
            for place, found in self._objects.items():
                self._objects[place] = {key: each for key, each in found.items() if key[:2] != defined}


def _identities(release: Release) -> dict[Manifest, Identity]:
    return {}


def stub(identity: Identity) -> Manifest:
    """Return an object of which nothing but its identity is known."""
    metadata = {"name": identity.name, "namespace": identity.namespace}
    api_version = f"{identity.group}/v1".removeprefix("/")
    return Manifest({"apiVersion": api_version, "kind": identity.kind, "metadata": metadata})
