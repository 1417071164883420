"""The generator of charts, and the comparison of the offline model with a rehearsal."""

from harness.helm.program import find_helm
from harness.kube.manifests import parse_manifests
from tests.real_server import control_plane
from tools.differential.charts import Generated, generate
from tools.differential.installs import trials


def test_a_seed_gives_the_same_varied_charts_each_time():
    charts = [generate(7, number) for number in range(200)]
    assert charts == [generate(7, number) for number in range(200)]
    assert 80 < sum(chart.is_pair for chart in charts) < 160
    plain = [
        text
        for chart in charts
        for name, text in chart.new.items()
        if "{{ if" not in text and "Chart" not in name
    ]
    parsed = [parse_manifests(text) for text in plain]
    assert not any(each.unreadable for each in parsed)
    assert len({manifest.kind for each in parsed for manifest in each.manifests}) == 16


def test_a_failure_counts_against_the_step_and_the_chart_that_had_it():
    def chart(name, old, new):
        files = [
            {
                "Chart.yaml": f"{{apiVersion: v2, name: {name}, version: 1.0.0}}",
                "templates/a.yaml": f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\nimmutable: true\ndata: {data}\n",
            }
            for data in (old, new)
        ]
        return Generated(name, *files, is_pair=True)

    charts = [
        chart("same", "{a: b}", "{a: b}"),
        chart("changed", "{a: b}", "{a: c}"),
        chart("invalid", "{a/b: c}", "{}"),
    ]
    done = list(trials(control_plane(), find_helm("4"), charts))
    assert [trial.outcome for trial in done] == ["agreed"] * 3
    assert [(trial.real.failure or "")[:7] for trial in done] == ["", "UPGRADE", "INSTALL"]
