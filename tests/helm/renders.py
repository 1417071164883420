"""Renders a chart with the real Helm and nothing of the engine."""

import logging
from pathlib import Path

import pytest

from harness.chart.discovery import load_chart
from harness.chart.files import read_chart_files
from harness.chart.loader import BuiltChart
from harness.helm.program import find_helm
from harness.helm.renderer import Renderer
from harness.model import Cluster, KubeVersion, RenderRequest
from harness.system.store import Store
from tests.support import write_chart


class Renders:
    def __init__(self, folder, caplog, files, *, share=True, offline=False):
        self.chart = load_chart(write_chart(folder / "c", files))
        self._caplog = caplog
        scratch = folder / f"scratch-{len(list(folder.iterdir()))}"
        scratch.mkdir()
        helm = find_helm(offline=offline)
        self.renderer = Renderer(helm, Store(scratch / "store"), "", scratch, _build, share=share)
        self.helm_runs = 0

    def request(self, version="1.34", **fields):
        return RenderRequest(chart=self.chart, cluster=Cluster(KubeVersion.parse(version)), **fields)

    def render(self, version="1.34", *, debug=False, **fields):
        self._caplog.clear()
        result = self.renderer.render(self.request(version, **fields), debug=debug)
        self.helm_runs += sum(message.startswith("running") for message in self._caplog.messages)
        return result

    def text(self, version="1.34", **fields):
        """All output, or else Helm's error."""
        result = self.render(version, **fields)
        return str(result.failure) if result.failure else "".join(output.text for output in result.outputs)


def _build(chart):
    return BuiltChart(read_chart_files(chart.path), {})


@pytest.fixture
def renders(tmp_path, monkeypatch, caplog, each_helm):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "harness.helm")
    return lambda files, **options: Renders(Path.cwd(), caplog, files, **options)
