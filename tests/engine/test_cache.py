import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import harness
from harness.commands.check import check
from harness.engine.options import Options
from harness.engine.session import open_session
from harness.model import Finding, Severity
from harness.model.paths import Key
from harness.plan.planner import make_plan
from harness.plan.selection import Selection
from harness.report.formats.json import write
from harness.system.store import Store, digest
from tests.charts import settings_chart
from tests.support import cli, json_report, write_files

# Each file takes a word. The policy repeats all that it can see, so every edit changes the report.
EDITS = {
    "web/values.yaml": "level: {}\nextra: none",
    "web/ci/a.yaml": "extra: {}",
    "web/files/note.txt": "{}",
    "web/templates/_helpers.tpl": '{{{{ define "word" }}}}{}{{{{ end }}}}',
    "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\nappVersion: {}\ndependencies: [{{name: base, version: '*', repository: file://../base}}]",
    "base/templates/_base.tpl": '{{{{ define "base" }}}}{}{{{{ end }}}}',
    "cluster/objects.yaml": "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: there}}, data: {{a: {}}}}}",
    "policies/echo.yaml": """
        - id: all
          match: {{kinds: [ConfigMap]}}
          require: "false"
          message: "{} ${{object.data.all}} ${{cluster.features}}"
    """,
    "harness.yaml": """
        policies: [policies]
        clusters: {{c: {{features: [{}], objects: [cluster]}}}}
        charts: {{web: {{cluster: c}}}}
    """,
}
FIXED = {
    "base/Chart.yaml": "apiVersion: v2\nname: base\nversion: 1.0.0\ntype: library",
    "web/templates/all.yaml": """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: all}
        data:
          all: >-
            {{ .Values.level }} {{ .Values.extra }} {{ .Files.Get "files/note.txt" }} {{ include "word" . }}
            {{ .Chart.AppVersion }} {{ include "base" . }} {{ (lookup "v1" "ConfigMap" "default" "there").data.a }}
            {{ .Capabilities.HelmVersion.Version }}
    """,
}


@pytest.fixture
def cache(tmp_path, monkeypatch, helm4):
    monkeypatch.setenv("HELM", str(helm4))
    monkeypatch.setenv("HELM_HARNESS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def helm_calls(tmp_path, monkeypatch, helm4, cache):
    """The real Helm behind a script that notes each command; returns and forgets the notes."""
    log, script = tmp_path / "calls", tmp_path / "helm"
    script.write_text(f'#!/bin/sh\necho "$1" >> "{log}"\nexec "{helm4}" "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("HELM", str(script))

    def calls():
        noted = sorted(call for call in log.read_text().split() if call != "version")
        log.write_text("")
        return noted

    return calls


def report(use_cache):
    with open_session(make_plan(Selection()), Options(jobs=1, cache=use_cache)) as session:
        return write(check(session))


def test_after_any_edit_the_cache_says_what_a_fresh_run_says(tmp_path, monkeypatch, cache, helm3):
    folder = write_files(
        tmp_path / "repo", FIXED | {name: text.format("first") for name, text in EDITS.items()}
    )
    monkeypatch.chdir(folder)
    chance = random.Random(8)
    previous = report(use_cache=True)
    for step, name in enumerate(chance.sample([*EDITS, "helm"], len(EDITS) + 1)):
        if name == "helm":
            monkeypatch.setenv("HELM", str(helm3))
        else:
            # The same length and time, so that only the content tells.
            before = (folder / name).stat()
            write_files(folder, {name: EDITS[name].format(f"wor{step:02}")})
            os.utime(folder / name, ns=(before.st_atime_ns, before.st_mtime_ns))
        cached = report(use_cache=True)
        assert cached != previous, name
        assert cached == report(use_cache=False) == report(use_cache=True), name
        previous = cached


def test_a_change_to_our_own_rules_is_not_hidden(tmp_path, cache):
    package = os.path.dirname(harness.__file__)  # noqa: PTH120
    for name in ("harness", "policies", "schemas"):
        shutil.copytree(f"{package}/../{name}", tmp_path / "copy" / name)
    write_files(tmp_path, {"charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0"})
    copied = {"PYTHONPATH": str(tmp_path / "copy")}
    assert "give the case values" in cli("check", "charts", cwd=tmp_path, env=copied).stdout
    rule = tmp_path / "copy/harness/rules/render/failures.py"
    rule.write_text(rule.read_text().replace("give the case values", "a new remedy"))
    assert "a new remedy" in cli("check", "charts", cwd=tmp_path, env=copied).stdout


def test_only_what_changed_is_rendered_and_versions_share_a_render(tmp_path, helm_calls, cache, monkeypatch):
    for name in ("a", "b"):
        settings_chart(tmp_path / "repo" / name)
    arguments = "check", "--kube-version=1.32,1.33,1.34"
    first = json_report(*arguments, cwd=tmp_path / "repo")
    assert helm_calls() == ["lint", "lint", "template", "template"]

    shutil.move(tmp_path / "repo", tmp_path / "elsewhere")
    monkeypatch.setenv("HELM_HARNESS_CACHE", str(shutil.move(cache, tmp_path / "restored")))
    assert json_report(*arguments, cwd=tmp_path / "elsewhere") == first
    assert helm_calls() == []

    write_files(tmp_path, {"elsewhere/a/templates/new.yaml": "# nothing"})
    json_report(*arguments, cwd=tmp_path / "elsewhere")
    assert helm_calls() == ["lint", "template"]


def test_concurrent_runs_damage_and_an_unusable_folder_change_no_result(tmp_path, cache):
    folder = settings_chart(tmp_path / "web", {"ci/a.yaml": "level: 3"})
    expected = json_report("check", "--no-cache", cwd=folder)
    assert not cache.exists()
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: json_report("check", cwd=folder), range(2))) == [expected] * 2

    entries = sorted((cache / "results").iterdir())
    assert {path.stat().st_mode & 0o077 for path in (cache, cache / "results", *entries)} == {0}
    entries[0].write_bytes(entries[1].read_bytes())
    for entry in entries[1:]:
        entry.write_bytes(entry.read_bytes()[:-5])
    assert json_report("check", cwd=folder) == expected

    (tmp_path / "file").touch()
    unusable = {"HELM_HARNESS_CACHE": str(tmp_path / "file/cache"), "TMPDIR": str(tmp_path)}
    assert json_report("check", cwd=folder, env=unusable) == expected


def test_the_cache_keeps_the_newest_entries_within_its_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("HELM_HARNESS_CACHE_MB", "1")
    store = Store(tmp_path)
    for age, key in enumerate("abcd"):
        store.put(key, bytes(400_000))
        os.utime(tmp_path / key, (0, 1000 - age))
    assert store.get("d") is not None
    store.trim()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "d"]


def test_the_cache_loads_data_and_calls_nothing(tmp_path):
    class Call:
        def __init__(self, *call):
            self.call = call

        def __reduce__(self):
            return self.call

    store, made = Store(tmp_path), tmp_path / "made"
    finding = Finding("a/b", Severity.ERROR, "wrong", path=(Key("a"), 1), values={"a": [1.5, b"", None]})
    store.put("data", (finding, frozenset("a")))
    assert store.get("data") == (finding, frozenset("a"))
    for call in Call(os.mkdir, (str(made),)), Call(digest, ("a",)), Call(Store, ("a",)):
        store.put("call", [call])
        assert store.get("call") is None
    assert not made.exists()


def test_help_imports_no_library():
    code = "import sys; from harness.cli.main import build_parser; build_parser([]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "argparse" in loaded
    assert not {"yaml", "dataclasses", "harness.model"} & set(loaded)
