"""Defines the rules about a CRD, and the check that applies them."""

from collections.abc import Iterator

from harness.kube.crds import is_crd
from harness.kube.decoding import DecodeProblem, undecodable
from harness.kube.manifests import memoize_by_content
from harness.kube.schemas import root_type
from harness.model import FieldPath, Finding, Manifest, Severity
from harness.rules.api.crd.defaults import default_faults
from harness.rules.api.crd.expressions import VALIDATIONS, expression_faults
from harness.rules.api.crd.keywords import LIST_KEYS_NEEDED_SINCE, keyword_faults
from harness.rules.api.crd.nodes import SchemaTree, schemas_of
from harness.rules.api.crd.spec import spec_faults
from harness.rules.api.crd.structure import structure_faults
from harness.rules.rule import Rule, object_check

SPEC = Rule(
    "api/crd",
    Severity.ERROR,
    "A CRD's names, versions, conversion, columns or subresources are not valid.",
    "correct the CRD, or generate it again",
    "metadata: {name: widget.example.com}\nspec:\n  group: example.com\n  names: {plural: widgets}",
)
SCHEMA = Rule(
    "api/crd-schema",
    Severity.ERROR,
    "A CRD's schema is not structural, uses a keyword that Kubernetes forbids, or has an invalid default.",
    "correct the schema, or generate it again",
    "ports:\n  type: array  # with no items",
)
EXPRESSION = Rule(
    "api/crd-cel",
    Severity.ERROR,
    "One of a CRD's `x-kubernetes-validations` does not compile on this version, or may cost too much.",
    "correct the rule; to lower its cost, give what it reads a maxItems, maxProperties or maxLength",
    "x-kubernetes-validations:\n  - rule: self.replicas",
)


@object_check(SPEC, SCHEMA, EXPRESSION)
def crd_definitions(manifest: Manifest, minor: int) -> Iterator[Finding]:
    root = root_type(minor, manifest.api_version, manifest.kind) if is_crd(manifest) else None
    if root is None or not (found := list(_findings(manifest, minor))):
        return
    # The server doesn't validate what it can't decode, and we would only echo the schema rules.
    if all(part.fault is DecodeProblem.UNKNOWN_FIELD for part in undecodable(manifest.body, root)):
        yield from found


def _findings(manifest: Manifest, minor: int) -> Iterator[Finding]:
    for path, message in spec_faults(manifest, minor):
        yield SPEC.finding(manifest, path, message)
    for shape, faults in _shapes(manifest, min(minor, LIST_KEYS_NEEDED_SINCE)):
        tree = shape._replace(minor=minor)
        for path, message in faults or default_faults(tree):
            yield SCHEMA.finding(manifest, path, message)
        for path, message in () if faults else expression_faults(tree):
            yield EXPRESSION.finding(manifest, path, message)


@memoize_by_content
def _shapes(crd: Manifest, minor: int) -> list[tuple[SchemaTree, list[tuple[FieldPath, str]]]]:
    """Return each schema with the faults in its shape, and only those nodes that versions judge apart."""
    shapes = []
    for tree in schemas_of(crd, minor):
        root, *others = tree.nodes
        nodes = [root, *(node for node in others if "default" in node.raw or VALIDATIONS in node.raw)]
        shapes.append((tree._replace(nodes=nodes), [*keyword_faults(tree), *structure_faults(tree)]))
    return shapes
