"""The server's processes and folder end with the run, however that ends."""

import json
import os
import signal
import subprocess
import sys

import pytest

from harness.model import HarnessError
from harness.server import builds
from harness.server.pool import ServerPool
from harness.server.process import Server
from tests.custom_resources import crd, ruled, stream
from tests.processes import running, wait_for
from tests.support import write_chart

CONFIG_MAP = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"


class Run:
    """A Python process with a temporary folder of its own."""

    def __init__(self, folder, *arguments, **environment):
        builds.installed_programs(34, offline=False)
        self.temporary = folder / ("longer-than-a-socket-path-" * 4)
        self.temporary.mkdir()
        self.process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env={**os.environ, "TMPDIR": str(self.temporary), **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.started = set()

    def look(self):
        """Notes each keeper, etcd and kube-apiserver that the run has now."""
        now = running()
        keepers = {pid for pid, (_, command) in now.items() if f"keeper.py {self.temporary}" in command}
        self.started |= keepers | {pid for pid, (parent, _) in now.items() if parent in keepers}
        return len(self.started)

    def finish(self):
        wait_for(lambda: self.look() is not None and self.process.poll() is not None)
        return self.process.communicate()

    def has_cleaned_up(self):
        return self.started.isdisjoint(running()) and not list(self.temporary.glob("helm-harness-server-*"))


def validate(folder):
    (folder / "a.yaml").write_text(CONFIG_MAP)
    return Run(folder, "-m", "harness", "validate", "a.yaml", "--server", "--kube-version=1.34")


def test_one_server_judges_each_chart_by_its_own_crd_past_any_proxy(tmp_path, helm4, listener):
    for name, wanted in ("picky", "62"), ("content", "61"):
        definition = crd(ruled("{type: string, maxLength: 9}", f"'%x'.format([self]) == '{wanted}'"))
        template = "apiVersion: example.com/v1\nkind: Widget\n{{/* */}}\nmetadata: {name: w}\nspec: {{ .Values.a }}\n"
        files = {"crds/widget.yaml": stream(definition), "templates/w.yaml": template, "values.yaml": "a: a"}
        write_chart(tmp_path / name, files)
    names = "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY"
    proxies = {**dict.fromkeys(names, f"http://{listener.address}"), "NO_PROXY": "", "no_proxy": ""}
    flags = "--server", "--kube-version=1.34", "--jobs=2", "--format=json", "--offline"
    run = Run(tmp_path, "-m", "harness", "check", "picky", "content", *flags, HELM=str(helm4), **proxies)
    report = json.loads(run.finish()[0])
    assert [(found["rule"], found["file"], found["line"], found["path"]) for found in report["findings"]] == [
        ("api/server-refused", "picky/templates/w.yaml", 5, "spec")
    ]
    assert report["summary"]["unchecked"] == 0
    assert len(run.started) == 3
    assert run.has_cleaned_up()
    assert not listener.was_called


def test_ctrl_c_ends_the_server(tmp_path):
    run = validate(tmp_path)
    wait_for(lambda: run.look() == 3)
    os.killpg(run.process.pid, signal.SIGINT)
    assert "Traceback" not in run.finish()[1]
    assert run.process.returncode not in (0, 1)
    assert run.has_cleaned_up()


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_the_control_plane_and_helm_end_in_the_middle_of_a_rehearsal(tmp_path, helm3, end):
    # With no operator to remove the finalizer, Helm 3's upgrade waits for this hook's deletion.
    held = "{name: a, finalizers: [example.com/a], annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}"
    write_chart(tmp_path / "web", {"templates/a.yaml": CONFIG_MAP.replace("{name: a}", held)})
    run = Run(tmp_path, "-m", "harness", "check", "web", "--rehearse", "--kube-version=1.34", HELM=str(helm3))

    def upgrading():
        commands = running().items()
        return {pid for pid, (_, command) in commands if " upgrade " in command and str(tmp_path) in command}

    run.started |= wait_for(upgrading)
    assert run.look() == 5
    os.killpg(run.process.pid, end)
    assert "Traceback" not in run.finish()[1]
    assert wait_for(run.has_cleaned_up)


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_the_server_ends_when_the_run_is_killed(tmp_path, end):
    run = validate(tmp_path)
    wait_for(lambda: run.look() == 3)
    run.process.send_signal(end)
    run.finish()
    assert wait_for(run.has_cleaned_up)


def test_a_worker_that_outlives_the_run_does_not_keep_the_server(tmp_path):
    script = """if True:
        import os, sys
        from harness.server.process import Server
        server = Server(34)
        if os.fork():
            os.kill(os.getpid(), 9)
        sys.stdin.read()
    """
    run = Run(tmp_path, "-c", script)
    wait_for(lambda: run.look() == 3 and run.process.poll() is not None)
    assert wait_for(run.has_cleaned_up)
    run.finish()


def test_bad_input_ends_the_server(tmp_path):
    (tmp_path / "empty.yaml").write_text("# nothing")
    run = Run(tmp_path, "-m", "harness", "validate", "empty.yaml", "--server", "--kube-version=1.34")
    assert "holds no object" in run.finish()[1]
    assert (run.process.returncode, len(run.started)) == (2, 3)
    assert run.has_cleaned_up()


def test_a_server_that_does_not_start_says_why(tmp_path, monkeypatch):
    command = builds.apiserver_command
    monkeypatch.setattr(builds, "apiserver_command", lambda *given: [*command(*given), "--no-such-flag"])
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(HarnessError, match=r"1\.34 did not start: .*no-such-flag"):
        Server(34)
    assert list(tmp_path.iterdir()) == []


def test_what_etcd_writes_later_does_not_hide_why(monkeypatch):
    # The real programs, with the server's end held back until etcd has written after it.
    etcd, apiserver = builds.etcd_command, builds.apiserver_command
    late = 'until [ -e ended ]; do sleep 0.05; done; "$@" --version; touch written; exec "$@"'
    early = '"$@" --no-such-flag; touch ended; until [ -e written ]; do sleep 0.05; done'
    monkeypatch.setattr(builds, "etcd_command", lambda *given: ["/bin/sh", "-c", late, "-", *etcd(*given)])
    monkeypatch.setattr(
        builds, "apiserver_command", lambda *given: ["/bin/sh", "-c", early, "-", *apiserver(*given)]
    )
    with pytest.raises(HarnessError, match=r"1\.34 did not start: .*no-such-flag"):
        Server(34)


@pytest.mark.parametrize(("minor", "nearest"), [(37, "1.34"), (27, "1.25 or 1.29"), (16, "1.17")])
def test_a_version_with_no_build_names_the_nearest_before_anything_starts(
    minor, nearest, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(HarnessError, match=rf"no kube-apiserver 1\.{minor}; the nearest is {nearest} "):
        ServerPool().start([24, minor])
    assert list(tmp_path.iterdir()) == []
