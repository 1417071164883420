"""Generates a Flux repository whose working tree bumps the chart of one release."""

import subprocess
from pathlib import Path

from benchmarks.charts import write_chart

_REPOSITORY = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts}
spec: {url: "https://charts.example.com"}
"""
_RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: app{index}
spec:
  chart:
    spec:
      chart: app
      version: {version}
      sourceRef: {{kind: HelmRepository, name: charts}}
  values:
    replicas: 2
    level: debug
"""


def write_bump(folder: Path, releases: int) -> Path:
    """Return the repository. Both versions of its chart lie in `../mirror`, and the new one renames a key."""
    write_chart(folder / "mirror/old/app")
    new = write_chart(folder / "mirror/new/app")
    for name, before, after in [
        ("Chart.yaml", "1.0.0", "2.0.0"),
        ("values.yaml", "level:", "logLevel:"),
        ("templates/workload.yaml", ".Values.level", ".Values.logLevel"),
    ]:
        (new / name).write_text((new / name).read_text().replace(before, after))
    (root := folder / "repository").mkdir()
    (root / "charts.yaml").write_text(_REPOSITORY)
    for index in range(releases):
        (root / f"app{index}.yaml").write_text(_RELEASE.format(index=index, version="1.0.0"))
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for step in ["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--message=releases"]:
        subprocess.run([*git, *step], cwd=root, check=True, capture_output=True)
    (root / "app0.yaml").write_text(_RELEASE.format(index=0, version="2.0.0"))
    return root
