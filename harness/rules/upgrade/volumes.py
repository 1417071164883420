"""Checks what may change in a PersistentVolumeClaim, taken to be bound, and in a PersistentVolume."""

from collections.abc import Iterator
from itertools import islice

from harness.gocompat.quantity import parse_quantity
from harness.model import Json, Key
from harness.model.paths import dig, dig_map
from harness.rules.upgrade.compare import RefusedChange, Update

_CLASS_ANNOTATION = "metadata", "annotations", Key("volume.beta.kubernetes.io/storage-class")
_PLAIN_SOURCES = ("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot")
_CLASS_CAN_BE_SET_SINCE = 26
_BETA_LABELS_CAN_MOVE_SINCE = 27
_SOURCE_IS_COPIED_SINCE = 24


def claim_source(update: Update) -> Iterator[RefusedChange]:
    old, new = (_source_of(side["spec"]) for side in (update.old, update.new))
    # Helm's patch leaves the copy that the server made in the other field, and the server copies it back.
    written_once = not all(dig(update.old, "spec", field) for field in ("dataSource", "dataSourceRef"))
    dropped = not any(dig(update.new, "spec", field) for field in ("dataSource", "dataSourceRef"))
    if old != new and not (written_once and dropped and update.minor >= _SOURCE_IS_COPIED_SINCE):
        yield RefusedChange(
            ("spec", "dataSourceRef" if any(update.sides("spec", "dataSourceRef")) else "dataSource")
        )


def _source_of(spec: Json) -> Json | None:
    """Return a claim's data source. The server copies a supported one between its two fields."""
    if (reference := dig_map(spec, "dataSourceRef")) and "namespace" not in reference:
        return reference
    source = dig_map(spec, "dataSource")
    return source if (source.get("apiGroup") or "", source.get("kind")) in _PLAIN_SOURCES else None


def claim_class(update: Update) -> Iterator[RefusedChange]:
    path = "spec", "storageClassName"
    old, new = update.sides(*path)
    old_note, new_note = update.sides(*_CLASS_ANNOTATION)
    if old is None and new is not None and old_note == new and new_note in (None, new):
        return
    if old_note != new_note and (old_note or new_note):
        yield RefusedChange(_CLASS_ANNOTATION)
    if old is None and new is not None and old_note is None:
        # Admission gave the claim the default class, if the cluster has one.
        if update.minor >= _CLASS_CAN_BE_SET_SINCE:
            yield RefusedChange(path, unless="that is the cluster's default class, or the cluster has none")
        else:
            yield RefusedChange(path)
    elif old != new:
        yield RefusedChange(path)


def claim_size(update: Update) -> Iterator[RefusedChange]:
    for path in update.differences("spec", "resources", "requests"):
        old, new = (parse_quantity(side) if side else None for side in update.sides(*path))
        if path[-1] != "storage":
            yield RefusedChange(path)
        elif old and new and new < old:
            yield RefusedChange(path, "a claim can only grow")


def claim_volume(update: Update) -> Iterator[RefusedChange]:
    path = "spec", "volumeName"
    old, new = update.sides(*path)
    if old != new:
        yield RefusedChange(path, unless="" if old else "the claim is unbound, or bound to that volume")


def empty_parameters(update: Update) -> Iterator[RefusedChange]:
    if update.written.get("parameters") == {} and "parameters" not in update.old:
        yield RefusedChange(
            ("parameters",), "the server stored no map, and takes `{}` for a new one: leave it out"
        )


def source(update: Update) -> Iterator[RefusedChange]:
    sources = [
        name for name, of in update.type.fields["spec"].fields.items() if of.name.endswith("VolumeSource")
    ]
    changed = (path for name in sources for path in update.differences("spec", name))
    # The secret for expanding a volume came later than many volumes, so it can be added.
    refused = (path for path in changed if path[-1] != "controllerExpandSecretRef" or dig(update.old, *path))
    for path in islice(refused, 1):
        yield RefusedChange(path, "a volume's source is immutable")


def placement(update: Update) -> Iterator[RefusedChange]:
    if dig(update.old, "spec", "nodeAffinity") is None:
        return
    for path in update.differences("spec", "nodeAffinity"):
        # A label that left beta can be given its new name.
        was_beta = path[-1] == "key" and "beta.kubernetes.io/" in (dig(update.old, *path) or "")
        if not was_beta or update.minor < _BETA_LABELS_CAN_MOVE_SINCE:
            yield RefusedChange(path)
            return
