"""Turns rendered objects into what a snapshot holds: no nulls, no Secret data, nothing that varies."""

import re
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from harness.model import FieldPath, Json
from harness.model.paths import dig, dig_text, without_nulls
from harness.model.patterns import matches
from harness.plan.config import Mask
from harness.snapshot.merge_keys import item_names
from harness.snapshot.secret_copies import SecretCopies
from harness.snapshot.secrets import as_text, decoded, fingerprint, is_secret, secret_paths, secret_values
from harness.snapshot.varying import VARIES, mask_varying

MASKED = "<masked>"
FROM_CRDS = {"helm-harness/from": "crds/"}
"""This field marks an object from crds/, since Helm never changes or deletes those."""

_STEP = re.compile(r"\[([^\]]*)\]|([^.\[]+)")
_NOT_BASE64 = "not base64: "


def mask_objects(bodies: Sequence[Json], twins: Sequence[Json], masks: Sequence[Mask] = ()) -> list[Json]:
    """Mask the objects of one render. `twins` are the same objects from a second render."""
    hide = secret_masker(bodies)
    stable = ((_mask_varying_fields(body, twin), body) for body, twin in zip(bodies, twins, strict=True))
    results = [hide(_hide_secret_data(one, secret_paths(raw))) for one, raw in stable]
    for mask in masks:
        results = [_with_mask(body, mask, MASKED) for body in results]
    return results


def unused_masks(bodies: Iterable[Json], masks: Sequence[Mask]) -> list[Mask]:
    """Return the masks that match no field of these objects, which are masked already."""
    idle = list(masks)
    for body in bodies if masks else ():
        idle = [mask for mask in idle if _with_mask(body, mask, "") == body]
    return idle


def secret_masker(bodies: Sequence[Json]) -> Callable[[Json], Json]:
    """Return a function that hides the values of these objects' Secrets wherever an object holds them."""
    copies = SecretCopies(secret_values(bodies), bodies)
    if not copies.spellings:
        return lambda body: body
    replace = partial(copies.replace, mark=fingerprint)
    return lambda body: {
        key: value if key in ("apiVersion", "kind") else _each_text(value, replace)
        for key, value in body.items()
    }


def _mask_varying_fields(body: Json, twin: Json) -> Json:
    one = _decode_secret(without_nulls(body))
    if twin is body:
        return one
    other = _decode_secret(without_nulls(twin))
    return {key: mask_varying(value, other.get(key)) for key, value in one.items()}


def _decode_secret(body: Json) -> Json:
    """Decode a Secret's data, so that a file in it is masked only where it varies."""
    if not is_secret(body) or not isinstance(body.get("data"), dict):
        return body
    data = {
        key: _NOT_BASE64 + as_text(value) if (plain := decoded(value)) is None else plain
        for key, value in body["data"].items()
    }
    return {**body, "data": data}


def _hide_secret_data(body: Json, paths: Sequence[FieldPath]) -> Json:
    hidden = deepcopy(body) if paths else body
    for *parents, field in paths:
        if (entries := dig(hidden, *parents, field)) is not None:
            dig(hidden, *parents)[field] = (
                {key: _hidden(key, value) for key, value in entries.items()}
                if isinstance(entries, dict)
                else _hidden(str(field), entries)
            )
    return hidden


def _hidden(key: str, value: Any) -> Any:
    return value if value in ("", VARIES) else fingerprint(key, as_text(value))


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    if isinstance(value, int) and (text := change(str(value))) != str(value):
        return text
    return change(value) if isinstance(value, str) else value


def _with_mask(body: Json, mask: Mask, mark: str) -> Any:
    kind, name = dig_text(body, "kind"), dig_text(body, "metadata", "name")
    if not (matches(mask.object or "*", f"{kind}/{name}") or kind == mask.object):
        return body
    return _masked_at(body, [bracketed or plain for bracketed, plain in _STEP.findall(mask.path)], "", mark)


def _masked_at(value: Any, steps: list[str], field: str, mark: str) -> Any:
    if not steps:
        return mark
    step, rest = steps[0], steps[1:]
    if isinstance(value, dict):
        return {
            key: _masked_at(item, rest, key, mark) if matches(step, key) else item
            for key, item in value.items()
        }
    if isinstance(value, list):
        names = [[str(index) for index in range(len(value))], *(each[0] for each in item_names(field, value))]
        return [
            _masked_at(item, rest, "", mark) if any(matches(step, each[index]) for each in names) else item
            for index, item in enumerate(value)
        ]
    return value
