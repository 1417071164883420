"""Gives findings their template line, the text of that line and the origin of their value."""

import re
from collections.abc import Iterable
from dataclasses import replace

from harness.helm.output import file_of
from harness.helm.renderer import Renderer
from harness.model import Case, Finding, Release
from harness.template.sourcemap.excerpts import source_line
from harness.template.sourcemap.targets import Target, at_fault, at_field, at_line
from harness.template.sourcemap.tracer import Tracer

_YAML_FAILURE = re.compile(r"YAML parse error on (.+?): ")


def locate(findings: Iterable[Finding], case: Case, release: Release, renderer: Renderer) -> list[Finding]:
    """The same findings, in order. One whose line is not certain keeps its file and gets no line."""
    if release.source is None:
        return list(findings)
    tracer = Tracer(release.source, case, release, renderer)
    located = []
    for finding in findings:
        if finding.line is None and (failure := _YAML_FAILURE.match(finding.message)):
            finding = replace(finding, file=file_of(release.source, failure[1]))
            outputs = renderer.render(case, debug=True).outputs
            targets = [at_fault(output.text) for output in outputs if output.name == failure[1]]
        else:
            targets = _targets(finding, case, release, renderer) if finding.line is None else []
        template = finding.file
        answers = {target and template and tracer.trace(template, target) for target in targets}
        if len(answers) == 1 and (answer := answers.pop()):
            finding = replace(finding, file=answer.file, line=answer.line, value_origin=answer.origin)
        if finding.line and finding.source_line is None:
            finding = replace(finding, source_line=source_line(finding, template, release))
        located.append(finding)
    return located


def _targets(finding: Finding, case: Case, release: Release, renderer: Renderer) -> list[Target | None]:
    manifest, line = finding.manifest, finding.output_line
    if manifest is None:
        outputs = renderer.render(case).outputs if line else ()
        return [at_line(output.text, line) for output in outputs if line and output.file == finding.file]
    # An object of the previous release was written by other templates than today's.
    if manifest.file != finding.file or manifest not in release.manifests:
        return []
    if line is None:
        return [at_field(manifest, finding.path or ())]
    line -= manifest.line - 1
    twins = (each.first_line for each in manifest.duplicates if each.last_line == line)
    return [at_line(manifest.text, line, next(twins, None))]
