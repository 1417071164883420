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
    """The objects that one case renders, or that one argument of `validate` holds."""

    manifests: tuple[Manifest, ...]
    cluster: Cluster
    name: str | None = None
    """None for manifests that were rendered elsewhere."""
    namespace: str = "default"
    unreadable: tuple[Unreadable, ...] = ()
    previous: "Release | None" = None
    """The release that this one upgrades."""
    repository_crds: Mapping[tuple[str, str], Manifest] = field(default_factory=dict)
    """CRDs that the repository's charts ship, by (group, kind). They are schemas only: the cluster may
    not serve them. Keys are cheap; a value is loaded when it is asked for."""
    schemas: Mapping[str, Json] = field(default_factory=dict)
    """These schemas, by `apiVersion kind`, come from the cluster's schema locations and have no CRD."""
    case: Case | None = None
    source: ChartSource | None = None
    values: Json = field(default_factory=dict)
    """What the user passed, merged, without the chart's defaults."""
    values_texts: Mapping[str, str] = field(default_factory=dict)
    """The text of each values file that the user passed, by the path that reports print."""
    assigned_keys: tuple[FieldPath, ...] = ()
    """The keys that `set:` or a flag gave, and no file."""
    helm_major: int | None = None
    """The major version of the Helm that installs the release; None if no Helm does."""
    notes_text: str | None = None
    """What the chart's NOTES.txt rendered; None if it has none."""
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
