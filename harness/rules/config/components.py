"""Checks a scheduler's or a kubelet's configuration against the version of the program that reads it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness.gocompat.durations import parse_duration
from harness.gocompat.yaml import line_of
from harness.kube.components import DURATION, config_type, config_versions
from harness.kube.decoding import DecodeProblem, Undecodable, undecodable
from harness.kube.embedded import EmbeddedFile, embedded_files
from harness.kube.schemas import Type
from harness.model import FieldPath, Finding, Json, Key, Release, Severity, format_path
from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR
from harness.model.paths import dig_text, leaves, select
from harness.rules.config.readers import COMPONENTS, Component, ConfigReader, readers_of
from harness.rules.config.syntax import PLACEHOLDER
from harness.rules.rule import Rule, check
from harness.rules.schema.fields import EXPECTED, type_mismatch
from harness.rules.schema.misplaced import suggestion

API_VERSION = Rule(
    "config/api-version",
    Severity.ERROR,
    "The scheduler or kubelet that reads an embedded config does not know its apiVersion, and exits.",
    "use an apiVersion that this version of the program reads",
    "apiVersion: kubescheduler.config.k8s.io/v1beta3    # mounted into kube-scheduler v1.29",
)
DEPRECATED = Rule(
    "config/deprecated-api-version",
    Severity.WARNING,
    "The scheduler still reads an embedded config's apiVersion, but a later release will not.",
    "move to the newest apiVersion before you upgrade the scheduler",
    "apiVersion: kubescheduler.config.k8s.io/v1beta3    # mounted into kube-scheduler v1.26",
)
UNKNOWN_FIELD = Rule(
    "config/unknown-field",
    Severity.ERROR,
    "An embedded config has an unknown field: a scheduler exits, and a kubelet ignores it (a warning).",
    "correct the field's spelling or indentation, or remove it",
    "kind: KubeSchedulerConfiguration\nleaderElection: {leaderElected: true}",
)
BAD_VALUE = Rule(
    "config/value",
    Severity.ERROR,
    "A value in an embedded scheduler or kubelet config has the wrong type, or is not a Go duration.",
    "write a value of the type that the field takes",
    "kind: KubeletConfiguration\ncpuManagerReconcilePeriod: 1d",
)
_DURATION_HINT = "write numbers with the units ns, us, ms, s, m or h, such as 100s, 10m or 1h0m20s"


@check(API_VERSION, DEPRECATED, UNKNOWN_FIELD, BAD_VALUE)
def component_configs(release: Release) -> Iterator[Finding]:
    for file in release.derived(embedded_files):
        for document in file.typed_documents:
            if component := COMPONENTS.get(document["kind"]):
                for reader in readers_of(file, component, release):
                    yield from _Config(file, document, component, reader).findings()


@dataclass(frozen=True)
class _Config:
    file: EmbeddedFile
    document: Json
    component: Component
    reader: ConfigReader

    def findings(self) -> Iterator[Finding]:
        api_version = dig_text(self.document, "apiVersion")
        group, _, version = api_version.rpartition("/")
        minor = self.reader.minor
        if PLACEHOLDER.search(api_version) or (minor is not None and minor < OLDEST_MINOR):
            return
        versions = config_versions(self.component.name, self.document["kind"])
        readers = versions.get(version, []) if group == self.component.group else []
        # With no known reader, the last release that reads this version has the most fields.
        minor = min(minor or max(readers, default=NEWEST_MINOR), NEWEST_MINOR)
        if minor not in readers:
            yield self.unread(api_version, readers, [name for name in versions if minor in versions[name]])
            return
        if self.exact and minor >= self.component.deprecated_from.get(version, NEWEST_MINOR + 1):
            message = f"{version} is deprecated in {self.reader.label}, and gone from 1.{readers[-1] + 1}"
            yield self.finding(DEPRECATED, ("apiVersion",), message)
        for path, name, value in self.typed_parts():
            if root := config_type(self.component.name, minor, version, name):
                for part in undecodable(value, root):
                    yield from self.undecoded(path, root, value, part, version)
                yield from self.bad_durations(path, root, value)

    @property
    def exact(self) -> bool:
        return self.reader.minor is not None and self.reader.minor <= NEWEST_MINOR

    def typed_parts(self) -> Iterator[tuple[FieldPath, str, Any]]:
        """Yield the document and each scheduler plugin's arguments, with their path and their type's name."""
        yield (), self.document["kind"], self.document
        for path, plugin in select(self.document, "profiles", "*", "pluginConfig", "*"):
            if name := dig_text(plugin, "name"):
                yield (*path, "args"), f"{name}Args", plugin.get("args")

    def unread(self, api_version: str, readers: list[int], instead: list[str]) -> Finding:
        shown = api_version if readers or not self.file.secret else "this apiVersion"
        message = f"{self.reader.label} does not read {shown or 'a config with no apiVersion'}"
        if readers:
            message += f": only 1.{readers[0]} to 1.{readers[-1]} do"
        hint = "use " + " or ".join(f"{self.component.group}/{version}" for version in instead)
        # A fragment with no apiVersion may be a patch that another program merges.
        certain = self.exact and bool(api_version or self.component.name != "kubelet")
        return self.finding(API_VERSION, ("apiVersion",), message, hint, certain)

    def undecoded(
        self, at: FieldPath, root: Type, value: Any, part: Undecodable, version: str
    ) -> Iterator[Finding]:
        path = (*at, *part.path)
        if part.fault is DecodeProblem.UNKNOWN_FIELD:
            lenient = version in self.component.lenient_versions
            later = [minor for minor in part.expected.minors_with(str(path[-1])) if minor > root.minor]
            advice = f"; it came with 1.{later[0]}" if later else suggestion(root, value, part.path)
            field = f"a field of {part.expected.name}" if self.file.secret else format_path(path)
            message = f"{self.reader.label} does not know {field}, and {'ignores it' if lenient else 'exits'}"
            yield self.finding(UNKNOWN_FIELD, path, message + advice, certain=self.exact and not lenient)
        elif not (isinstance(part.value, str) and PLACEHOLDER.search(part.value)):
            duration = part.expected.name == DURATION
            cause, hint = type_mismatch(
                "a duration" if duration else EXPECTED[part.expected.shape], part.value
            )
            cause = (
                cause if part.fault is DecodeProblem.WRONG_TYPE else "the value is malformed or out of range"
            )
            yield self.finding(
                BAD_VALUE, path, f"{self.named(path)}: {cause}", _DURATION_HINT if duration else hint
            )

    def bad_durations(self, at: FieldPath, root: Type, document: Any) -> Iterator[Finding]:
        for path, value in leaves(document):
            expected: Type | None = root
            for step in path:
                expected = expected and expected.child(step)
            is_duration = expected and expected.name == DURATION and isinstance(value, str)
            if is_duration and parse_duration(value) is None and not PLACEHOLDER.search(value):
                shown = "the value" if self.file.secret else repr(value[:60])
                message = f"{self.named((*at, *path))}: {shown} is not a Go duration"
                yield self.finding(BAD_VALUE, (*at, *path), message, _DURATION_HINT)

    def named(self, path: FieldPath) -> str:
        """Spell a path for a message. In a Secret, the keys of free-form maps are hidden."""
        return format_path(
            tuple("*" if self.file.secret and isinstance(step, Key) else step for step in path)
        )

    def finding(
        self, rule: Rule, path: FieldPath, message: str, hint: str | None = None, certain: bool = True
    ) -> Finding:
        file = self.file
        alone = len(file.content.documents) == 1 and file.format in ("yaml", None)
        return rule.finding(
            file.owner,
            file.path,
            f"{file.key}: {message}",
            hint=hint,
            severity=None if certain else Severity.WARNING,
            output_line=file.output_line(line_of(file.text, path) if alone else None),
        )
