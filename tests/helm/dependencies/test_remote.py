import base64
import http.client
import os
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.model import HarnessError
from harness.system.programs import install
from tests.helm.dependencies.charts import chart, only_finding, render
from tests.support import cli, json_report, write_files

PASSWORD = "open-sesame"


def helm(*arguments, program=None):
    subprocess.run([program or os.environ["HELM"], *arguments], check=True, capture_output=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Handler(SimpleHTTPRequestHandler):
    """Serves files, or passes requests on to a registry; either may be behind a password."""

    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        expected = "Basic " + base64.b64encode(f"user:{PASSWORD}".encode()).decode()
        if server.private and self.headers["Authorization"] != expected:
            self.answer(401, [("WWW-Authenticate", 'Basic realm="charts"'), ("Content-Length", "0")], b"")
        elif server.registry:
            connection = http.client.HTTPConnection(server.registry)
            connection.request(self.command, self.path, headers=dict(self.headers))
            reply = connection.getresponse()
            headers = [header for header in reply.getheaders() if header[0] != "Transfer-Encoding"]
            self.answer(reply.status, headers, reply.read())
            connection.close()
        else:
            super().do_GET()

    do_HEAD = do_GET

    def answer(self, status, headers, body):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder=None, *, registry=None, private=False):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.asked, server.private, server.registry = [], private, registry
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"oci://{server.host}/charts" if registry else f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def packages(tmp_path_factory, helm4):
    folder = tmp_path_factory.mktemp("packages")
    sources = [chart(folder / version / "db", version=version) for version in ("1.0.0", "1.1.0", "2.0.0")]
    helm("package", *sources, "--destination", folder, program=helm4)
    helm("repo", "index", folder, program=helm4)
    return folder


@pytest.fixture(scope="module")
def registry(packages, helm4):
    """Its address, or why there is none."""
    try:
        crane = install("crane", None, "crane")
    except HarnessError as error:
        yield error
        return
    port = free_port()
    with subprocess.Popen(
        [crane, "registry", "serve", f"--address=127.0.0.1:{port}"], stderr=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            for package in packages.glob("*.tgz"):
                helm("push", package, f"oci://127.0.0.1:{port}/charts", "--plain-http", program=helm4)
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(params=["http", "oci"])
def serve(request, packages, registry):
    if request.param == "http":
        return partial(serving, packages)
    if isinstance(registry, HarnessError):
        pytest.skip(f"no OCI registry to test against: {registry}")
    return partial(serving, registry=registry)


def test_a_download_is_announced_and_happens_once(tmp_path, serve, each_helm):
    with serve() as server:
        app = chart(tmp_path / "app", ("db", "1.x", server.url))
        with ThreadPoolExecutor() as pool:
            runs = list(pool.map(render, [app, app]))
    assert [charts for charts, _ in runs] == [["app-1.0.0", "db-1.1.0"]] * 2
    assert "".join(said for _, said in runs) == f"helm-harness: downloading db 1.x from {server.url}\n"
    assert render(app, "--offline") == (["app-1.0.0", "db-1.1.0"], "")
    assert sorted(path.name for path in app.iterdir()) == ["Chart.yaml", "templates"]


def test_the_lock_file_decides_until_the_chart_outgrows_it(tmp_path, serve):
    lock = {"Chart.lock": "dependencies: [{name: db, version: 1.0.0}]"}
    with serve() as server:
        assert "db-1.0.0" in render(chart(tmp_path / "a", ("db", "1.x", server.url), files=lock))[0]
        assert "db-2.0.0" in render(chart(tmp_path / "b", ("db", "2.x", server.url), files=lock))[0]
        finding = only_finding(chart(tmp_path / "c", ("db", "9.x", server.url)))
    assert finding["message"].startswith(f"needs db 9.x, but Helm could not fetch it from {server.url}: ")


def test_the_users_credentials_are_used(tmp_path, serve, each_helm):
    with serve(private=True) as server:
        app = chart(tmp_path / "app", ("db", "2.0.0", server.url))
        assert "credentials" in only_finding(app)["hint"]
        login = (
            ("registry", "login", server.host, "--plain-http")
            if server.registry
            else ("repo", "add", "mine", server.url)
        )
        helm(*login, "--username=user", f"--password={PASSWORD}")
        assert "db-2.0.0" in render(app)[0]


def test_a_repository_by_name_from_the_config_or_from_helm(tmp_path, packages):
    with serving(packages) as server:
        app = chart(tmp_path / "app", ("db", "1.0.0", "@ours", "old"), ("db", "2.0.0", "alias:added", "new"))
        write_files(app, {"harness.yaml": f"repositories: {{ours: '{server.url}'}}"})
        helm("repo", "add", "added", server.url)
        server.asked.clear()
        assert render(app)[0] == ["app-1.0.0", "new-2.0.0", "old-1.0.0"]
    assert server.asked.count("/index.yaml") == 1


def test_a_sibling_stands_in_only_when_the_repository_fails(tmp_path, packages):
    chart(tmp_path / "db", version="1.5.0")
    with serving(packages) as server:
        assert "db-1.1.0" in render(chart(tmp_path / "a", ("db", "1.x", server.url)))[0]
    charts, said = render(chart(tmp_path / "b", ("db", "^1.2", server.url)))
    assert "db-1.5.0" in charts
    assert f"{server.url} can't be reached (connection refused)" in said


def test_a_password_in_the_url_is_not_printed(tmp_path):
    app = chart(tmp_path / "app", ("db", "1.x", f"http://user:{PASSWORD}@127.0.0.1:{free_port()}"))
    done = cli("check", cwd=app)
    assert "can't be reached" in done.stdout
    assert PASSWORD not in done.stdout + done.stderr


def test_a_broken_archive_is_not_kept(tmp_path, packages):
    site = write_files(tmp_path / "site", {"db-1.0.0.tgz": "<html>"})
    (site / "index.yaml").write_bytes((packages / "index.yaml").read_bytes())
    with serving(site) as server:
        app = chart(tmp_path / "app", ("db", "1.0.0", server.url))
        assert "needs db 1.0.0" in only_finding(app)["message"]
        (site / "db-1.0.0.tgz").write_bytes((packages / "db-1.0.0.tgz").read_bytes())
        proxy = f"http://127.0.0.1:{free_port()}"
        assert "db-1.0.0" in render(app, env={"http_proxy": proxy, "no_proxy": ""})[0]


def reference_to(server):
    return [f"{server.url}/db"] if server.registry else ["db", f"--repo={server.url}"]


def rendered_version(*arguments, cwd):
    done = cli("render", *arguments, cwd=cwd)
    return next(
        (version for version in ("1.0.0", "1.1.0", "2.0.0") if f"db-{version}" in done.stdout), done.stderr
    )


def test_a_chart_is_named_by_reference(tmp_path, serve):
    with serve() as server:
        assert rendered_version(*reference_to(server), cwd=tmp_path) == "2.0.0"
        assert rendered_version(*reference_to(server), "--version=1.x", cwd=tmp_path) == "1.1.0"
        [finding] = json_report("check", *reference_to(server), "--version=9.0.0", cwd=tmp_path)["findings"]
    assert finding["rule"] == "render/missing-dependency"
    assert finding["message"].startswith("needs db 9.0.0, but Helm could not fetch it")
    assert " --version 9.0.0" in finding["reproduce"] and server.url in finding["reproduce"]


def test_a_chart_in_the_config_is_fetched_with_the_users_credentials(tmp_path, serve):
    with serve(private=True) as server:
        source = f"chart: '{server.url}/db'" if server.registry else f"chart: db, repo: '{server.url}'"
        write_files(tmp_path, {"harness.yaml": f"charts:\n  ours: {{{source}, version: 1.0.0}}"})
        assert "credentials" in json_report("check", cwd=tmp_path)["findings"][0]["hint"]
        login = (
            ("registry", "login", server.host, "--plain-http")
            if server.registry
            else ("repo", "add", "mine", server.url)
        )
        helm(*login, "--username=user", f"--password={PASSWORD}")
        report = json_report("check", "--kube-version=1.34", cwd=tmp_path)
    assert [(case["id"], case["objects"]) for case in report["cases"]] == [("ours[defaults-1.34]", 1)]


def test_an_archive_is_named_by_its_url_whose_password_is_not_printed(tmp_path, packages):
    with serving(packages, private=True) as server:
        url = f"http://user:{PASSWORD}@{server.host}/db-1.1.0.tgz"
        assert rendered_version(url, cwd=tmp_path) == "1.1.0"
        done = cli("check", url.replace("1.1.0", "9.0.0"), "--verbose", cwd=tmp_path)
    assert done.returncode == 1 and PASSWORD not in done.stdout + done.stderr


def test_a_mirror_of_archives_or_folders_stands_in_for_any_repository(tmp_path, packages):
    chart(tmp_path / "mirror/any/where/db", version="1.0.0")
    for mirror, version in (packages, "1.1.0"), ("mirror", "1.0.0"):
        flags = "--version=^1.0", f"--mirror={mirror}", "--offline"
        assert rendered_version("oci://registry.example.com/db", *flags, cwd=tmp_path) == version
    app = chart(tmp_path / "app", ("db", "1.x", "https://charts.example.com"))
    write_files(app, {"harness.yaml": "mirror: ../mirror"})
    assert render(app, "--offline")[0] == ["app-1.0.0", "db-1.0.0"]


def test_two_remote_versions_are_compared_and_one_that_is_missing_is_a_finding(tmp_path, serve):
    def diff(old, new):
        return json_report("diff", *reference_to(server), f"--version={new}", f"--from={old}", cwd=tmp_path)

    with serve() as server:
        whole, no_old, no_new = diff("1.x", "2.0.0"), diff("0.9.0", "2.0.0"), diff("1.x", "9.0.0")
    assert [(each["versionBefore"], each["versionAfter"]) for each in whole["charts"]] == [("1.1.0", "2.0.0")]
    assert whole["findings"] == []
    for report, start in (no_old, "the old side needs db 0.9.0, but"), (no_new, "needs db 9.0.0, but"):
        [finding] = report["findings"]
        assert (finding["rule"], finding["severity"]) == ("render/missing-dependency", "error")
        assert finding["message"].startswith(start) and report["changes"] == []
