"""Writes template coverage as Cobertura XML, with a package for each chart and a class for each template."""

import time
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness import __version__
from harness.model import HarnessError
from harness.model.coverage import Coverage, Tally
from harness.model.results import Report
from harness.report.terminal import printable


def write(report: Report) -> str:
    if (coverage := report.coverage) is None:
        raise HarnessError(
            "the cobertura format holds template coverage, which this command does not measure"
        )
    lines, branches = coverage.lines, coverage.branches
    totals = {
        "lines-covered": lines.reached,
        "lines-valid": lines.total,
        "branches-covered": branches.reached,
        "branches-valid": branches.total,
        "version": __version__,
        "timestamp": int(time.time() * 1000),
    }
    root = Element("coverage", _rates(coverage) | {name: str(total) for name, total in totals.items()})
    SubElement(SubElement(root, "sources"), "source").text = "."
    packages = SubElement(root, "packages")
    for chart, part in coverage.by_chart().items():
        classes = SubElement(SubElement(packages, "package", _rates(part), name=printable(chart)), "classes")
        classes.extend(_class(file, part.of_file(file)) for file in part.files)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _class(file: str, coverage: Coverage) -> Element:
    element = Element("class", _rates(coverage), name=printable(file), filename=printable(file))
    SubElement(element, "methods")
    lines = SubElement(element, "lines")
    outcomes: dict[int, list[bool]] = {}
    for branch in coverage.choices():
        outcomes.setdefault(branch.line, []).append(branch.id in coverage.reached)
    for number, hit in coverage.lines_of(file).items():
        line = SubElement(lines, "line", number=str(number), hits=str(int(hit)), branch="false")
        if hits := outcomes.get(number):
            line.set("branch", "true")
            line.set("condition-coverage", f"{100 * sum(hits) // len(hits)}% ({sum(hits)}/{len(hits)})")
    return element


def _rates(coverage: Coverage) -> dict[str, str]:
    def rate(tally: Tally) -> str:
        return f"{tally.percent / 100:.4g}"

    return {"line-rate": rate(coverage.lines), "branch-rate": rate(coverage.branches), "complexity": "0"}
