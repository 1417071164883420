"""Defines the frozen values that the other packages pass to each other."""

from harness.model.case import Assertion, Case
from harness.model.chart import Chart, ChartReference, ChartSource
from harness.model.cluster import Cluster, KubeVersion
from harness.model.errors import HarnessError
from harness.model.finding import Change, Finding, Severity, Trait, ValueOrigin
from harness.model.manifest import Manifest, ObjectRef, Unreadable
from harness.model.paths import FieldPath, Json, Key, format_path
from harness.model.release import Release
from harness.model.render import RenderRequest, RenderResult
from harness.model.values import Values

__all__ = [
    "Assertion",
    "Case",
    "Change",
    "Chart",
    "ChartReference",
    "ChartSource",
    "Cluster",
    "FieldPath",
    "Finding",
    "HarnessError",
    "Json",
    "Key",
    "KubeVersion",
    "Manifest",
    "ObjectRef",
    "Release",
    "RenderRequest",
    "RenderResult",
    "Severity",
    "Trait",
    "Unreadable",
    "ValueOrigin",
    "Values",
    "format_path",
]
