"""Validates custom resources against the schema of their CRD."""

from collections.abc import Iterator
from dataclasses import replace

from harness.gocompat import names
from harness.kube.custom.admission import Admission
from harness.kube.custom.constraints import Violation
from harness.kube.custom.schema import SchemaValue
from harness.model import Finding, Json, Manifest, Release, Severity, Trait
from harness.model.paths import dig_list, dig_map, dig_text
from harness.rules.rule import Rule, check
from harness.rules.schema.admissions import ONLY_WHEN_NEW, custom_resources, softened
from harness.rules.schema.fields import (
    BAD_FORMAT,
    UNKNOWN_FIELD,
    WRONG_TYPE,
    as_helm_sends,
    custom_metadata_findings,
    type_mismatch,
)
from harness.rules.schema.misplaced import suggestion

REQUIRED = Rule(
    "schema/required",
    Severity.ERROR,
    "A custom resource lacks a field that its CRD requires. A null counts as missing.",
    "set the field; if a template fills it, its value is probably empty in this case",
    "kind: ServiceMonitor\nspec:\n  selector:",
)
CONSTRAINT = Rule(
    "schema/constraint",
    Severity.ERROR,
    "A value breaks a constraint of its CRD: an enum, a pattern, a bound, unique items, or alternatives.",
    "change the value to one that the CRD allows",
    "kind: ServiceMonitor\nspec:\n  endpoints:\n    - interval: 30 seconds",
)
CEL_RULE = Rule(
    "schema/cel",
    Severity.ERROR,
    "A custom resource fails one of its CRD's `x-kubernetes-validations`.",
    "change the object so that the rule holds",
    "# rule: self.min <= self.max\nspec: {min: 5, max: 2}",
)
UNCHECKED = Rule(
    "schema/unchecked",
    Severity.WARNING,
    "A part of a CRD's validation can't be evaluated offline, so the server may yet refuse the object.",
    "run with --server to have a real API server evaluate it",
    "# rule: '%e'.format([self.ratio]) != ''",
    traits=(Trait.ABOUT_INPUT,),
)

_EXPECTED = {
    "object": "a map",
    "array": "a list",
    "string": "a string",
    "boolean": "a boolean",
    "integer": "an integer",
    "number": "a number",
}
_RULES = {"required": REQUIRED, "format": BAD_FORMAT}
_LIST_TYPES_CHECKED_SINCE = 18


@check(UNKNOWN_FIELD, WRONG_TYPE, BAD_FORMAT, REQUIRED, CONSTRAINT, CEL_RULE, UNCHECKED)
def custom_schemas(release: Release) -> Iterator[Finding]:
    for resource in custom_resources(release):
        if resource.admission is None:
            yield UNCHECKED.finding(
                resource.manifest, None, f"it was not held to its CRD: {resource.obstacle}"
            )
        else:
            found = _findings(resource.manifest, resource.admission, release.cluster.minor)
            yield from (as_helm_sends(resource.qualified(each), release) for each in found)


def _findings(manifest: Manifest, admission: Admission, minor: int) -> Iterator[Finding]:
    def ratcheted(finding: Finding, place: SchemaValue) -> Finding:
        return softened(finding, ONLY_WHEN_NEW) if admission.is_excused(place) else finding

    for path in admission.unknown:
        clause = suggestion(admission.root.schema, manifest.body, path)
        yield UNKNOWN_FIELD.finding(
            manifest, path, f"unknown field {str(path[-1])!r} in {manifest.kind}{clause}"
        )
    for violation in admission.violations:
        # The metadata's own types are checked for every object, CRD or not.
        if violation.keyword == "type" and violation.path[:1] == ("metadata",):
            continue
        finding = _violation(manifest, violation)
        if violation.keyword == "list-type" and minor < _LIST_TYPES_CHECKED_SINCE:
            finding = replace(finding, severity=Severity.WARNING)
        yield ratcheted(finding, violation.place)
    for place in admission.embedded:
        yield from _embedded(manifest, place, minor)
    for failure in admission.failures:
        if not failure.is_checked:
            message = f"the rule `{failure.rule}` was not checked: {failure.message}"
            yield UNCHECKED.finding(manifest, failure.path, message)
        elif not failure.is_transition:
            finding = CEL_RULE.finding(
                manifest, failure.path, failure.message, hint=f"make this hold: {failure.rule}"
            )
            yield ratcheted(finding, failure.place)


def _violation(manifest: Manifest, violation: Violation) -> Finding:
    schema = violation.place.schema
    if violation.keyword == "type":
        expected = (
            "an integer or a string" if schema.is_int_or_string else _EXPECTED.get(schema.type, "a string")
        )
        message, hint = type_mismatch(expected, violation.place.value)
        return WRONG_TYPE.finding(manifest, violation.path, message, hint=hint)
    rule = _RULES.get(violation.keyword, CONSTRAINT)
    subject = (
        "" if violation.keyword in ("required", "minimum", "maximum", "multipleOf", "scale") else "the value "
    )
    return rule.finding(manifest, violation.path, subject + violation.message)


def _embedded(manifest: Manifest, place: SchemaValue, minor: int) -> Iterator[Finding]:
    api_version, kind = dig_text(place.value, "apiVersion"), dig_text(place.value, "kind")
    for field, text, is_valid in (
        ("apiVersion", api_version, api_version.count("/") < 2),
        ("kind", kind, names.is_dns1035_label(kind.lower())),
    ):
        if not text:
            yield REQUIRED.finding(manifest, (*place.path, field), f"an embedded object needs its {field}")
        elif not is_valid:
            yield BAD_FORMAT.finding(manifest, (*place.path, field), f"{text!r} is not a valid {field}")
    at = (*place.path, "metadata")
    yield from custom_metadata_findings(manifest, minor, at)
    for field, name, syntax in _named(dig_map(place.value, "metadata")):
        if isinstance(name, str) and name and (why := syntax.problem(name)):
            yield BAD_FORMAT.finding(manifest, (*at, field), f"{name!r} {why}")


def _named(metadata: Json) -> Iterator[tuple[str, object, names.Syntax]]:
    yield "name", metadata.get("name"), names.is_path_segment
    yield "generateName", dig_text(metadata, "generateName") + "x", names.is_path_segment
    for finalizer in dig_list(metadata, "finalizers"):
        yield "finalizers", finalizer, names.is_qualified_name
    yield "namespace", metadata.get("namespace"), names.is_dns_label
    for key, value in dig_map(metadata, "labels").items():
        yield "labels", key, names.is_qualified_name
        yield "labels", value, names.is_label_value
    for key in dig_map(metadata, "annotations"):
        yield "annotations", key.lower(), names.is_qualified_name
