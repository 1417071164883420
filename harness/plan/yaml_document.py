"""Reads a YAML file that people write, against a JSON Schema, keeping the line of everything in it."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from harness.gocompat import yaml as go_yaml
from harness.gocompat.scalars import resolve
from harness.kube.manifests import split_documents
from harness.model import FieldPath, HarnessError, Json, format_path
from harness.system.files import label, read_text
from harness.system.folders import bundled

_NO_BREAK_SPACE = re.compile(r"^[ -]*\xa0|:\xa0", re.MULTILINE)
_QUOTING_HINT = " (a value that starts with * must be quoted)"


@dataclass(frozen=True)
class YamlDocument:
    data: Any
    file: str
    lines: dict[FieldPath, int]

    def line(self, *path: str | int) -> int:
        """Return the line of a key or item, or of its nearest parent."""
        return next((self.lines[path[:n]] for n in range(len(path), -1, -1) if path[:n] in self.lines), 1)

    def error(self, cause: str, *path: str | int) -> HarnessError:
        return HarnessError(cause, self.file, self.line(*path))


@cache
def published_schema(name: str) -> Json:
    schema: Json = json.loads((bundled("schemas") / name).read_bytes())
    return schema


def read_document(path: Path, schema: Json, *, validate: bool = True) -> YamlDocument:
    return parse_document(read_text(path), label(path), schema, validate=validate)


def parse_document(text: str, file: str, schema: Json, *, validate: bool = True) -> YamlDocument:
    """Parse and validate a text. Where the schema wants a string, `1.30` and `on` stay strings.

    Several documents are read as one: their lists are joined, and their maps must not share a key.
    """
    reader = _Reader(file, schema)
    try:
        document = YamlDocument(reader.value(_root_node(text, file), schema, ()), file, reader.lines)
        if validate:
            from harness.plan.schema_errors import first_problem

            if problem := first_problem(document.data, schema, file, document.line):
                raise problem
    except HarnessError as error:
        # Text that is pasted from a web page brings these, and no editor shows them.
        if pasted := _NO_BREAK_SPACE.search(text):
            line = text.count("\n", 0, pasted.start()) + 1
            cause = f"{error.cause} (line {line} has a no-break space, which YAML reads as a letter)"
            raise HarnessError(cause, error.file, error.line) from None
        raise
    return document


def _root_node(text: str, file: str) -> yaml.Node:
    roots: list[Any] = []
    aliased = go_yaml.Expansion()
    for line, part in split_documents(text):
        padded = "\n" * (line - 1) + part
        try:
            # Reading it first applies the limits on depth and aliases, which composing would not.
            document = go_yaml.read(padded)
            aliased = aliased.plus(document.aliased, line)
            if document.value is not None:
                roots.append(yaml.compose(padded, go_yaml.Loader))
        except go_yaml.YamlError as error:
            hint = _QUOTING_HINT if "alphabetic" in error.cause else ""
            raise HarnessError(f"not valid YAML: {error.cause}{hint}", file, error.line) from None
        except yaml.MarkedYAMLError as error:
            at = error.problem_mark.line + 1 if error.problem_mark else line
            raise HarnessError(f"not valid YAML: {error.problem}", file, at) from None
    if not roots:
        return yaml.ScalarNode("", "", yaml.Mark(file, 0, 0, 0, None, 0))
    first: yaml.Node = roots[0]
    for root in roots[1:]:
        if type(root) is not type(first) or isinstance(root, yaml.ScalarNode):
            raise HarnessError(
                "this document has another shape than the first", file, root.start_mark.line + 1
            )
        first.value += root.value
    return first


class _Reader:
    def __init__(self, file: str, root: Json) -> None:
        self.file = file
        self.root = root
        self.lines: dict[FieldPath, int] = {}

    def value(self, node: yaml.Node, schema: Any, path: FieldPath) -> Any:
        self.lines.setdefault(path, node.start_mark.line + 1)
        choices = self.choices(schema)
        if isinstance(node, yaml.SequenceNode):
            items: Any = next((choice["items"] for choice in choices if "items" in choice), {})
            return [self.value(item, items, (*path, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, choices, path)
        if getattr(node, "style", None):
            return node.value
        types = {name for choice in choices for name in _types(choice)}
        value = resolve(node.value)
        if value is None:
            return {} if "object" in types else [] if "array" in types and "string" not in types else None
        only_text = "string" in types and not types & {"boolean", "integer", "number"}
        # Editors read `1.30` as a number, so the schema admits one there and marks it `x-as-typed`.
        return node.value if only_text or any(choice.get("x-as-typed") for choice in choices) else value

    def mapping(self, node: yaml.Node, choices: list[Json], path: FieldPath) -> Json:
        own: Json = {}
        inherited: Json = {}
        for key_node, value_node in node.value:
            key, line = key_node.value, key_node.start_mark.line + 1
            if key == "<<" and not key_node.style:
                sources = value_node.value if isinstance(value_node, yaml.SequenceNode) else [value_node]
                for source in sources:
                    inherited = self.mapping(source, choices, path) | inherited
                continue
            if key in own:
                cause = f"{format_path((*path, key))} is already set on line {self.lines[*path, key]}"
                raise HarnessError(cause, self.file, line)
            self.lines[*path, key] = line
            own[key] = self.value(value_node, _member(choices, key), (*path, key))
        return inherited | own

    def choices(self, schema: Any) -> list[Json]:
        """Return the schema, and every schema that it refers to or combines."""
        if not isinstance(schema, dict):
            return []
        parts = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
        if "$ref" in schema:
            parts.append(self.root["$defs"][schema["$ref"].rpartition("/")[2]])
        return [schema, *(choice for part in parts for choice in self.choices(part))]


def _types(schema: Json) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def _member(choices: list[Json], key: str) -> Any:
    named = (choice["properties"][key] for choice in choices if key in choice.get("properties", ()))
    others = (choice["additionalProperties"] for choice in choices if "additionalProperties" in choice)
    return next(named, None) or next(others, {})
