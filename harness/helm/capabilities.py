"""What a chart can ask about the cluster. Clusters that answer alike share one render."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from harness.gocompat.semver import satisfies
from harness.helm.target import Target
from harness.model import ChartSource
from harness.system.store import digest

_END = r"(?=\s*(?:\)|-?\}\}|\|))"
_KUBE_VERSION = r"(?:\$\w*)?(?:\.\w+)*\.Capabilities\.KubeVersion\.(?:Git)?Version"
_API = re.compile(rf'\.Capabilities\.APIVersions\.Has\s+"([\w./-]+)"{_END}')
_COMPARISON = re.compile(rf'semverCompare\s+"([<>]=? ?v?1\.\d+(?:\.\d+)?(?:-0)?)"\s+{_KUBE_VERSION}{_END}')
_VERSION = re.compile(r"\.Capabilities\.KubeVersion\b")
_ANYTHING = re.compile(r"""[."`]Capabilities\b(?!\.HelmVersion)""")
_LOOKUP = re.compile(r"""\blookup\s+["`$(.\\]|\|\s*lookup\b""")


class Questions(NamedTuple):
    apis: frozenset[str] = frozenset()
    """The literals passed to `APIVersions.Has`."""
    comparisons: frozenset[str] = frozenset()
    """The literal constraints that the version is compared with."""
    version: bool = False
    """Reads the version in some other way."""
    anything: bool = False
    """Calls `lookup`, or uses `.Capabilities` in a way that we can't follow."""

    def answers(self, target: Target | None, version: str) -> object:
        """All that the chart can learn from a cluster. `target` is needed only if `needs_target`."""
        if self.anything and target:
            apis = {api: sorted(kinds.values()) for api, kinds in target.resources.items()}
            return version, digest(apis, [manifest.body for manifest in target.objects])
        has = sorted((api, target.has(api)) for api in self.apis) if target else None
        if self.version or "-" in version:
            return has, version
        return has, sorted((bound, satisfies(version, bound)) for bound in self.comparisons)

    @property
    def needs_target(self) -> bool:
        return self.anything or bool(self.apis)

    def __or__(self, other: "Questions") -> "Questions":
        return Questions(
            self.apis | other.apis,
            self.comparisons | other.comparisons,
            self.version or other.version,
            self.anything or other.anything,
        )


def questions_in(texts: Iterable[str]) -> Questions:
    """Errs towards more: any text with `{{` may reach `tpl`, and a mention in a comment counts."""
    found = Questions()
    for text in texts:
        if "{{" in text and ("Capabilities" in text or "lookup" in text):
            rest = _COMPARISON.sub("", _API.sub("", text))
            found |= Questions(
                frozenset(_API.findall(text)),
                frozenset(_COMPARISON.findall(text)),
                bool(_VERSION.search(rest)),
                bool(_ANYTHING.search(_VERSION.sub("", rest)) or _LOOKUP.search(text)),
            )
    return found


def chart_questions(source: ChartSource) -> Questions:
    reads_files = any(b"Files" in chart.files[name] for chart in source.family() for name in chart.templates)
    return questions_in(
        chart.text(name)
        for chart in source.family()
        for name, data in chart.files.items()
        if b"{{" in data and (reads_files or name.startswith("templates/") or name == "values.yaml")
    )
