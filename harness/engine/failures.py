"""Turns what Helm says into findings."""

import re
from collections.abc import Iterator, Sequence

from harness.helm.lint import LintMessage
from harness.helm.output import file_of
from harness.helm.renderer import Renderer
from harness.model import ChartSource, Finding, RenderRequest, RenderResult, Severity
from harness.model.render import FailureKind
from harness.rules.lint.run import HELM_LINT
from harness.rules.render import failures
from harness.system.processes import ProcessStopped

_RULES = {
    FailureKind.HELM: failures.FAILED,
    FailureKind.STOPPED: failures.STOPPED,
    FailureKind.BAD_VALUES: failures.BAD_VALUES_FILE,
    FailureKind.MISSING_DEPENDENCY: failures.MISSING_DEPENDENCY,
}
_PARSE_ERROR = re.compile(r"YAML parse error on (.+?): ")
_LOAD_ERROR = re.compile(r"cannot load (\S+?):(?:.*? line (\d+):)?")
_REFUSAL = ("execution error at (", "values don't meet the specifications of the schema")
# Subjects on which our own rules follow the target version, where Helm's guess.
_SAID_BY_RULES = re.compile(
    "is deprecated in v|does not conform to Kubernetes naming|must contain matchLabels or matchExpressions"
    "|unable to parse YAML|document starts with an illegal indent|invalid Yaml document separator"
)


def render_findings(rendered: RenderResult) -> list[Finding]:
    """Return the finding for a failed render, or else those for Helm's warnings."""
    failure = rendered.failure
    if failure is None:
        return [
            failures.VALUES_DROPPED.finding(None, None, f"Helm warns: {text}") for text in rendered.warnings
        ]
    if failure.kind is FailureKind.HELM and rendered.source:
        return [_helm_failure(failure.message, rendered.source)]
    rule = _RULES[failure.kind]
    return [
        rule.finding(None, None, failure.message, hint=failure.hint, file=failure.file, line=failure.line)
    ]


def _helm_failure(text: str, source: ChartSource) -> Finding:
    one_line = re.sub(r"\s*\n\s*", " ", text)
    if unparsed := _PARSE_ERROR.match(text):
        return failures.INVALID_YAML.finding(None, None, one_line, file=file_of(source, unparsed[1]))
    if unloaded := _LOAD_ERROR.match(text):
        line = int(unloaded[2]) if unloaded[2] else None
        return failures.FAILED.finding(None, None, one_line, file=source.label_of(unloaded[1]), line=line)
    refused = any(mark in text for mark in _REFUSAL)
    # Of a chain of includes, the last place is the one that failed.
    places = re.findall(rf"({re.escape(source.name)}/(?:charts/[^\s:]+/)?templates/[^:\n\"]+):(\d+)", text)
    if "error calling tpl" in text:
        # Inside `tpl`, Helm names the calling template but counts the lines of the value.
        outside = text.partition("error calling tpl")[0]
        places = [place for place in places if ":".join(place) in outside]
    if places:
        rule = failures.VALUES_REFUSED if refused else failures.TEMPLATE_ERROR
        return rule.finding(
            None, None, one_line, file=file_of(source, places[-1][0]), line=int(places[-1][1])
        )
    if refused:
        return failures.VALUES_REFUSED.finding(
            None, None, one_line, file=source.label_of("values.schema.json")
        )
    return failures.FAILED.finding(None, None, one_line, file=source.label_of("Chart.yaml"))


def lint_findings(
    renderer: Renderer, request: RenderRequest, rendered: RenderResult, said: Sequence[Finding]
) -> list[Finding]:
    """Run `helm lint`, and return what it adds to the findings in `said`."""
    if rendered.source is None or (rendered.failure and rendered.failure.kind is not FailureKind.HELM):
        return []
    try:
        return list(_new_in_lint(renderer.lint(request), rendered.source, said))
    except ProcessStopped as stopped:
        # The chart did render, so this proves no fault in it.
        return [failures.STOPPED.finding(None, None, f"`helm lint` {stopped}", severity=Severity.WARNING)]


def _new_in_lint(
    messages: Sequence[LintMessage], source: ChartSource, said: Sequence[Finding]
) -> Iterator[Finding]:
    """What `helm lint` adds to the findings in `said`."""
    failed = any(
        finding.rule.startswith("render/") and finding.severity == Severity.ERROR for finding in said
    )
    faulty = {finding.file for finding in said if finding.rule.startswith(("yaml/", "schema/", "api/"))}
    for level, name, text in dict.fromkeys(messages):
        file = source.label_of(name if name in source.files else "Chart.yaml")
        # Helm lints as no cluster would, so only our render knows whether the templates run.
        about_rendering = name == "templates/" or (failed and (name != "Chart.yaml" or _repeats(text, said)))
        if level == "INFO" or about_rendering or _SAID_BY_RULES.search(text) or file in faulty:
            continue
        severity = Severity.ERROR if level == "ERROR" else Severity.WARNING
        yield HELM_LINT.finding(None, None, text, severity=severity, file=file)


def _repeats(text: str, said: Sequence[Finding]) -> bool:
    """Helm can't load the chart, and lint gives the same cause in other words."""
    return any(finding.rule == failures.FAILED.id and "hart" in finding.message for finding in said)
