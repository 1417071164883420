"""Turns Helm's errors, warnings and lint messages into findings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from harness.chart.tree import enabled_tree
from harness.helm.lint import LintMessage
from harness.helm.output import file_of
from harness.helm.refusals import REFUSAL, is_indirect
from harness.helm.renderer import Renderer
from harness.helm.values_schema import SCHEMA_ERROR, schema_file
from harness.model import ChartSource, Finding, RenderRequest, RenderResult, Severity, Trait
from harness.model.render import FailureKind, RenderFailure
from harness.rules.lint.run import HELM_LINT
from harness.rules.registry import CHECK_CRASHED
from harness.rules.render import failures
from harness.rules.rule import Rule
from harness.system.processes import ProcessStopped

_RULES = {
    FailureKind.HELM: failures.FAILED,
    FailureKind.POST_RENDERER: failures.FAILED,
    FailureKind.STOPPED: failures.STOPPED,
    FailureKind.BAD_VALUES: failures.BAD_VALUES_FILE,
    FailureKind.MISSING_DEPENDENCY: failures.MISSING_DEPENDENCY,
}
_GO_ERRORS = {
    Trait.WRONG_TYPE: "wrong type|invalid value|can't evaluate|iterate|incompatible",
    Trait.NIL_POINTER: "nil pointer",
}
_PARSE_ERROR = re.compile(r"YAML parse error on (.+?): ")
_LOAD_ERROR = re.compile(r"cannot load (\S+?):(?:.*? line (\d+):)?")
_BROKEN_SCHEMA = re.compile(
    r"^(failing loading|unable to validate schema|\S+ is not valid against metaschema)", re.M
)
_UNKNOWN_HOOK = re.compile(r'skipping unknown hooks?(?::| hookTypes=) ?"?(.*?)"?')
_HOOK_EVENT = re.compile(r"(pre|post)-(install|upgrade|rollback|delete)|test(-success)?", re.IGNORECASE)
_IGNORED_VALUE = re.compile("table|non-map|non-bool")
# Helm 2 wrote these into each new Chart.yaml, and they have no effect.
_HELM_2_FIELD = re.compile(r'unknown field "(engine|tillerVersion)"')
# On these, our own rules follow the target version, where lint guesses.
_SAID_BY_RULES = re.compile(
    "is deprecated in v|does not conform to Kubernetes naming|must contain matchLabels or matchExpressions"
    "|unable to parse YAML|document starts with an illegal indent|invalid Yaml document separator"
    "|is a crd-install hook"
)


def render_findings(rendered: RenderResult) -> list[Finding]:
    """Return the finding for a failed render, or else those for Helm's warnings."""
    failure = rendered.failure
    if failure is None:
        return [finding for text in rendered.warnings for finding in _warning_findings(text, rendered)]
    if failure.kind is FailureKind.HELM and rendered.source:
        return [_helm_failure(failure, rendered.source, rendered)]
    rule = _RULES[failure.kind]
    return [
        rule.finding(None, None, failure.message, hint=failure.hint, file=failure.file, line=failure.line)
    ]


def with_values_to_give(finding: Finding, rendered: RenderResult) -> Finding:
    """Return the finding with a hint that lists the required values that are still missing, if any."""
    if finding.rule != failures.VALUES_REFUSED.id or rendered.source is None:
        return finding
    from harness.template.analysis.required import values_to_give

    names = [" or ".join(keys) for keys in values_to_give(rendered.source, rendered.values.merged)]
    ways = "with --set, in a ci/NAME-values.yaml of the chart, or in a case of harness.yaml"
    return replace(finding, hint=f"give a value for {', '.join(names)}: {ways}") if names else finding


def _warning_findings(text: str, rendered: RenderResult) -> Iterator[Finding]:
    if hook := _UNKNOWN_HOOK.fullmatch(text):
        events = (event.strip() for event in hook[1].split(","))
        unknown = next((event for event in events if not _HOOK_EVENT.fullmatch(event)), "")
        message = f"Helm drops the object whose helm.sh/hook is {hook[1]!r}: {unknown!r} is not a hook event"
        for file, line in _hook_lines(unknown or hook[1], rendered) or [(None, None)]:
            yield failures.HOOK_DROPPED.finding(None, None, message, file=file, line=line)
    elif _IGNORED_VALUE.search(text):
        yield failures.VALUES_DROPPED.finding(None, None, f"Helm warns: {text}")
    else:
        file = rendered.source.label_of("Chart.yaml") if rendered.source else None
        yield failures.HELM_WARNING.finding(None, None, f"Helm warns: {text}", file=file)


def _hook_lines(event: str, rendered: RenderResult) -> list[tuple[str | None, int | None]]:
    """Return the annotations that name an unknown event, or else the one line that it can come from."""
    annotation = r"""helm\.sh/hook["']?:"""
    written = rf"(?<![\w-]){re.escape(event)}(?![\w-])" if event else None
    empty = r"""\s*(""|'')?\s*$"""
    if places := _lines_matching(f"{annotation}.*{written}" if written else annotation + empty, rendered):
        return places
    for pattern in filter(None, [written, annotation + r".*\{\{"]):
        if len(places := _lines_matching(pattern, rendered)) == 1:
            return places
    return []


def _lines_matching(pattern: str, rendered: RenderResult) -> list[tuple[str | None, int | None]]:
    """Return the file and line of each match in the templates and values of a render, but for comments."""
    texts = dict(rendered.values.texts)
    for node in enabled_tree(rendered.source, rendered.values.merged).walk() if rendered.source else ():
        chart = node.source
        texts |= {chart.label_of(name): chart.text(name) for name in (*chart.templates, "values.yaml")}
    return [
        (file, number)
        for file, text in texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if re.search(pattern, line) and not line.lstrip().startswith("#")
    ]


def _helm_failure(failure: RenderFailure, source: ChartSource, rendered: RenderResult) -> Finding:
    rule, file, line = _classify(failure.message, source)
    if failure.file:
        file, line = failure.file, failure.line
    elif (refusal := REFUSAL.match(failure.message)) and is_indirect(failure.message, source):
        # A call inside a value that goes through `tpl` can only be found by its message.
        call = rf"""\b(required|fail) +\\?["`]{re.escape(refusal[3])}\\?["`]"""
        if len(calls := _lines_matching(call, rendered)) == 1:
            file, line = calls[0]
    finding = rule.finding(None, None, re.sub(r"\s*\n\s*", " ", failure.message), file=file, line=line)
    traits = (trait for trait, words in _GO_ERRORS.items() if re.search(words, failure.message))
    return replace(finding, traits=tuple(traits))


def _classify(text: str, source: ChartSource) -> tuple[Rule, str | None, int | None]:
    """Return the rule, file and line that Helm's error points to."""
    if unparsed := _PARSE_ERROR.match(text):
        return failures.INVALID_YAML, file_of(source, unparsed[1]), None
    if unloaded := _LOAD_ERROR.match(text):
        return failures.FAILED, source.label_of(unloaded[1]), int(unloaded[2]) if unloaded[2] else None
    if text.startswith(SCHEMA_ERROR):
        rule = failures.FAILED if _BROKEN_SCHEMA.search(text) else failures.VALUES_REFUSED
        return rule, schema_file(source, text.partition("\n")[2].partition(":")[0]), None
    if refusal := REFUSAL.match(text):
        return failures.VALUES_REFUSED, file_of(source, refusal[1]), int(refusal[2])
    # Inside `tpl`, Helm names the calling template but counts the lines of the value.
    outside = text.partition("error calling tpl")[0]
    place = rf"({re.escape(source.name)}/(?:charts/[^\s:]+/)?templates/[^:\n\"]+):(\d+)"
    if places := re.findall(place, outside):
        name, line = places[-1]  # Of a chain of includes, the last is the one that failed.
        return failures.TEMPLATE_ERROR, file_of(source, name), int(line)
    return failures.FAILED, source.label_of("Chart.yaml"), None


def lint_findings(
    renderer: Renderer, request: RenderRequest, rendered: RenderResult, said: Sequence[Finding]
) -> list[Finding]:
    """Run `helm lint`, and return what it adds to the findings in `said`."""
    failure = rendered.failure
    if rendered.source is None or (failure and failure.kind is not FailureKind.HELM):
        return []
    try:
        return list(_new_in_lint(renderer.lint(request), rendered.source, said))
    except ProcessStopped as stopped:
        if failure and failure.message in str(stopped):
            return []  # What stopped the render, such as a malformed --set, stopped lint too.
        hint = "run `helm lint` on the chart to see why; the other rules were applied"
        file = rendered.source.label_of("Chart.yaml")
        return [CHECK_CRASHED.finding(None, None, f"`helm lint` {stopped}", hint=hint, file=file)]


def _new_in_lint(
    messages: Sequence[LintMessage], source: ChartSource, said: Sequence[Finding]
) -> Iterator[Finding]:
    """Yield a warning for each message that no finding repeats. What stops an install fails the render."""
    errors = {finding.rule for finding in said if finding.severity == Severity.ERROR}
    failed = any(rule.startswith("render/") for rule in errors)
    faulty = {finding.file for finding in said if finding.rule.startswith(("yaml/", "schema/", "api/"))}
    for level, name, text in dict.fromkeys(messages):
        file = source.label_of(name if name in source.files else "Chart.yaml")
        # Lint has no cluster and merges values its own way, so only our render knows whether the chart runs.
        about_rendering = name in ("templates/", "values.yaml") or (
            failed and (name != "Chart.yaml" or failures.FAILED.id in errors)
        )
        is_partial = PurePosixPath(name).name.startswith("_") and text.startswith("file extension")
        is_harmless = level == "INFO" or _HELM_2_FIELD.search(text)
        if not is_harmless and not (
            about_rendering or is_partial or _SAID_BY_RULES.search(text) or file in faulty
        ):
            yield HELM_LINT.finding(None, None, text, file=file)
