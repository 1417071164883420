import os
import subprocess
import sys
import time

from tests.support import cli, write_chart, write_files

CHANGES = {
    "a new ci file": {"charts/web/ci/b.yaml": "{}"},
    "a first ci file": {"charts/db/ci/a.yaml": "{}"},
    "a chart in a folder that had none": {"charts/more/api/Chart.yaml": "name: api"},
    "a kubeVersion": {"charts/db/Chart.yaml": "name: db\nkubeVersion: <1.30"},
    "a config above": {"harness.yaml": "kube-versions: [1.30]"},
}


def imports_yaml(folder):
    code = "import sys; from harness.cli.main import main; main(['list']); sys.exit('yaml' in sys.modules)"
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True).returncode == 1


def test_a_repeated_list_is_recalled_until_anything_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("HELM_HARNESS_CACHE", str(tmp_path / "cache"))
    roots = {what: tmp_path / str(index) for index, what in enumerate(CHANGES)}
    for root in roots.values():
        write_chart(root / "charts/web", {"ci/a.yaml": "{}"})
        write_chart(root / "charts/db", {})
        (root / "charts/more").mkdir()
    before = cli("list", cwd=root / "charts").stdout
    time.sleep(2.1)  # Files that have just changed are not trusted.

    for what, root in roots.items():
        assert imports_yaml(root / "charts")
        assert not imports_yaml(root / "charts")
        assert cli("list", cwd=root / "charts").stdout == before
        write_files(root, CHANGES[what])
        fresh = cli("list", cwd=root / "charts", env={"HELM_HARNESS_CACHE": os.devnull, "TMPDIR": str(root)})
        assert cli("list", cwd=root / "charts").stdout == fresh.stdout != before, what
