"""Each fault ends in one message, with no process and no temporary file left behind."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.charts import rules_of, settings_chart
from tests.support import cli, json_report, write_chart

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts and signals")

ENDLESS = "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}"


@pytest.fixture
def helm_with(tmp_path, helm4):
    """The environment for a Helm that first runs a shell command whenever it is asked to render."""

    def wrap(command, asked="template"):
        script = tmp_path / "helm"
        script.write_text(f'#!/bin/sh\ncase "$1" in {asked}) {command};; esac\nexec "{helm4}" "$@"\n')
        script.chmod(0o755)
        (tmp_path / "tmp").mkdir()
        return {
            "HELM": str(script),
            "TMPDIR": str(tmp_path / "tmp"),
            "HELM_HARNESS_CACHE": str(tmp_path / "cache"),
        }

    return wrap


def alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_template_that_never_ends_is_stopped_once_and_not_cached(tmp_path, helm_with):
    write_chart(tmp_path / "web", {"templates/a.yaml": ENDLESS})
    env = helm_with(f"echo $$ >> {tmp_path}/pids") | {"HELM_HARNESS_TIMEOUT": "2"}
    [finding] = json_report("check", "web", "--kube-version=1.33,1.34", cwd=tmp_path, env=env)["findings"]
    assert (finding["rule"], finding["message"]) == (
        "render/stopped",
        "Helm did not finish within the limit of 2 s",
    )
    assert [alive(int(pid)) for pid in (tmp_path / "pids").read_text().split()] == [False]
    assert not list((tmp_path / "cache/results").iterdir())


def test_a_helm_that_is_killed_is_a_finding(tmp_path, helm_with):
    settings_chart(tmp_path / "web")
    [finding] = json_report("check", "web", cwd=tmp_path, env=helm_with("kill -9 $$"))["findings"]
    assert (finding["rule"], finding["message"]) == ("render/stopped", "Helm was killed by signal 9")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory that is enforced")
def test_a_helm_that_runs_out_of_memory_shows_no_go_traceback(tmp_path, helm_with):
    write_chart(tmp_path / "web", {"templates/a.yaml": '{{ repeat 2000000000 "x" }}'})
    env = helm_with("ulimit -d 1000000", "template|lint")
    [finding] = json_report("check", "web", cwd=tmp_path, env=env)["findings"]
    assert (finding["rule"], finding["message"]) == ("render/stopped", "Helm ran out of memory")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("kill -9 $$", "was killed by signal 9"),
        ("echo 'panic: boom' >&2; exit 2", "ended with status 2 and no report: panic: boom"),
        ("echo garbage; exit 0", "ended with status 0 and no report"),
        ("exit 1", "ended with status 1 and no report"),
    ],
)
def test_a_lint_that_dies_is_a_crashed_check(tmp_path, helm_with, command, cause):
    settings_chart(tmp_path / "web")
    done = cli("check", "web", cwd=tmp_path, env=helm_with(command, "lint"))
    assert done.returncode != 0
    assert "lint/check-crashed" in done.stdout
    assert f"`helm lint` {cause}" in done.stdout


def test_warnings_from_helm_change_nothing(tmp_path, helm_with):
    settings_chart(tmp_path / "web")
    noisy = helm_with("echo 'WARNING: old plugin' >&2; echo 'Pulled: x'")
    report = json_report("check", "web", cwd=tmp_path, env=noisy)
    assert (rules_of(report), report["summary"]["objects"]) == ([], 1)


def test_a_killed_worker_is_one_message(tmp_path, helm_with):
    settings_chart(tmp_path / "web", {"ci/a.yaml": "level: a"})
    done = cli("check", "web", "--jobs=2", cwd=tmp_path, env=helm_with("kill -9 $PPID; exit"))
    assert done.returncode == 2
    assert (
        done.stderr == "helm-harness: a worker process was killed, perhaps for lack of memory: try --jobs 1\n"
    )


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("stop", "status", "said"), [("SIGINT", 130, "helm-harness: interrupted\n"), ("SIGTERM", 143, "")]
)
def test_an_interrupted_run_leaves_nothing(tmp_path, helm_with, jobs, stop, status, said):
    write_chart(tmp_path / "web", {"templates/a.yaml": ENDLESS, "ci/a.yaml": "a: 1"})
    pids = tmp_path / "pids"
    pids.touch()
    run = subprocess.Popen(
        [sys.executable, "-m", "harness", "check", "web", f"--jobs={jobs}"],
        cwd=tmp_path,
        env=os.environ | helm_with(f"echo $$ $PPID >> {pids}", "template|lint"),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    wait_until(lambda: len(pids.read_text().split()) == 2 * jobs)
    os.killpg(run.pid, getattr(signal, stop))
    assert (run.communicate()[1], run.returncode) == (said, status)
    assert not any(alive(int(pid)) for pid in pids.read_text().split())
    assert not list((tmp_path / "tmp").iterdir())


def test_a_closed_pipe_is_silent(tmp_path):
    settings_chart(tmp_path / "web")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "harness", "list"], cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_home_folder_that_is_not_there(tmp_path, helm4):
    settings_chart(tmp_path / "web")
    homeless = {
        "HOME": os.devnull,
        "XDG_CACHE_HOME": "",
        "HELM_HARNESS_CACHE": "",
        "HELM": str(helm4),
        "TMPDIR": str(tmp_path),
    }
    assert json_report("check", "web", cwd=tmp_path, env=homeless)["summary"]["objects"] == 1


def test_a_report_does_not_follow_a_link_out_of_the_repository(tmp_path):
    folder = settings_chart(tmp_path / "web")
    (tmp_path / "precious").write_text("mine")
    (folder / "report.txt").symlink_to("../precious")
    done = cli("check", "-o", "report.txt", "--format=json", "-o", "/dev/stderr", cwd=folder)
    assert (tmp_path / "precious").read_text() == "mine"
    assert "Passed" in (folder / "report.txt").read_text()
    assert done.stderr.startswith('{\n  "version": 1')


def test_a_report_that_can_t_be_written(tmp_path):
    settings_chart(tmp_path / "web")
    done = cli("check", "--output", "web/values.yaml/report.txt", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith("helm-harness: web/values.yaml/report.txt: cannot be written: ")
