import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.model import HarnessError
from harness.snapshot.layout import CaseKey, from_files, to_files
from harness.snapshot.serializer import canonical_json
from harness.snapshot.store import open_store

CASE = CaseKey("defaults", "1.34")


def files(value, names="abc"):
    return to_files(
        {CASE: [canonical_json({"kind": "K", "metadata": {"name": n}, "v": value}) for n in names]}
    )


def commit(folder, content, chart="web"):
    with open_store(folder, create=True) as store:
        store.commit({f"{chart}/{name}": data for name, data in content.items()})


def stored(folder):
    with open_store(folder) as store:
        return store.read("web")


KILLED_AT_STEP = """
import os, sys
from pathlib import Path
from tests.snapshot.test_store import commit, files
left = int(sys.argv[2])
def count(event, arguments):
    global left
    if event == "os.rename" and (left := left - 1) < 0:
        os._exit(9)
sys.addaudithook(count)
commit(Path(sys.argv[1]), files("new"))
"""


@pytest.mark.parametrize(("step", "expected"), [(0, "old"), (3, "new")])
def test_a_kill_leaves_all_of_the_old_or_all_of_the_new(tmp_path, step, expected):
    commit(tmp_path, files("old"))
    command = [sys.executable, "-c", KILLED_AT_STEP, tmp_path, str(step)]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 9
    assert stored(tmp_path) == files(expected)
    commit(tmp_path, {})
    assert [path.name for path in tmp_path.iterdir()] == ["web"]


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    commit(tmp_path, files("old"))
    write = Path.write_bytes

    def until_full(path, data):
        if path.name == "k.c.yaml":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", until_full)
    with pytest.raises(HarnessError, match="No space left on device; no snapshot was changed"):
        commit(tmp_path, files("new"))
    assert stored(tmp_path) == files("old")
    assert [path.name for path in tmp_path.iterdir()] == ["web"]


def test_ctrl_c_while_files_are_moved_leaves_the_update_finished(tmp_path, monkeypatch):
    commit(tmp_path, files("old"))
    move = Path.replace

    def interrupt_once(path, target):
        move(path, target)
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        commit(tmp_path, files("new"))
    assert {path.name: path.read_bytes() for path in tmp_path.rglob("*.yaml")} == files("new")


def test_runs_at_once_never_see_a_mixture(tmp_path):
    def turn(value):
        commit(tmp_path, files(value))
        return stored(tmp_path)

    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(turn, range(24)))
    whole = [files(value) for value in range(24)]
    assert all(state in whole for state in seen)


def test_no_name_leads_out_of_the_folder(tmp_path):
    body = canonical_json({"kind": "../..", "metadata": {"name": "/../x\\..\\y"}})
    commit(tmp_path / "snapshots", to_files({CaseKey("../../out", "1.34"): [body]}))
    assert {path.parent for path in tmp_path.rglob("*.yaml")} == {tmp_path / "snapshots/web"}
    with pytest.raises(HarnessError, match="can't be the name"):
        commit(tmp_path / "snapshots", files(1), chart="../out")


@pytest.mark.parametrize(
    ("kind", "name", "file"),
    [
        ("ClusterRole", "system:Reader", "clusterrole.system_reader.yaml"),
        ("Aux", "a", "_aux.a.yaml"),
        ("Config", "a*?|<>", "config.a_____.yaml"),
        ("K", "n" * 253, f"k.{'n' * 98}.yaml"),
    ],
)
def test_file_names_are_valid_on_windows_and_objects_that_share_one_are_both_kept(kind, name, file):
    snapshot = {
        CASE: sorted(canonical_json({"kind": kind, "metadata": {"name": n}}) for n in (name, name.upper()))
    }
    assert sorted(to_files(snapshot)) == sorted([file, "cases.yaml"])
    assert from_files(to_files(snapshot), "web") == snapshot


def test_an_unfinished_update_from_a_stranger_moves_nothing_out_of_the_folder(tmp_path):
    (tmp_path / "outside").mkdir()
    commit(tmp_path / "snapshots/.update-final", files("theirs"))
    (tmp_path / "snapshots/web").symlink_to(tmp_path / "outside")
    with pytest.raises(HarnessError, match="symbolic link"):
        stored(tmp_path / "snapshots")
    assert list((tmp_path / "outside").iterdir()) == []


@pytest.mark.parametrize("link", ["web", "web/k.a.yaml"])
def test_a_symbolic_link_is_not_followed(tmp_path, link):
    commit(tmp_path / "elsewhere", files("theirs"))
    path = tmp_path / "snapshots" / link
    path.parent.mkdir(parents=True)
    path.symlink_to(tmp_path / "elsewhere" / link)
    with pytest.raises(HarnessError, match="symbolic link"):
        commit(tmp_path / "snapshots", files("ours"))
    assert stored(tmp_path / "elsewhere") == files("theirs")


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    (tmp_path / "web").mkdir()
    (tmp_path / "web/cases.yaml").write_text("mine: 1\n")
    with pytest.raises(HarnessError, match="didn't write this"):
        commit(tmp_path, files(1))
    assert [path.read_text() for path in tmp_path.rglob("*.yaml")] == ["mine: 1\n"]


@pytest.mark.parametrize("number", [b"2", b'"2"'])
def test_a_newer_format_asks_for_an_upgrade(tmp_path, number):
    commit(tmp_path, {"cases.yaml": b"helm-harness-snapshot: " + number})
    with pytest.raises(HarnessError, match=r"format 2.*upgrade helm-harness"):
        stored(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_read_the_same(tmp_path, encoding):
    plain = files("é\nb\n")
    commit(
        tmp_path, {name: data.decode().replace("\n", "\r\n").encode(encoding) for name, data in plain.items()}
    )
    assert from_files(stored(tmp_path), "web") == from_files(plain, "web")


def test_a_merge_conflict_is_named_with_its_line():
    broken = files(1)
    broken["k.a.yaml"] = broken["k.a.yaml"].replace(b"  v: 1\n", b"<<<<<<< HEAD\n  v: 1\n")
    with pytest.raises(HarnessError, match=r"web/k\.a\.yaml:\d+: not valid YAML.*helm-harness update"):
        from_files(broken, "web")


def test_another_kubernetes_version_changes_only_the_index():
    one = {
        CASE: [canonical_json({"kind": "K"})],
        CaseKey("ha", "1.34"): [canonical_json({"kind": "K", "ha": 1})],
    }
    two = one | {key._replace(kube_version="1.35"): texts for key, texts in one.items()}
    assert [name for name, data in to_files(two).items() if data != to_files(one)[name]] == ["cases.yaml"]
