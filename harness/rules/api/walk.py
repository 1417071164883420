"""Applies each type's checks wherever that type occurs in an object."""

import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from harness.kube.defaults.decoder import Decoded, decode, decode_metadata, type_key
from harness.kube.schemas import Type, root_type, type_for
from harness.lifecycle import outcome_of
from harness.model import FieldPath, Finding, Manifest, Release
from harness.rules.api import ids, tables
from harness.rules.api.node import CheckedObject, FieldFault, Node, NodeCheck
from harness.rules.api.table import TypeChecks, first_faults
from harness.rules.api.tolerated import is_tolerated
from harness.rules.api.unvalidated import excuse
from harness.rules.api.values import required
from harness.rules.rule import check, object_check
from harness.rules.schema.admissions import ONLY_WHEN_NEW, softened

# The server resets or rebuilds these before it validates.
_UNCHECKED_FIELDS = ("status", "managedFields")


class _CheckPlan(NamedTuple):
    whole: list[NodeCheck]
    needed: list[str]
    fields: dict[str, list[tuple[NodeCheck, ...]]]
    structs: dict[str, Type]


@cache
def rows_by_type() -> dict[str, list[TypeChecks]]:
    rows = defaultdict(list)
    for module in pkgutil.iter_modules(tables.__path__, f"{tables.__name__}."):
        for row in importlib.import_module(module.name).TABLE:
            for name in row.types:
                rows[name].append(row)
    return dict(rows)


@cache
def _plan(of: Type) -> _CheckPlan:
    plan = _CheckPlan([], [], defaultdict(list), {})
    for row in (*rows_by_type().get(type_key(of), ()), *rows_by_type().get(of.id, ())):
        plan.whole.extend(row.whole)
        for name in filter(of.fields.__contains__, row.fields):
            plan.fields[name].append(row.fields[name])
            if row.fields[name][0] is required:
                plan.needed.append(name)
    for name, field in of.fields.items():
        if (field.item or field).shape == "object" and name not in _UNCHECKED_FIELDS:
            plan.structs[name] = field
    return plan


def _walk(node: Node, of: Type, found: list[tuple[Node, FieldFault]]) -> None:
    """Collect each fault with the node that its check was given."""
    plan, struct = _plan(of), node.value
    for name in plan.needed:
        if name not in struct:
            found += ((node[name], fault) for fault in required(node[name]))
    for name, value in struct.items():
        chains, field = plan.fields.get(name, ()), plan.structs.get(name)
        if chains or field:
            child = Node(value, node.target, node, name)
            for chain in chains:
                for fault in first_faults(child, chain):
                    found.append((child, fault))
            if field:
                for item in child if field.item else (child,):
                    _walk(item, field.item or field, found)
    for whole_check in plan.whole:
        for fault in whole_check(node):
            found.append((node, fault))


def faults_as_new(manifest: Manifest, minor: int) -> Iterator[Finding]:
    """Yield what the server's validation finds in an object that is being created."""
    if not (manifest.api_version and manifest.kind):
        return
    found: list[tuple[Node, FieldFault]] = []
    root = root_type(minor, manifest.api_version, manifest.kind)
    if root and root.name != "CustomResourceDefinition":
        decoded = decode(manifest, minor)
        node = Node(decoded.body, CheckedObject(manifest, minor))
        _walk(node, root, found)
    else:
        decoded = decode_metadata(manifest, minor)
        node = Node(decoded.body, CheckedObject(manifest, minor))
        _walk(node["metadata"], type_for(minor, "meta.v1.ObjectMeta"), found)
    reported = set()
    for checked, raw in found:
        fault = excuse(raw, node)
        if fault and fault[:2] not in reported and not _saw_mistyped(checked.path, fault.path, decoded):
            reported.add(fault[:2])
            yield _finding(manifest, minor, fault, decoded.gated)


_as_new_objects = object_check(*ids.ALL)(faults_as_new).run


@check(*ids.ALL)
def server_rules(release: Release) -> Iterator[Finding]:
    before = {new: old for old, new in outcome_of(release).changes} if release.previous else {}
    for finding in _as_new_objects(release):
        new = finding.manifest
        tolerated = new and new in before and is_tolerated(finding, before[new], new, release.cluster.minor)
        yield softened(finding, ONLY_WHEN_NEW) if tolerated else finding


def _saw_mistyped(checked: FieldPath, faulty: FieldPath, decoded: Decoded) -> bool:
    """Return whether a fault may only follow from a mistyped value, which the schema rules report."""
    return any(path[: len(checked)] == checked or faulty[: len(path)] == path for path in decoded.mistyped)


def _finding(manifest: Manifest, minor: int, fault: FieldFault, gated: list[FieldPath]) -> Finding:
    message = fault.message
    if fault.rule is ids.REQUIRED:
        for path in gated:
            if fault.path in (path, path[:-1]):
                message += f" (1.{minor} drops {path[-1]}, whose feature is off by default)"
    if fault.later is None:
        return fault.rule.finding(manifest, fault.path, message, hint=fault.hint)
    message = f"1.{minor} accepts the {manifest.kind} and then refuses its {fault.later}: {message}"
    return ids.REFUSED_LATER.finding(manifest, fault.path, message, hint=fault.hint or fault.rule.remedy)
