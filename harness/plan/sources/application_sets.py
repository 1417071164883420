"""Expands an Argo CD ApplicationSet with list, git and matrix generators into its Applications."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from harness.gocompat import yaml
from harness.model import HarnessError, Json
from harness.model.paths import dig, dig_list, dig_map, dig_text, merged
from harness.plan.sources.objects import RepositoryFiles
from harness.plan.sources.release import Unresolved
from harness.system.files import label, read_text

_MAX_APPLICATIONS = 5000
_ACTION = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}", re.DOTALL)
_FIELD = re.compile(r"(?:index )?\.?([\w.-]+)(?:\[(\d+)\]| (\d+))?")


class _Parameters(NamedTuple):
    values: Json
    files: tuple[Path, ...] = ()
    """The parameters were read from these files."""


def expand(files: RepositoryFiles, body: Json) -> tuple[list[tuple[Json, tuple[Path, ...]]], list[str]]:
    """Return each Application with the files that made it, and the reasons why others can't be made."""
    spec, applications, reasons = dig_map(body, "spec"), [], []
    if spec.get("templatePatch"):
        return [], ["its templatePatch is not supported"]
    for generator in dig_list(spec, "generators"):
        own_template = dig_map(generator, next(iter(dig_map(generator)), ""), "template")
        template = merged(dig_map(spec, "template"), own_template)
        try:
            generated = list(islice(_generate(files, dig_map(generator), {}), _MAX_APPLICATIONS + 1))
            if len(generated) > _MAX_APPLICATIONS:
                raise Unresolved(f"it makes more than the limit of {_MAX_APPLICATIONS} Applications")
            applications += [(_fill(template, each.values), each.files) for each in generated]
        except Unresolved as reason:
            reasons.append(str(reason))
    return applications, reasons


def _generate(files: RepositoryFiles, generator: Json, outer: Json) -> Iterator[_Parameters]:
    """Yield a generator's sets of parameters. The second one of a matrix may use those of the first."""
    kind = next((key for key in generator if key != "selector"), "empty")
    if generator.get("selector") or dig(generator, kind, "elementsYaml"):
        raise Unresolved(f"the selector or elementsYaml of its {kind} generator is not supported")
    if kind == "list":
        elements = dig_list(generator, "list", "elements")
        yield from (_Parameters(dig_map(_fill(each, outer) if outer else each)) for each in elements)
    elif kind == "git":
        for each in _from_git(files, dig_map(generator, "git"), outer):
            extra = _fill(dig_map(generator, "git", "values"), each.values)
            yield each._replace(values=each.values | {"values": extra} if extra else each.values)
    elif kind == "matrix" and len(pair := dig_list(generator, "matrix", "generators")) == 2:
        for first in _generate(files, dig_map(pair[0]), outer):
            for second in _generate(files, dig_map(pair[1]), first.values):
                yield _Parameters(merged(second.values, first.values), first.files + second.files)
    else:
        cause = "is not supported" if kind in ("merge", "matrix") else "needs a cluster or a service"
        raise Unresolved(f"its {kind} generator {cause}")


def _from_git(files: RepositoryFiles, git: Json, outer: Json) -> Iterator[_Parameters]:
    entries = _fill(dig_list(git, "directories") or dig_list(git, "files"), outer)
    included, excluded = (
        {
            path
            for entry in entries
            if bool(dig(entry, "exclude")) == excludes
            for path in _glob(files, dig_text(entry, "path"))
        }
        for excludes in (False, True)
    )
    if not included:
        raise Unresolved("its git generator finds nothing in this repository")
    prefix = dig_text(git, "pathParamPrefix")
    for path in sorted(included - excluded):
        if path.is_dir() != bool(git.get("directories")):
            continue
        about = {
            "path": _path_parameters(PurePosixPath(path.relative_to(files.root)), is_folder=path.is_dir())
        }
        for content in [{}] if path.is_dir() else _contents(path):
            yield _Parameters(
                dig_map(content) | ({prefix: about} if prefix else about), () if path.is_dir() else (path,)
            )


def _glob(files: RepositoryFiles, pattern: str) -> list[Path]:
    try:
        found = [
            path.relative_to(files.root) for path in files.root.glob(pattern.strip("/").removeprefix("./"))
        ]
    except (ValueError, IndexError, OSError, RecursionError):
        raise Unresolved(f"its git generator's path {pattern!r} is not supported") from None
    visible = (path.as_posix() for path in found if not any(step.startswith(".") for step in path.parts))
    return [*filter(None, (files.inside(files.root, name) for name in visible))]


def _contents(file: Path) -> list[Any]:
    try:
        content = yaml.load(read_text(file))
    except (yaml.YamlError, HarnessError):
        raise Unresolved(f"{label(file)}, which its git generator reads, is not valid YAML") from None
    return content if isinstance(content, list) else [content]


def _path_parameters(path: PurePosixPath, *, is_folder: bool) -> Json:
    folder = path if is_folder else path.parent
    names = {"basename": folder.name} | ({} if is_folder else {"filename": path.name})
    normalized = {
        f"{key}Normalized": re.sub(r"[^a-z0-9.-]", "-", name.lower()).strip("-.")
        for key, name in names.items()
    }
    return {"path": str(folder), "segments": list(folder.parts), **names, **normalized}


def _fill(template: Any, parameters: Json) -> Any:
    """Replace each `{{ name }}` or `{{ .name }}`. Raises Unresolved for anything else."""
    if isinstance(template, dict):
        return {_fill(key, parameters): _fill(value, parameters) for key, value in template.items()}
    if isinstance(template, list):
        return [_fill(value, parameters) for value in template]
    if not isinstance(template, str):
        return template
    return _ACTION.sub(lambda action: _parameter(action[1], parameters), template)


def _parameter(expression: str, parameters: Json) -> str:
    value = None
    if field := _FIELD.fullmatch(expression):
        value = parameters.get(field[1], dig(parameters, *field[1].split(".")))
        # Without goTemplate, `path` is both the folder and a list of its steps.
        if index := field[2] or field[3]:
            value = dig(dig(value, "segments") or value, int(index))
        value = value.get("path") if isinstance(value, dict) else value
    if value is None or isinstance(value, dict | list):
        raise Unresolved(f"{{{{ {expression} }}}} in its template is not a plain parameter that is known")
    return str(value).lower() if isinstance(value, bool) else str(value)
