"""Defines a suite and its tests, with everything that a test inherits filled in."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from harness.model import Chart, Finding, Json


class DocumentSelector(NamedTuple):
    """Holds a suite's `documentSelector`."""

    path: str
    value: Any
    match_many: bool
    skip_empty_templates: bool


class Provider(NamedTuple):
    """Holds a suite's `kubernetesProvider`, which says what `lookup` finds."""

    namespaced: dict[str, bool]
    """This says whether each kind of the scheme, written `apiVersion/Kind`, is namespaced."""
    objects: list[Json]


@dataclass(frozen=True)
class RenderInputs:
    """Holds everything that the templates see in one test."""

    values: Json = field(default_factory=dict)
    """The test passes these values, which exclude the chart's defaults."""
    release_name: str | None = None
    namespace: str = "NAMESPACE"
    revision: int = 0
    upgrade: bool = False
    kube_version: tuple[str, str] = ("1", "20")
    api_versions: tuple[str, ...] = ()
    chart: dict[str, str] = field(default_factory=dict)
    """The test replaces these fields of `.Chart`."""
    provider: Provider | None = None
    renders_suites: bool = False
    """This is true for a chart whose templates are suites, which has a release of its own."""

    @property
    def release(self) -> Json:
        """Return `.Release`."""
        return {
            "Name": self.release_name or ("TEST-SUITE-RELEASE" if self.renders_suites else "RELEASE-NAME"),
            "Namespace": self.namespace,
            "Revision": self.revision,
            "IsInstall": not self.upgrade and not self.renders_suites,
            "IsUpgrade": self.upgrade,
            "Service": "Helm",
        }


@dataclass(frozen=True)
class SuiteAssertion:
    name: str
    """This is the assertion's name as the suite spells it, such as `notEqual`."""
    kind: str
    """This is the name of its positive form, such as `equal`."""
    negated: bool
    arguments: Json
    line: int
    templates: tuple[str, ...] | None
    """These are Helm's names for the templates. None stands for all that the suite renders."""
    document_index: int | None
    selector: DocumentSelector | None


@dataclass(frozen=True)
class UnitTest:
    id: str
    """The id is unique in a run: `web/tests/service_test.yaml: has a port`."""
    name: str
    line: int
    inputs: RenderInputs = field(default_factory=RenderInputs)
    assertions: tuple[SuiteAssertion, ...] = ()
    """This is empty only for the placeholder test of a file that gave no suite."""
    findings: tuple[Finding, ...] = ()
    """These findings are about how the test is written."""
    post_renderer: tuple[str, ...] = ()
    skips_empty_templates: bool = False
    """If its `documentSelector` sets this, an assertion that selects nothing is skipped."""
    skipped: str | None = None
    names_version: bool = False
    """It or its suite names a Kubernetes version."""

    @property
    def expected_failures(self) -> list[SuiteAssertion]:
        return [each for each in self.assertions if each.kind == "failedTemplate" and not each.negated]


@dataclass(frozen=True)
class Suite:
    chart: Chart = field(repr=False)
    """This chart is rendered. A subchart's suite runs through its parent."""
    name: str
    file: str
    tests: tuple[UnitTest, ...]
    snapshot_file: Path | None = None
    templates: tuple[str, ...] = ()
    """These patterns select the templates to render, by Helm's names for them."""
    excluded: tuple[str, ...] = ()
    include_crds: bool = False
    values_files: tuple[Path, ...] = ()
    is_templated: bool = False
    """This is true if the suite was rendered from `file`, so that its lines are not that file's."""
