"""Reads a case's values, and turns them into Helm's flags.

Helm gets copies of the files: it splits a file's name at commas, fetches names that look like URLs, and
reads only UTF-8.
"""

import json
from itertools import takewhile
from pathlib import Path
from typing import Any

from harness.chart.set_values import assign, parse_argument
from harness.gocompat import yaml
from harness.kube.manifests import split_documents
from harness.model import FieldPath, HarnessError, Json
from harness.model.paths import dig, leaves, merged
from harness.model.values import SET_FLAGS, InlineValues, LoadedValues, Override, SetArgument, Values
from harness.system.files import label, read_bytes, read_text


def load_values(values: Values) -> LoadedValues:
    """Read the files and apply everything in Helm's order. Raises HarnessError for a bad file."""
    loader = _Loader()
    for file in values.files:
        if isinstance(file, Path):
            loader.add_file(label(file), read_text(file).removesuffix("\n") + "\n")
        else:
            loader.add_inline(file)
    for override in values.overrides:
        loader.add_override(override)
    for argument in sorted(values.arguments, key=lambda argument: SET_FLAGS.index(argument.flag)):
        loader.add_argument(argument)
    loader.flags += ["--skip-schema-validation"] * values.skips_schema
    return LoadedValues(
        loader.merged, loader.texts, tuple(loader.assigned), tuple(loader.flags), loader.files
    )


def input_files(values: Values) -> list[Path]:
    """Return every file that the values are read from, those of --set-file included."""
    arguments = (argument for argument in values.arguments if argument.flag == "--set-file")
    names = [assignment.value for argument in arguments for assignment in parse_argument(argument)]
    return [*values.paths, *(Path(name) for _, name in leaves(names) if name)]


class _Loader:
    def __init__(self) -> None:
        self.merged: Json = {}
        self.texts: dict[str, str] = {}
        self.assigned: list[FieldPath] = []
        self.flags: list[str] = []
        self.files: dict[str, bytes] = {}

    def add_file(self, file: str, text: str) -> None:
        self.texts[file] = text
        self.merged = merged(self.merged, parse_values(file, text))
        self._pass_document(text)

    def add_inline(self, inline: InlineValues) -> None:
        if inline.text and inline.data:
            self.texts[inline.file] = inline.text
        self.merged = merged(self.merged, inline.data)
        self._pass_document(json.dumps(inline.data, ensure_ascii=False))

    def add_override(self, override: Override) -> None:
        path, value = override.path, override.value
        self.merged = assign(self.merged, path, value, merge=True)
        self.assigned += [leaf for leaf, _ in leaves(value, path) if leaf]
        # A values file can't change one item, so Helm gets the whole list.
        keys = tuple(takewhile(lambda step: isinstance(step, str), path))
        document = assign({}, keys, value if keys == path else dig(self.merged, *keys))
        # Escaped surrogate pairs are valid JSON, but Helm reads this as YAML.
        self._pass_document(json.dumps(document, ensure_ascii=False))

    def add_argument(self, argument: SetArgument) -> None:
        for key, path, value in parse_argument(argument):
            if not path:
                self._add_json_object(value)
                return
            if argument.flag == "--set-file":
                value = self._pass_file_contents(key, value)
            self.merged = assign(self.merged, path, value)
            self.assigned.append(path)
        if argument.flag != "--set-file":
            self.flags.append("=".join(argument))

    def _add_json_object(self, whole: Json) -> None:
        """Apply `--set-json '{...}'`, a form that only Helm 4 knows."""
        follows_keys = any(flag.startswith("--set-json") for flag in self.flags)
        self.add_override(Override((), whole))
        # Helm applies files first, so the keys that came before would win.
        for key in whole if follows_keys else ():
            escaped = "".join(f"\\{letter}" for letter in key)
            self.flags.append(f"--set-json={escaped}={json.dumps(self.merged[key])}")

    def _pass_document(self, text: str) -> None:
        self.flags.append(f"--values={self._copy(text.encode(errors='replace'))}")

    def _pass_file_contents(self, key: str, names: str | list[str]) -> Any:
        is_list = isinstance(names, list)
        contents = [read_bytes(Path(name)) for name in ([names] if isinstance(names, str) else names)]
        copies = ",".join(map(self._copy, contents))
        self.flags.append(f"--set-file={key}={{{copies}}}" if is_list else f"--set-file={key}={copies}")
        texts = [content.decode(errors="replace") for content in contents]
        return texts if is_list else texts[0]

    def _copy(self, content: bytes) -> str:
        name = f"values-{len(self.files)}.yaml"
        self.files[name] = content
        return name


def parse_values(file: str, text: str) -> Json:
    """Return the merged documents of a values file. Raises HarnessError."""
    values: Json = {}
    aliased = yaml.Expansion()
    for line, part in split_documents(text):
        try:
            document, _, expansion = yaml.read(part)
            aliased = aliased.plus(expansion)
        except yaml.YamlError as error:
            raise HarnessError(f"not valid YAML: {error.cause}", file, line + error.line - 1) from None
        if not isinstance(document, dict | None):
            raise HarnessError("values must be a map of keys to values", file, line)
        values = merged(values, document or {})
    return values
