"""Defines a release: everything that a rule may look at."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from harness.model.case import Case
from harness.model.chart import ChartSource
from harness.model.cluster import Cluster
from harness.model.manifest import Manifest, Unreadable
from harness.model.paths import FieldPath, Json

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Release:
    """Holds the objects that one case renders, or that one argument of `validate` contains."""

    manifests: tuple[Manifest, ...]
    cluster: Cluster
    name: str | None = None
    """The name is None for manifests that were rendered elsewhere."""
    namespace: str = "default"
    unreadable: tuple[Unreadable, ...] = ()
    previous: "Release | None" = None
    """This is the release that this one upgrades, if any."""
    repository_crds: Mapping[tuple[str, str], Manifest] = field(default_factory=dict)
    """CRDs that the repository's charts ship, by (group, kind). They are schemas only: the cluster may
    not serve them. Keys are cheap; a value is loaded when it is asked for."""
    schemas: Mapping[str, Json] = field(default_factory=dict)
    """These schemas, by `apiVersion kind`, come from the cluster's schema locations and have no CRD."""
    case: Case | None = None
    source: ChartSource | None = None
    values: Json = field(default_factory=dict)
    """These are the values that the user passed, merged, without the chart's defaults."""
    values_texts: Mapping[str, str] = field(default_factory=dict)
    """This maps the path of each values file that the user passed to its text."""
    assigned_keys: tuple[FieldPath, ...] = ()
    """These keys were set by `set:` or a flag, and not by a file."""
    helm_major: int | None = None
    """This is the major version of the Helm that installs the release, or None if no Helm does."""
    notes_text: str | None = None
    """This is the rendered NOTES.txt, or None if the chart has none."""
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def of_kind(self, *kinds: str) -> list[Manifest]:
        return [manifest for manifest in self.manifests if manifest.kind in kinds]

    def namespace_of(self, manifest: Manifest) -> str:
        """Return the namespace that a namespaced object lands in."""
        return manifest.namespace or self.namespace

    def derived(self, build: Callable[["Release"], T]) -> T:
        """Return `build(self)`, computed once, so that rules can share an index."""
        if build not in self._derived:
            self._derived[build] = build(self)
        result: T = self._derived[build]
        return result
