"""The text of a finding's line, unless it might give a Secret away."""

import re

from harness.model import Finding, Release

_MAX_LENGTH = 300
_WRITES_A_SECRET = re.compile(r"""\bkind["']?:\s*["']?Secret\b""")
_KEY = r"""\s*(?:- )?["']?[\w./-]+["']?:"""
_HOLDS_NO_VALUE = re.compile(rf"{_KEY}\s*(?:true|false|null|\"\"|\{{\}}|\[\]|[|>][-+]?)?\s*")
_ONLY_REFERS = re.compile(rf"""(?:{_KEY})?\s*["']?\{{\{{[^"`{{}}]*\}}\}}["']?\s*""")
_OPEN_FIELDS = ("apiVersion", "kind", "metadata", "type", "immutable")


def source_line(finding: Finding, template: str | None, release: Release) -> str | None:
    """`template` is the file whose output the finding is about; its line may lie in another."""
    found = _text_of(finding.file, release) if finding.file and finding.line else None
    if found is None or not finding.line:
        return None
    text, is_values = found
    lines = text.split("\n", finding.line)
    line = lines[finding.line - 1].rstrip() if finding.line <= len(lines) else ""
    if is_values:
        # Any value may feed a Secret in some case, and a mistyped key's value was meant to.
        key = re.match(rf"{_KEY}(?= )", line)
        if key and not _HOLDS_NO_VALUE.fullmatch(line):
            line = f"{key[0]} …"
        shown = bool(key or _HOLDS_NO_VALUE.fullmatch(line))
    else:
        shown = not _about_secret_data(finding, template, release) or bool(
            _HOLDS_NO_VALUE.fullmatch(line) or _ONLY_REFERS.fullmatch(line)
        )
    if not shown or not line:
        return None
    return line if len(line) <= _MAX_LENGTH else line[:_MAX_LENGTH] + "…"


def _text_of(file: str, release: Release) -> tuple[str, bool] | None:
    """A file's text, and whether it holds values."""
    if file in release.values_texts:
        return release.values_texts[file], True
    for chart in release.source.family() if release.source else ():
        name = file.removeprefix(chart.label_of(""))
        if name in chart.files and chart.label_of(name) == file:
            is_values = name.startswith(("values", "ci/")) and name != "values.schema.json"
            return chart.text(name), is_values
    return None


def _about_secret_data(finding: Finding, template: str | None, release: Release) -> bool:
    if finding.object is None:
        found = _text_of(template, release) if template else None
        return bool(found and _WRITES_A_SECRET.search(found[0]))
    return finding.object.kind == "Secret" and not (finding.path and finding.path[0] in _OPEN_FIELDS)
