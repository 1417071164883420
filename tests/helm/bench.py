"""One chart and one case, rendered by the real Helm, for tests of lines and coverage."""

from dataclasses import replace

import pytest

from harness.engine.options import Options
from harness.engine.session import Session
from harness.engine.steps import Step
from harness.model import Finding, Severity, Values
from harness.plan.planner import make_plan
from harness.plan.selection import Selection
from harness.template.sourcemap.locate import locate
from tests.support import write_chart, write_files


class Bench:
    def __init__(self, folder, files, values=None, more_values=None, **fields):
        """`values` holds the case's values files by name; `fields` replace those of the case."""
        chart = write_chart(folder / "web", files)
        write_files(folder, values or {})
        (folder / "scratch").mkdir(exist_ok=True)
        plan = make_plan(
            Selection(paths=(chart,), values=Values(tuple(folder / name for name in values or ())))
        )
        self.session = Session(plan, Options(cache=False), folder / "scratch")
        self.case = replace(plan.cases[0], values=plan.cases[0].values + (more_values or Values()), **fields)
        self.renderer = self.session.renderer
        self.source = self.renderer.source(self.case.chart)

    def release(self):
        return self.session.runner.run_case(self.case, Step.NONE).release

    def locate(self, *path, name=None):
        """A finding about a field of the first object, or of the one with that name."""
        release = self.release()
        manifest = next(each for each in release.manifests if name in (None, each.name))
        finding = Finding(
            "a/b", Severity.ERROR, "wrong", None, manifest.ref, path, manifest.file, manifest=manifest
        )
        return locate([finding], self.case, release, self.renderer)[0][0]

    def finding(self, rule):
        """The one finding of a built-in rule."""
        run = self.session.runner.run_case(self.case, Step.RULES)
        (finding,), _ = locate(
            [f for f in run.result.findings if f.rule == rule], self.case, run.release, self.renderer
        )
        return finding


@pytest.fixture
def bench(tmp_path, monkeypatch, helm4):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HELM", str(helm4))
    return lambda files, values=None, **fields: Bench(tmp_path, files, values, **fields)


def chart_yaml(name, more=""):
    return f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n{more}"
