"""Validates objects of built-in kinds, and the metadata of any object, against the types of their version."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harness.kube.decoding import DecodeProblem, Undecodable, undecodable
from harness.kube.schemas import Type, root_type, type_for
from harness.model import FieldPath, Finding, Manifest, Release, Severity, Trait
from harness.model.deployer import Deployer, Tool
from harness.model.paths import dig
from harness.rules.rule import Rule, check, object_check
from harness.rules.schema.misplaced import suggestion

UNKNOWN_FIELD = Rule(
    "schema/unknown-field",
    Severity.ERROR,
    "The kind has no such field on this version: a strict server refuses it, and a lenient one drops it. "
    "It is a warning with Helm 3, which is lenient from Kubernetes 1.25 on.",
    "correct the field's spelling or indentation, or remove it",
    "containers:\n  - name: app\n    imagePullSecrets: [{name: registry}]",
)
WRONG_TYPE = Rule(
    "schema/type",
    Severity.ERROR,
    "A value has the wrong type, such as a number or a boolean where a string belongs.",
    "write a value of the type that the field takes",
    "env:\n  - name: DEBUG\n    value: true",
    traits=(Trait.WRONG_TYPE,),
)
BAD_FORMAT = Rule(
    "schema/format",
    Severity.ERROR,
    "A value is not in the field's format: a quantity, base64, a timestamp, or an integer of its size.",
    "write the value in the field's format",
    "resources:\n  limits: {memory: 1GB}",
)

EXPECTED = {
    "object": "a map",
    "map": "a map",
    "list": "a list",
    "string": "a string",
    "boolean": "a boolean",
    "number": "a number",
    "int32": "an integer",
    "int64": "an integer",
    "int-or-string": "an integer or a string",
    "quantity": "a quantity",
    "bytes": "a base64 string",
    "time": "a timestamp",
    "microtime": "a timestamp",
}
# Before it, even strict validation lets a custom resource's unknown metadata pass.
_STRICT_CUSTOM_METADATA_SINCE = 25
# From it on, Helm 3 leaves validation to the server, and doesn't ask it to be strict.
_SERVER_VALIDATES_SINCE = 25
DROPPED = "the server drops it"
_FOUND = {
    dict: "a map",
    list: "a list",
    str: "a string",
    bool: "a boolean",
    int: "an integer",
    float: "a number with a fraction",
    type(None): "null",
}
_FORMAT_HINTS = {
    "quantity": "write a number with a suffix such as m, k, M, G, Ki, Mi or Gi: 500m, 1.5Gi",
    "bytes": "pipe the value through `b64enc`; a Secret's plain text goes under `stringData`",
    "time": "write it like 2024-01-31T12:00:00Z",
    "microtime": "write it like 2024-01-31T12:00:00.000000Z",
}


def as_helm_sends(finding: Finding, release: Release) -> Finding:
    """Return an unknown field's error as a warning if the deploying tool lets the server drop it."""
    deployer = release.case.deployer if release.case else Deployer()
    is_argo = deployer.tool is Tool.ARGO and not deployer.server_side
    is_lenient = (release.helm_major == 3 or is_argo) and release.cluster.minor >= _SERVER_VALIDATES_SINCE
    if not is_lenient or finding.rule != UNKNOWN_FIELD.id or finding.severity is not Severity.ERROR:
        return finding
    remark = f"with Argo CD {DROPPED}" if is_argo else f"with Helm 3 {DROPPED}; Helm 4 fails"
    return replace(finding, severity=Severity.WARNING, message=f"{finding.message} ({remark})")


@check(UNKNOWN_FIELD, WRONG_TYPE, BAD_FORMAT)
def builtin_types(release: Release) -> Iterator[Finding]:
    return (as_helm_sends(finding, release) for finding in _each_object(release))


def _object_types(manifest: Manifest, minor: int) -> Iterator[Finding]:
    if root := root_type(minor, manifest.api_version, manifest.kind):
        yield from decoding_findings(manifest, root, ())
    elif manifest.api_version and manifest.kind:
        yield from custom_metadata_findings(manifest, minor, ("metadata",))


_each_object = object_check(UNKNOWN_FIELD, WRONG_TYPE, BAD_FORMAT)(_object_types).run


def custom_metadata_findings(manifest: Manifest, minor: int, at: FieldPath) -> Iterator[Finding]:
    for finding in decoding_findings(manifest, type_for(minor, "meta.v1.ObjectMeta"), at):
        dropped = finding.rule == UNKNOWN_FIELD.id and minor < _STRICT_CUSTOM_METADATA_SINCE
        yield replace(finding, severity=Severity.WARNING) if dropped else finding


def decoding_findings(manifest: Manifest, expected: Type, at: FieldPath) -> Iterator[Finding]:
    """Yield the findings on the part of an object that lies at a path and has a built-in type."""
    value = dig(manifest.body, *at)
    for part in undecodable(value, expected, at):
        if part.fault is DecodeProblem.UNKNOWN_FIELD:
            yield _unknown_field(manifest, part, suggestion(expected, value, part.path[len(at) :], at))
        else:
            yield _bad_value(manifest, part)


def _bad_value(manifest: Manifest, part: Undecodable) -> Finding:
    shape = part.expected.shape
    if part.fault is DecodeProblem.WRONG_TYPE:
        message, hint = type_mismatch(EXPECTED[shape], part.value)
        return WRONG_TYPE.finding(manifest, part.path, message, hint=hint)
    if shape == "bytes":
        message = "the value is not base64"
    elif shape in _FORMAT_HINTS:
        message = f"{str(part.value)[:60]!r} is not {EXPECTED[shape]}"
    else:
        message = f"{part.value} does not fit a {64 if shape == 'int64' else 32}-bit integer"
    return BAD_FORMAT.finding(manifest, part.path, message, hint=_FORMAT_HINTS.get(shape))


def _unknown_field(manifest: Manifest, part: Undecodable, guess: str) -> Finding:
    name = str(part.path[-1])
    message = f"unknown field {name!r} in {part.expected.name}"
    if not (minors := part.expected.minors_with(name)):
        return UNKNOWN_FIELD.finding(manifest, part.path, message + guess)
    later = [minor for minor in minors if minor > part.expected.minor]
    message += (
        f": it came with Kubernetes 1.{later[0]}" if later else f": it was removed in 1.{minors[-1] + 1}"
    )
    hint = "write the field only for the versions that have it (.Capabilities.KubeVersion)"
    return UNKNOWN_FIELD.finding(manifest, part.path, message, hint=hint)


def type_mismatch(expected: str, value: Any) -> tuple[str, str | None]:
    """Return a message and a hint. The value itself is left out, since it may be a secret."""
    found = _FOUND[type(value)]
    hint = None
    if "string" in expected and isinstance(value, bool):
        hint = "quote the value (`| quote`): YAML reads true, yes, on, y and their opposites as booleans"
    elif "string" in expected and isinstance(value, int | float):
        hint = "quote the value (`| quote`)"
    elif expected in ("an integer", "a number", "a boolean") and isinstance(value, str):
        hint = f"write {expected} with no quotes"
    elif (expected, found) == ("a list", "a map"):
        hint = "start each item with `- `; an empty list is `[]`"
    elif (expected, found) == ("a map", "a list"):
        hint = "write `key: value` lines with no `- `; an empty map is `{}`"
    return f"expected {expected}, found {found}", hint
