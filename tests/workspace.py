"""A repository of charts in a temporary folder, and the command line run in this process."""

import json
import subprocess

import pytest

from harness.cli.main import main
from tests.support import write_chart, write_files

WEB = {
    "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\nappVersion: '1.0'\n",
    "values.yaml": "replicas: 1\npassword: first-s3cret\n",
    "templates/deployment.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          labels: {chart: {{ .Chart.Name }}-{{ .Chart.Version }}}
        spec:
          replicas: {{ .Values.replicas }}
          selector:
            matchLabels: {app: web}
          template:
            metadata:
              labels: {app: web}
            spec:
              containers:
                - name: web
                  image: example.com/web:{{ .Chart.AppVersion }}
                  args: ["--db=db://u:{{ .Values.password }}@db"]
        """.replace("}}}", "}} }"),
    "templates/secret.yaml": """
        apiVersion: v1
        kind: Secret
        metadata: {name: web}
        data:
          password: {{ .Values.password | b64enc }}
        """,
}


class Workspace:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def chart(self, path, files=WEB):
        write_chart(self.folder / path, files)

    def write(self, name, text):
        write_files(self.folder, {name: text})

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def run(self, *arguments):
        """The exit status, and all that was printed."""
        status = main([*arguments, "--jobs=1"])
        return status, "".join(self._capsys.readouterr())

    def update(self, *arguments):
        status, text = self.run("update", *arguments)
        assert status == 0, text

    def report(self, *arguments):
        status = main([*arguments, "--jobs=1", "--format=json"])
        out, err = self._capsys.readouterr()
        assert status in (0, 1), err
        return json.loads(out)

    def findings(self, *arguments, family=("snapshot/", "upgrade/")):
        found = self.report("check", *arguments)["findings"]
        return [finding for finding in found if finding["rule"].startswith(family)]

    def snapshots(self):
        root = self.folder / "snapshots"
        return {
            path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*") if path.is_file()
        }

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def commit(self):
        if not (self.folder / ".git").exists():
            self.git("init", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--no-gpg-sign", "--message=change")


@pytest.fixture
def workspace(tmp_path, capsys, monkeypatch, helm4):
    folder = tmp_path / "my repo"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HELM", str(helm4))
    return Workspace(folder, capsys)
