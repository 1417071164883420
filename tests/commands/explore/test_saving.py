import pytest

from harness.commands.explore.saving import NewCase, save_cases
from harness.model import Chart, ChartReference
from harness.plan.config import Config, load_config

ENTRY = {"set": {"mode": "on", "tag": "1.10", "mask": "0755", "text": "a\nb"}, "kube-versions": ["1.30"]}


def save(folder, text, *entries):
    file = folder / "harness.yaml"
    if text is not None:
        file.write_bytes(text.encode())
    config = Config(folder) if text is None else load_config(file)
    cases = [
        NewCase(Chart(folder / "web", ChartReference("web"), {}), "fault", entry)
        for entry in entries or [ENTRY]
    ]
    return save_cases(config, cases)[1], file.read_bytes().decode(), load_config(file).document.data


@pytest.mark.parametrize(
    "text",
    [
        "# top\nkube-versions: [1.30]  # typed\ncharts:\n  ./web:\n    cases:\n      # a\n      on: {}\n",
        "---\npacks:\n- production\ncharts:\n    web:\n        namespace: 'a'\n",
        "packs:\r\n  - production\r\ncharts:\r\n  web:\r\n    namespace: a\r\n",
        "# only a comment\n",
    ],
)
def test_what_was_there_stays_as_it_was(tmp_path, text):
    _, written, data = save(tmp_path, text)
    assert written.startswith(text)
    assert [chart["cases"]["fault"] for chart in data["charts"].values()] == [ENTRY]


def test_a_new_file_still_finds_the_other_charts(tmp_path):
    assert save(tmp_path, None)[2]["discover"] == ["."]


def test_a_case_is_saved_once_and_names_do_not_clash(tmp_path):
    names, written, _ = save(tmp_path, None, ENTRY, ENTRY, {"set": {"a": 1}})
    assert names == ["fault", "fault-2"]
    assert save(tmp_path, written)[:2] == ([], written)
