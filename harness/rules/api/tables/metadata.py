"""Checks names, labels, annotations, finalizers and owners, which are the same in every kind."""

from collections.abc import Iterator

from harness.gocompat import names
from harness.gocompat.names import Syntax
from harness.kube.catalog import entry_for
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import requires
from harness.rules.api.table import Condition, at, each, first_faults, keys, of, when
from harness.rules.api.values import byte_length, form, labels, must, qualified_name

_MOST_ANNOTATION_BYTES = 256 * 1024
_STANDARD_FINALIZERS = ("kubernetes", "orphan", "foregroundDeletion")
_ANY_NAME = """
    APIService CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle Event IPAddress
    PodDisruptionBudget Role RoleBinding
"""
_ANY_FINALIZER = """
    APIService CustomResourceDefinition Event Lease MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
    MutatingWebhookConfiguration PodDisruptionBudget RuntimeClass ValidatingAdmissionPolicy
    ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
"""


def _is_builtin(node: Node) -> bool:
    return entry_for(node.minor, node.target.manifest.api_version, node.kind) is not None


def _name_syntax(node: Node) -> Syntax:
    # Aggregated APIs have roles of their own, which are named as freely as the built-in ones.
    if node.kind in _ANY_NAME.split() and (_is_builtin(node) or "Role" in node.kind):
        return names.is_path_segment
    if not _is_builtin(node):
        return names.is_dns_subdomain
    if node.kind == "Service":
        return names.is_dns_label if node.minor >= 36 else names.is_dns1035_label
    if node.kind == "Namespace" or (node.kind == "StatefulSet" and node.minor >= 27):
        return names.is_dns_label
    return names.is_dns_subdomain


def final_name(root: Node) -> Node:
    """Return the object's name, or one like those that `generateName` gives."""
    name, prefix = root["metadata.name"], root["metadata.generateName"]
    return prefix.holding(names.generated_name(prefix.value)) if prefix and not name else name


def _name(metadata: Node) -> Iterator[FieldFault]:
    syntax, name, prefix = _name_syntax(metadata), final_name(metadata.up), metadata["generateName"]
    if not name:
        if metadata.kind != "LimitRange":  # It is given a random one.
            yield name.fault(ids.REQUIRED, f"the {metadata.kind} has no name")
        return
    if prefix:
        yield from form(
            syntax, read=(lambda text: text + "x") if syntax.max_length is None else names.as_prefix
        )(prefix)
    yield from form(syntax)(name)


def _annotation_size(annotations: Node) -> Iterator[FieldFault]:
    size = sum(byte_length(key) + byte_length(value) for key, value in annotations.value.items())
    if size > _MOST_ANNOTATION_BYTES:
        message = f"the annotations have {size:,} bytes, and may have {_MOST_ANNOTATION_BYTES:,}"
        yield annotations.fault(ids.TOO_LARGE, message)


_prefixed_or_standard = must(
    ids.INVALID_NAME,
    lambda name: "/" in name or name in _STANDARD_FINALIZERS,
    "is not a standard finalizer, so it needs a prefix: example.com/name",
)


def _finalizer(node: Node) -> list[FieldFault]:
    strict = _is_builtin(node) and node.kind not in _ANY_FINALIZER.split()
    return first_faults(node, (qualified_name, _prefixed_or_standard) if strict else (qualified_name,))


_one_deletion_mode = must(
    ids.CONFLICT, lambda all_: not {"orphan", "foregroundDeletion"} <= set(all_), "ask for opposite things"
)


def _owners(owners: Node) -> Iterator[FieldFault]:
    for owner in owners:
        yield from requires("kind", "name", "uid")(owner)
        api_version = owner.get("apiVersion", "")
        if api_version.count("/") > 1 or not api_version.rpartition("/")[2]:
            yield owner["apiVersion"].fault(ids.REQUIRED, "an owner needs an apiVersion such as apps/v1")
        if api_version == "v1" and owner.get("kind") == "Event":
            yield owner.fault(ids.FORBIDDEN, "an Event can't be an owner")
    if len({owner.get("uid") for owner in owners if owner.get("controller")}) > 1:
        yield owners.fault(ids.CONFLICT, "only one of the owners may be the controller")


annotation_key = form(names.is_qualified_name, ids.INVALID_ANNOTATION, str.lower)
_OF_THE_OBJECT = Condition(lambda node: node.up.parent is None, "it is not a template's")

TABLE = (
    of(
        "meta.ObjectMeta",
        when(
            _OF_THE_OBJECT,
            _name,
            at("finalizers", each(_finalizer), _one_deletion_mode),
            at("ownerReferences", _owners),
        ),
        labels=labels,
        annotations=(keys(annotation_key), _annotation_size),
    ),
    of("core.NamespaceSpec", finalizers=each(_finalizer)),
)
