"""The values that a case passes to Helm."""

import json
from pathlib import Path
from typing import NamedTuple

from harness.chart.set_values import apply_set_argument
from harness.gocompat import yaml
from harness.kube.manifests import split_documents
from harness.model import Case, HarnessError, Json
from harness.model.paths import merged
from harness.system.files import label, read_text


class BadValues(HarnessError):
    """A values file that Helm could not read: a finding, since the other cases can go on."""


class CaseValues(NamedTuple):
    texts: dict[str, str]
    """Of each file, by label."""
    documents: tuple[str, ...]
    """What Helm gets, in order."""
    merged: Json


def case_values(case: Case) -> CaseValues:
    try:
        files = [(label(path), read_text(path).removesuffix("\n") + "\n") for path in case.values_files]
        values: Json = {}
        for file, text in files:
            values = merged(values, _parse(file, text))
    except HarnessError as error:
        raise BadValues(error.cause, error.file, error.line) from None
    values = merged(values, case.overrides)
    for argument in case.set_arguments:
        apply_set_argument(values, argument)
    # Escaped surrogate pairs are valid JSON, but Helm reads this as YAML.
    overrides = [json.dumps(case.overrides, ensure_ascii=False)] if case.overrides else []
    return CaseValues(dict(files), (*(text for _, text in files), *overrides), values)


def values_arguments(case: Case, values: CaseValues, folder: Path) -> list[str]:
    """Helm gets copies in its working folder: it splits a file's name at commas, and reads only UTF-8."""
    arguments = []
    for index, text in enumerate(values.documents):
        (folder / f"values-{index}.yaml").write_bytes(text.encode(errors="replace"))
        arguments.append(f"--values=values-{index}.yaml")
    return [*arguments, *(f"--set={argument}" for argument in case.set_arguments)]


def _parse(file: str, text: str) -> Json:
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
