from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from harness.commands.watch import Watcher
from harness.plan.selection import Selection
from harness.system.files import write_atomically
from tests.support import write_chart, write_files


@pytest.fixture
def watcher(tmp_path, monkeypatch):
    write_chart(tmp_path / "web", {"values.yaml": "a: 1", ".hidden/a": ""})
    write_files(tmp_path, {"harness.yaml": "discover: [.]\nsnapshots: saved"})
    monkeypatch.chdir(tmp_path)
    return Watcher(Selection(), [tmp_path / "web/report.json"])


@pytest.mark.parametrize("file", ["web/values.yaml", "web/.helmignore", "harness.yaml", "saved/web/a.yaml"])
def test_only_an_input_ends_the_wait(watcher, tmp_path, file):
    for other in "web/report.json", "web/.hidden/a", "web/.values.yaml.swp", "notes.txt":
        write_atomically(tmp_path / other, b"{}")
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(watcher.wait)
        ended_early = wait([waiting], 0.3).done
        write_atomically(tmp_path / file, b"{}")
    assert not ended_early


def test_a_save_during_the_run_is_not_lost(watcher, tmp_path):
    write_files(tmp_path, {"web/values.yaml": "a: 2"})
    assert ThreadPoolExecutor().submit(watcher.wait).exception(30) is None
