"""Checks that the YAML, JSON and TOML files in ConfigMaps and Secrets parse."""

import re
from collections.abc import Iterator

from harness.kube.embedded import Content, EmbeddedFile, embedded_files, format_of, mounts_of, parse
from harness.model import Finding, Release, Severity, Trait, format_path
from harness.rules.rule import Rule, check

SYNTAX = Rule(
    "config/syntax",
    Severity.ERROR,
    "A YAML, JSON or TOML file in a ConfigMap or Secret does not parse. Templated text is left alone.",
    "check that line's indentation and quoting, and that each value that the template puts there is set",
    "data:\n  app.yaml: |\n    backend: tempo:",
)
DUPLICATE_KEY = Rule(
    "config/duplicate-key",
    Severity.WARNING,
    "An embedded YAML file has a key twice: a strict reader refuses it, and a lax one drops the first.",
    "merge the two, or remove one",
    "data:\n  app.yaml: |\n    server: {port: 80}\n    server: {tls: true}",
    traits=(Trait.DUPLICATE,),
)

# Something fills these in after Helm: Go templates, Jinja, ERB, envsubst, sed.
PLACEHOLDER = re.compile(
    r"\{\{[^\n]{0,500}?\}\}|\$\{[^}\n]{0,500}\}|\$\([A-Za-z_][^)\n]{0,500}\)|\$[A-Za-z_]\w*"
    r"|%\{[^}\n]{0,500}\}|%\([^)\n]{0,99}\)s|@[\w.-]{1,99}@|%%?[A-Z_][A-Z0-9_]{0,99}%%?|__[A-Z0-9_]{1,99}__|<[A-Z_-]{1,99}>"
)
# These can leave out or repeat whole lines, so nothing can be said of the result.
_STATEMENT = re.compile(
    r"\{\{-?\s*(?:if|range|with|define|block|end|else)\b|\{\{[#/]|\{%|<%|\[\[-? (?:if|range) "
)
# Valid YAML that the Kubernetes reader, which must turn it into JSON, refuses.
_ONLY_FOR_JSON = re.compile(r"invalid map key|JSON can't hold|than the limit|too deeply|too long")
_YAML_DIRECTIVE = re.compile(r"^%(?:YAML|TAG) ", re.MULTILINE)
_JSON_COMMENT = re.compile(r"(?:^|[\s,])(?://|/\*)|^[ \t]*#", re.MULTILINE)
_JSON_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?')
_YAML_LINE = re.compile(r"\s*(?:- |-$|[\w./-]+:(?: |$))")
_OTHER_FORMAT = re.compile(r"\.(?:txt|md|properties|tm?pl|template|j2|sh|py|lua|css|html?|js|rego|cue)$")
_STAND_IN = re.compile(r"(?!<(?:nil|no value)>)<?[\w ./!-]*>?")
"""This matches a few words where the user is to put a file, such as `changeme` or `<your key>`."""
_SHARE_OF_YAML_LINES = 0.8


@check(SYNTAX, DUPLICATE_KEY)
def embedded_syntax(release: Release) -> Iterator[Finding]:
    for file in release.derived(embedded_files):
        if not file.format and "\n" not in file.text:
            continue
        named = file.format or _mounted_format(file, release)
        if not (name := named or _apparent_format(file)):
            continue
        content = parse(file.text, name)
        if content.error:
            yield from _syntax_error(file, name, content, certain=bool(named))
        elif content.duplicates and _filled(file.text) and (named or file.typed_documents):
            yield from _duplicates(file, content)


def _filled(text: str) -> str | None:
    """Replace each placeholder by a number, which fits any format. Return None if they may change lines."""
    if _STATEMENT.search(text) or any(PLACEHOLDER.fullmatch(line.strip()) for line in text.split("\n")):
        return None
    result = PLACEHOLDER.sub("0", text)
    return None if "{{" in result else result


def _mounted_format(file: EmbeddedFile, release: Release) -> str | None:
    """Return the format that the mounted file's name shows, unless the key has an extension of its own."""
    if "." in file.key:
        return None
    return next(filter(None, (format_of(mount.location) for mount in mounts_of(file, release))), None)


def _apparent_format(file: EmbeddedFile) -> str | None:
    """Guess the format of a file whose key has no telling extension, such as `config`."""
    if _OTHER_FORMAT.search(file.key):
        return None
    if re.match(r'\s*(?:\[\s*)?\{\s*"', file.text):
        return "json"
    lines = [line for line in file.text.split("\n", 200)[:200] if line.strip() and line.strip()[0] != "#"]
    alike = [bool(_YAML_LINE.match(line)) for line in lines]
    nested = any(line.startswith(" ") for line in lines)
    return "yaml" if nested and alike[0] and sum(alike) >= _SHARE_OF_YAML_LINES * len(lines) else None


def _syntax_error(file: EmbeddedFile, name: str, content: Content, certain: bool) -> Iterator[Finding]:
    text = _filled(file.text)
    if text is None or _is_dialect(text, name) or _STAND_IN.fullmatch(text.strip()):
        return
    templated = text != file.text
    if templated:
        content = parse(text, name)
    lines = file.text.split("\n")
    faulty = lines[content.line - 1] if content.line and content.line <= len(lines) else ""
    if not content.error or _ONLY_FOR_JSON.search(content.error) or PLACEHOLDER.search(faulty):
        return
    message = f"{file.key} is not valid {name.upper()}" + (
        f" at its line {content.line}" if content.line else ""
    )
    if not file.secret:
        message += f": {content.error}" + (f", in `{faulty.strip()[:120]}`" if faulty.strip() else "")
    # A program may well read a `.json` file with a YAML parser.
    plausible = name != "json" or text.lstrip().startswith(("{", "["))
    yield SYNTAX.finding(
        file.owner,
        file.path,
        message,
        severity=None if certain and plausible and not templated else Severity.WARNING,
        output_line=file.output_line(content.line),
    )


def _is_dialect(text: str, name: str) -> bool:
    """Tell whether the text is JSON with comments, JSON Lines, or YAML with directives."""
    if name != "json":
        return bool(_YAML_DIRECTIVE.search(text))
    lines = text.strip().split("\n")
    if len(lines) > 1 and not any(parse(line, "json").error for line in lines):
        return True
    return bool(_JSON_COMMENT.search(_JSON_STRING.sub('""', text)))


def _duplicates(file: EmbeddedFile, content: Content) -> Iterator[Finding]:
    for path, first, last in content.duplicates:
        key = "a key" if file.secret else format_path(path)
        message = f"{file.key} sets {key} twice, at its lines {first} and {last}"
        yield DUPLICATE_KEY.finding(file.owner, file.path, message, output_line=file.output_line(last))
