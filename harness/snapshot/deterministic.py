"""Makes copies of a chart that render the same way at any chart version, at any time and on any checkout.

Two honest renders can't tell what varies: the date is the same in both, and short random values agree by
chance. So each such function is swapped for one of two stand-ins that are sure to differ.
"""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from harness.chart.dependencies import declared_dependencies
from harness.chart.tree import without_null_keys
from harness.gocompat.yaml import YamlError, load
from harness.model import ChartSource, Json
from harness.model.paths import dig_list, dig_map, dig_text, leaves
from harness.snapshot.serializer import to_yaml
from harness.template.syntax.pipelines import QUOTED
from harness.template.syntax.tree import Comment, Tag, TemplateSyntaxError, parse, walk

PINNED_VERSION = "0.0.0-pinned"

_HELPERS_FILE = "templates/_helm-harness-steady.tpl"
_HELPERS = """
{{- define "helm-harness.letters" }}{{ repeat . "LETTER" }}{{ end }}
{{- define "helm-harness.digits" }}{{ repeat . "DIGIT" }}{{ end }}
{{- define "helm-harness.values" }}{{ $all := list }}{{ range . }}{{ $all = append $all . }}{{ end }}
{{- toJson $all }}{{ end }}
"""
_LETTERS = 'include "helm-harness.letters"'
_TIME = '(toDate "2006-01-02T15:04:05Z07:00" "{}")'
# For each function: what replaces its name, and what follows its arguments.
_COMMON = {
    **dict.fromkeys(("randAlpha", "randAlphaNum", "randAscii"), (_LETTERS, "")),
    "randNumeric": ('include "helm-harness.digits"', ""),
    "randBytes": (_LETTERS, " | b64enc"),
    "shuffle": ("toString", ""),
    # These two follow the order of a Go map, which is random.
    "keys": ("keys", " | sortAlpha"),
    "values": ('include "helm-harness.values"', " | fromJsonArray"),
}
_STAND_INS = (
    {
        **_COMMON,
        "randInt": ("min", " | int"),
        "uuidv4": ('(print "aaaaaaaa-aaaa-4aaa-aaaa-aaaaaaaaaaaa")', ""),
        "now": (_TIME.format("2031-02-03T04:05:06.111111111Z"), ""),
    },
    {
        **_COMMON,
        "randInt": ("max", " | add -1 | int"),
        "uuidv4": ('(print "bbbbbbbb-bbbb-4bbb-bbbb-bbbbbbbbbbbb")', ""),
        "now": (_TIME.format("2042-11-22T17:44:55.222222222Z"), ""),
    },
)
_CERTIFICATE_HELPER = """
{{- define "helm-harness.certificate" }}{{ $sum := toJson . | sha256sum }}
{{- $text := printf "-----BEGIN CERTIFICATE-----\\n%s\\n-----END CERTIFICATE-----\\n" $sum }}
{{- dict "Cert" $text "Key" $text | toJson }}{{ end }}
"""
# Each result still depends on the arguments, so that a value that only feeds a certificate shows.
_CERTIFICATES = {
    f"gen{kind}{form}": ("list", ' | include "helm-harness.certificate" | fromJson')
    for kind in ("CA", "SelfSignedCert", "SignedCert")
    for form in ("", "WithKey")
}
_REPEATABLE = {
    **_STAND_INS[0],
    "randInt": ("add", " | int"),
    **dict.fromkeys(("htpasswd", "bcrypt", "encryptAES", "genPrivateKey"), ("list", " | toJson | sha256sum")),
    **_CERTIFICATES,
}
_NAMES_A_STAND_IN = re.compile(rf"(?<![\w.$])(?:{'|'.join(_REPEATABLE)})\b")
_TOKEN = re.compile(rf"{QUOTED}|\s-\}}\}}|\}}\}}|[()|]|[$.]?\w+")
_VARYING = re.compile(
    rb"rand(?:Alpha|Ascii|Numeric|Bytes|Int)|uuidv4|htpasswd|bcrypt|encryptAES"
    rb"|gen(?:CA|PrivateKey|SelfSigned|Signed)|\{\{[^}]{0,400}?\b(?:now|ago)\b"
)


def may_vary(source: ChartSource) -> bool:
    """Tell whether a template, or a text that `tpl` may run, names a random or time function."""
    files = (data for chart in source.family() for data in chart.files.values() if b"{{" in data)
    return any(map(mentions_varying_function, files))


def mentions_varying_function(data: bytes) -> bool:
    return _VARYING.search(data) is not None


def make_deterministic(source: ChartSource, take: int, stand_ins: bool) -> ChartSource:
    """Return the chart with pinned versions, Unix line ends and, if asked, stand-in set 0 or 1."""
    copy = _deterministic_copy(source, take if stand_ins else None, pin=True)
    return _with_helpers(copy, take)


def make_repeatable(source: ChartSource) -> ChartSource:
    """Return a copy that renders the same text every time, or the chart itself if it does so already."""
    return _replacing(source, _REPEATABLE)


def without_certificates(source: ChartSource) -> ChartSource:
    """Return a copy that fakes its certificates, each of whose keys takes Helm longer than a whole render."""
    return _replacing(source, _CERTIFICATES)


def _replacing(source: ChartSource, stand_ins: dict[str, tuple[str, str]]) -> ChartSource:
    def rewritten(chart: ChartSource) -> ChartSource:
        files = {name: _with_stand_ins(chart.files[name], stand_ins) for name in chart.templates}
        return replace(
            chart, files={**chart.files, **files}, subcharts=tuple(map(rewritten, chart.subcharts))
        )

    copy = rewritten(source)
    if all(one.files == other.files for one, other in zip(copy.family(), source.family(), strict=True)):
        return source
    return _with_helpers(copy, 0)


def _with_helpers(source: ChartSource, take: int) -> ChartSource:
    helpers = _HELPERS.replace("LETTER", "ab"[take]).replace("DIGIT", "12"[take]) + _CERTIFICATE_HELPER
    return replace(source, files={**source.files, _HELPERS_FILE: helpers.encode()})


def with_portable_defaults(source: ChartSource) -> ChartSource:
    """Return the chart with defaults that Helm 3 reads as Helm 4 does. Only a snapshot needs that."""
    files = dict(source.files)
    if "values.yaml" in files and b"\0" not in files["values.yaml"]:
        # Helm 4 reads values as if they ended in a newline, which changes a final block.
        files["values.yaml"] = _unix_lines(files["values.yaml"]).removesuffix(b"\n") + b"\n"
        if (values := _without_null_defaults(files["values.yaml"], source)) is not None:
            files["values.yaml"] = to_yaml(values).encode()
    return replace(source, files=files, subcharts=tuple(map(with_portable_defaults, source.subcharts)))


def _without_null_defaults(data: bytes, source: ChartSource) -> Json | None:
    """Drop null defaults as Helm 4 does, or return None if there are none. Those for a subchart stay."""
    if all(value is not None for _, value in leaves(source.values)):
        return None
    try:
        values = dig_map(load(data.decode("utf-8-sig")))
    except (YamlError, UnicodeError):
        return None
    names = {entry.key for entry in declared_dependencies(source.metadata)}
    passed_on = values.keys() & {*names, *(sub.name for sub in source.subcharts)}
    return without_null_keys(values) | {name: values[name] for name in passed_on}


def _deterministic_copy(source: ChartSource, take: int | None, *, pin: bool) -> ChartSource:
    files = {name: _unix_lines(data) for name, data in source.files.items()}
    if take is not None:
        files |= {name: _with_stand_ins(files[name], _STAND_INS[take]) for name in source.templates}
    # Only its version tells a subchart from another of the same name.
    single = {name for name, count in Counter(sub.name for sub in source.subcharts).items() if count == 1}
    subcharts = tuple(_deterministic_copy(sub, take, pin=sub.name in single) for sub in source.subcharts)
    metadata = {**source.metadata, "version": PINNED_VERSION} if pin else dict(source.metadata)
    if dependencies := [_pinned(entry, single) for entry in dig_list(metadata, "dependencies")]:
        metadata["dependencies"] = dependencies
    if "requirements.yaml" in files:
        files["requirements.yaml"] = _as_yaml({"dependencies": dependencies})
    files["Chart.yaml"] = _as_yaml(metadata)
    for lock in ("Chart.lock", "requirements.lock"):
        files.pop(lock, None)
    return replace(source, metadata=metadata, subcharts=subcharts, files=files)


def _pinned(dependency: Any, names: set[str]) -> Any:
    return {**dependency, "version": PINNED_VERSION} if dig_text(dependency, "name") in names else dependency


def _as_yaml(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def _unix_lines(data: bytes) -> bytes:
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def _with_stand_ins(data: bytes, stand_ins: dict[str, tuple[str, str]]) -> bytes:
    text = data.decode(errors="surrogateescape")
    if not _NAMES_A_STAND_IN.search(text):
        return data
    try:
        tags = [node for node in walk(parse(text).body) if isinstance(node, Tag)]
    except TemplateSyntaxError:
        return data
    parts: list[str] = []
    position = 0
    for tag in tags:
        if not isinstance(tag, Comment) and _NAMES_A_STAND_IN.search(tag.code):
            parts += text[position : tag.start], _rewritten(text[tag.start : tag.end], stand_ins)
            position = tag.end
    return "".join([*parts, text[position:]]).encode(errors="surrogateescape")


def _rewritten(tag: str, stand_ins: dict[str, tuple[str, str]]) -> str:
    tails = [""]  # What must follow the command that is open at each depth of parentheses.

    def swap(match: re.Match[str]) -> str:
        token = match[0]
        if token in stand_ins:
            name, tail = stand_ins[token]
            tails[-1] += tail
            return name
        if token == "(":
            tails.append("")
        elif token in (")", "|") or (token.endswith("}}") and match.end() == len(tag)):
            tail, tails[-1] = tails[-1], ""
            if token == ")" and len(tails) > 1:
                tails.pop()
            return tail + token
        return token

    return _TOKEN.sub(swap, tag)
