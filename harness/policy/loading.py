"""Reads packs of policies: the bundled ones and the user's. A pack is a file, and is named after it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import dedent

import yaml

from harness.model import HarnessError, Json, Severity
from harness.model.paths import dig
from harness.model.spelling import did_you_mean
from harness.plan.yaml_document import YamlDocument, parse_document, published_schema
from harness.policy.policy import CelRequirement, Policy
from harness.rules.rule import Check, Rule
from harness.system.files import label, read_text
from harness.system.folders import bundled

SCHEMA = "policy.schema.json"
FAMILIES = frozenset(
    (
        "api",
        "assert",
        "config",
        "flag",
        "lint",
        "rbac",
        "ref",
        "render",
        "schema",
        "snapshot",
        "upgrade",
        "yaml",
    )
)
_SUFFIXES = (".yaml", ".yml", ".json")
_FIRST_FAILING = re.compile(r"^fail:\n(  - .*\n(?:    .*\n)*)", re.MULTILINE)


def load_policies(folders: Sequence[Path], packs: Sequence[str]) -> tuple[Check, ...]:
    """Return the checks of the default packs, the opt-in `packs`, and the user's folders or files."""
    return tuple(policy.check for policy in read_policies(folders, packs))


def read_policies(folders: Sequence[Path], packs: Sequence[str], *, quick: bool = True) -> list[Policy]:
    """Return the policies. With `quick`, the bundled packs are not validated and their examples stay text."""
    default = [path.stem for path in sorted(bundled("policies").glob("*.yaml"))]
    wanted = [*default, *packs]
    own: dict[str, Policy] = {}
    for path in dict.fromkeys(file.resolve() for folder in folders for file in _files(folder)):
        source = _read(path, trusted=False)
        wanted += _includes(source)
        for policy in _policies(path.stem, source, trusted=False):
            if first := own.get(policy.rule.id):
                place = f"{first.source.file}:{first.source.line(first.index)}"
                raise source.error(f"{policy.rule.id} is already defined at {place}", policy.index, "id")
            own[policy.rule.id] = policy
    shipped = {policy.rule.id: policy for policy in _bundled(wanted, quick)}
    return list((shipped | own).values())


def bundled_packs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("policies").rglob("*.yaml"))}


def _bundled(names: list[str], trusted: bool) -> Iterator[Policy]:
    unread = bundled_packs()
    known = set(unread)
    while names:
        if (name := names.pop(0)) not in known:
            raise HarnessError(_unknown_pack(name))
        if path := unread.pop(name, None):
            source = _read(path, trusted)
            names += _includes(source)
            yield from _policies(name, source, trusted)


def check_pack_names(config: YamlDocument) -> None:
    for index, name in enumerate(config.data.get("packs", ())):
        if name not in bundled_packs():
            raise config.error(_unknown_pack(name), "packs", index)


def _unknown_pack(name: str) -> str:
    known = bundled_packs()
    return f"unknown pack {name!r}{did_you_mean(name, known) or '; the packs are ' + ', '.join(known)}"


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = (file.relative_to(path) for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES)
    files = sorted(path / file for file in inside if not any(part.startswith(".") for part in file.parts))
    if not files:
        raise HarnessError("holds no policy file (.yaml, .yml or .json)", label(path))
    return files


def _read(path: Path, trusted: bool) -> YamlDocument:
    text = read_text(path)
    if trusted:
        # Examples are most of a pack, and one block of text is read far quicker than their structure.
        text = text.replace("\n  examples:\n", "\n  examples: |\n")
    return parse_document(text, label(path), published_schema(SCHEMA), validate=not trusted)


def _includes(source: YamlDocument) -> Iterator[str]:
    for index, entry in enumerate(source.data):
        if "include" in entry:
            if entry["include"] not in bundled_packs():
                raise source.error(_unknown_pack(entry["include"]), index)
            yield entry["include"]


def _policies(pack: str, source: YamlDocument, trusted: bool) -> Iterator[Policy]:
    if pack in FAMILIES or not re.fullmatch(r"[\w.-]+", pack):
        why = "a family of built-in rules" if pack in FAMILIES else "not letters, digits and dashes"
        raise HarnessError(f"a pack is named after its file, and {pack!r} is {why}: rename it", source.file)
    for index, entry in enumerate(source.data):
        if "include" in entry:
            continue
        requirement = CelRequirement(entry)
        for path, cause in () if trusted else requirement.problems():
            raise source.error(cause, index, *path)
        rule = Rule(
            f"{pack}/{entry['id']}",
            Severity(entry.get("severity", "error")),
            entry.get("summary", entry["message"]),
            entry.get("hint", f"make this true: {entry['require'].strip()}"),
            _example(entry),
        )
        yield Policy(rule, requirement, source, index)


def _example(entry: Json) -> str:
    if isinstance(text := entry.get("examples"), str):
        first = _FIRST_FAILING.search(text)
        return dedent(first[1].replace("-", " ", 1)).rstrip() if first else ""
    failing = dig(entry, "examples", "fail", 0)
    return yaml.safe_dump(failing, sort_keys=False, default_flow_style=None).rstrip() if failing else ""
