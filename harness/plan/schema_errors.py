"""Turns a JSON Schema violation in a file that people write into one plain message."""

from collections.abc import Callable, Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from harness.model import FieldPath, HarnessError, Json, format_path
from harness.model.spelling import did_you_mean

_TYPE_NAMES = {
    "array": "a list, such as [a, b]",
    "object": "a map",
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
}


def first_problem(data: Any, schema: Json, file: str, line_of: Callable[..., int]) -> HarnessError | None:
    errors = [best_match([error]) for error in Draft202012Validator(schema).iter_errors(data)]
    # A misspelt key also leaves a required one missing; the spelling is the cause.
    problems = [
        (error.validator != "additionalProperties", line_of(*path), cause)
        for error in errors
        for path, cause in _explain(error)
    ]
    if not problems:
        return None
    _, line, cause = min(problems)
    return HarnessError(cause, file, line)


def _explain(error: ValidationError) -> Iterator[tuple[FieldPath, str]]:
    path = tuple(error.absolute_path)
    subject = format_path(path) or "the file"
    schema: Any = error.schema
    wanted: Any = error.validator_value
    found: Any = error.instance
    match error.validator:
        case "additionalProperties":
            known = list(schema.get("properties", ()))
            for key in (key for key in found if key not in known):
                advice = did_you_mean(key, known) or f"; the keys here are {', '.join(known)}"
                yield (*path, key), f"unknown key {key!r}{advice}"
        case "required":
            yield path, f"{subject} needs {next(key for key in wanted if key not in found)!r}"
        case "type":
            names = [wanted] if isinstance(wanted, str) else [name for name in wanted if name != "null"]
            yield path, f"{subject} must be {' or '.join(_TYPE_NAMES[name] for name in names)}"
        case "enum":
            yield path, f"{subject} must be one of {', '.join(map(str, wanted))}, not {found!r}"
        case "minLength" | "minItems" | "minProperties" if wanted == 1:
            yield path, f"{subject} must not be empty"
        case "pattern" if "title" in schema:
            yield path, f"{subject}: {found!r} is not {schema['title']}"
        case _:
            yield path, f"{subject}: {error.message}"
