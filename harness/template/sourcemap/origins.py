"""From the pieces of a field's text to the key, file and line of the value that filled it."""

from collections.abc import Iterable
from contextlib import suppress
from os.path import commonprefix
from typing import Any

from harness.gocompat.yaml import YamlError, lines_by_path, load
from harness.kube.manifests import split_documents
from harness.model import FieldPath, Release, ValueOrigin, format_path
from harness.model.paths import dig
from harness.system.memo import SizedMemo
from harness.template.sourcemap.values import Origin

_lines: SizedMemo[str, dict[FieldPath, int]] = SizedMemo(2 * 2**20)


def field_lines(text: str) -> dict[FieldPath, int]:
    return _lines.get(text, len(text), lines_by_path, text)


def common_origin(origins: Iterable[Origin]) -> Origin | None:
    """The key that holds them all, in the file of the highest rank: the user's, then the top chart's."""
    ranked = sorted(origins, key=lambda origin: (origin.chart is not None, len(origin.scope)))
    if not ranked:
        return None
    shared = tuple(commonprefix([(*origin.scope, *origin.path) for origin in ranked]))  # noqa: RUF071
    if len(shared) <= len(ranked[-1].scope):
        return None
    return ranked[0]._replace(path=shared[len(ranked[0].scope) :])


def without_only_child(origin: Origin, value: Any) -> Origin:
    """All the text of `{a: {b: 1}}` comes from its key `a`, but the value itself is what holds `a`."""
    steps: FieldPath = ()
    while isinstance(value, dict | list) and len(value) == 1:
        step = next(iter(value)) if isinstance(value, dict) else 0
        steps, value = (*steps, step), value[step]
        if origin.path[1:][-len(steps) :] == steps:
            return origin._replace(path=origin.path[: -len(steps)])
    return origin


def value_origin(origin: Origin, release: Release) -> ValueOrigin:
    key = format_path(origin.path)
    if origin.chart:
        lines = field_lines(origin.chart.text("values.yaml"))
        return ValueOrigin(key, origin.chart.label_of("values.yaml"), lines.get(origin.path))
    if not any(
        all(a == b for a, b in zip(assigned, origin.path, strict=False)) for assigned in release.assigned_keys
    ):
        for file, text in reversed(list(release.values_texts.items())):
            for start, document in reversed(list(split_documents(text))):
                line = field_lines(document).get(origin.path)
                with suppress(YamlError):
                    # A key that an alias brings in has no line of its own.
                    if line or (("*" in document) and _holds(load(document), origin.path)):
                        return ValueOrigin(key, file, line and start + line - 1)
    return ValueOrigin(key, None, None)


def _holds(values: Any, path: FieldPath) -> bool:
    parent = dig(values, *path[:-1])
    return path[-1] in parent if isinstance(parent, dict) else dig(values, *path) is not None
