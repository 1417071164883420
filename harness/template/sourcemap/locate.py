"""Gives findings their template line, the text of that line and the origin of their value."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from harness.chart.tree import chart_tree
from harness.helm.renderer import Renderer
from harness.model import Case, FieldPath, Finding, Manifest, Release
from harness.model.coverage import BranchId
from harness.model.paths import dig_map
from harness.model.render import Output
from harness.template.sourcemap.excerpts import Excerpts
from harness.template.sourcemap.output_ranges import OutputRange, OutputText, at_yaml_error
from harness.template.sourcemap.tracer import Tracer

_YAML_FAILURE = re.compile(r"YAML parse error on (.+?): ")
_FIRST_HELM_TO_DROP_NULLS = (4, 2)


def locate(
    findings: Iterable[Finding], case: Case, release: Release, renderer: Renderer
) -> tuple[list[Finding], tuple[str, ...]]:
    """Return the findings in the same order, and a note if a limit left some without a line.

    A finding whose line is not certain keeps its file and gets no line.
    """
    if release.source is None:
        return list(findings), ()

    def reached() -> frozenset[BranchId]:
        from harness.template.instrument.measure import reached_by

        return reached_by(case, renderer)

    cluster = cache(lambda: renderer.target(case))
    keep_nulls = renderer.helm.numbers < _FIRST_HELM_TO_DROP_NULLS
    tracer = Tracer(release.source, case, release, keep_nulls, lambda api: cluster().has(api), cache(reached))
    finder = _RangeFinder(release, cache(lambda: renderer.render(case).outputs))
    excerpts = Excerpts(release)
    located, missed = [], False
    for finding in findings:
        if finding.line is None and (failure := _YAML_FAILURE.search(finding.message)):
            chart, name = chart_tree(release.source).find_file(failure[1])
            finding = replace(finding, file=chart.label_of(name))
            outputs = renderer.render(case, debug=True).outputs
            targets = [at_yaml_error(output.text) for output in outputs if output.name == failure[1]]
        else:
            targets = finder.targets(finding) if finding.line is None else []
        template = finding.file
        answers = {target and template and tracer.trace(template, target) for target in targets}
        if len(answers) == 1 and (answer := answers.pop()):
            finding = replace(finding, file=answer.file, line=answer.line, value_origin=answer.origin)
        missed |= bool(targets) and finding.line is None
        if finding.line and finding.source_line is None:
            finding = replace(finding, source_line=excerpts.line_of(finding, template))
        located.append(finding)
    note = f"{case.chart.label}: its templates are too costly to trace, so some findings have no line"
    return located, (note,) if missed and tracer.budget.limit_reached else ()


class _RangeFinder:
    """Finds the place in Helm's output that a finding is about."""

    def __init__(self, release: Release, outputs: Callable[[], Iterable[Output]]) -> None:
        self._manifests = set(release.manifests)
        self._outputs = outputs
        previous = release.previous.manifests if release.previous else ()
        self._previous = {(each.kind, each.name): each.body for each in previous}
        self._text = cache(OutputText)
        self._first_lines = cache(_first_lines_of_duplicates)

    def targets(self, finding: Finding) -> list[OutputRange | None]:
        manifest, line = finding.manifest, finding.output_line
        if manifest is None:
            outputs = self._outputs() if line else ()
            return [
                self._text(each.text).at_line(line) for each in outputs if line and each.file == finding.file
            ]
        # An object of the previous release was written by other templates than today's.
        if manifest.file != finding.file or manifest not in self._manifests:
            return []
        text = self._text(manifest.text)
        if line is None:
            path, old = finding.path or (), self._previous.get((manifest.kind, manifest.name))
            if _has_key(old, path) and not _has_key(manifest.body, path):
                return [text.at_removed_field(manifest.body, old, path, manifest.prefix)]
            return [text.at_field(manifest.body, path, manifest.prefix)]
        line -= manifest.line - 1
        return [text.at_line(line, self._first_lines(manifest).get(line))]


def _has_key(body: object, path: FieldPath) -> bool:
    return bool(path) and path[-1] in dig_map(body, *path[:-1])


def _first_lines_of_duplicates(manifest: Manifest) -> dict[int, int]:
    return {key.last_line: key.first_line for key in reversed(manifest.duplicates)}
