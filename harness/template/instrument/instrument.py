"""Makes a copy of a chart whose render also says which branches it reached."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from harness.model import ChartSource, RenderResult
from harness.model.coverage import Branch, BranchId
from harness.system.memoize import memoize
from harness.template.instrument.branches import branches_of
from harness.template.instrument.probes import MARK, REPORTER, with_probes
from harness.template.syntax.tree import Template, TemplateSyntaxError, parse

# Helm runs the deepest templates first, and those of one depth in reverse order of name.
REPORTER_FILE = "templates/!coverage.yaml"


class Instrumented:
    """Holds a chart's copy with probes, in `source`, and the branches that they stand for."""

    def __init__(self, original: ChartSource) -> None:
        self.branches: dict[BranchId, Branch] = {}
        self._numbered: list[BranchId] = []
        self._templates = {chart: _templates_of(chart) for chart in original.family()}
        every = (template for templates in self._templates.values() for template in templates.values())
        copy = self._copy(original, {define.name for template in every for define in template.defines})
        self.source = replace(copy, files={**copy.files, REPORTER_FILE: REPORTER.encode()})

    def read(self, rendered: RenderResult) -> tuple[RenderResult, frozenset[BranchId]]:
        """Split a render of `source` into what the original renders and the branches reached.

        A failed render reaches none. Its message has the original's files and lines, but not its columns.
        """
        outputs, reached = [], []
        for output in rendered.outputs:
            if output.name.partition("/")[2] == REPORTER_FILE:
                reached += [self._numbered[int(n)] for n in output.text.partition(MARK)[2].split()]
            else:
                outputs.append(output)
        return replace(rendered, outputs=tuple(outputs)), frozenset(reached)

    def _copy(self, chart: ChartSource, named: Collection[str]) -> ChartSource:
        subcharts = tuple(self._copy(subchart, named) for subchart in chart.subcharts)
        changed = {
            name: self._rewrite(template, chart.label_of(name), named)
            for name, template in self._templates[chart].items()
        }
        return replace(chart, files={**chart.files, **changed}, subcharts=subcharts)

    def _rewrite(self, template: Template, file: str, named: Collection[str]) -> bytes:
        def number(offset: int, taken: bool) -> int:
            self._numbered.append(BranchId(file, offset, taken))
            return len(self._numbered) - 1

        self.branches.update((branch.id, branch) for branch in branches_of(template, file))
        return with_probes(template, named, number).encode(errors="surrogateescape")


@memoize(4, key=lambda source: (source.label, source.digest or source))
def instrument(source: ChartSource) -> Instrumented:
    return Instrumented(source)


def _templates_of(chart: ChartSource) -> dict[str, Template]:
    """Return the chart's templates that parse. Helm will report the others."""
    templates = {}
    for name in chart.templates:
        with suppress(TemplateSyntaxError):
            templates[name] = parse(chart.files[name].decode("utf-8-sig", "surrogateescape"))
    return templates
