import io
import subprocess
import tarfile

import pytest

from harness.chart.files import read_chart_files, unpack
from harness.chart.loader import load_source
from harness.model import HarnessError
from tests.support import write_chart


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def test_we_read_the_files_that_helm_packages(tmp_path, helm4):
    names = [
        "a.bak",
        "sub/b.bak",
        "top.txt",
        "sub/top.txt",
        "docs/x",
        "sub/docs",
        "sub/deep/y.md",
        "sub/y.md",
    ]
    files = dict.fromkeys([*names, "templates/.hidden", "templates/a.yaml"], "")
    chart = write_chart(
        tmp_path / "c", {**files, ".helmignore": "# note\n*.bak\n/top.txt\ndocs/\nsub/*.md\n"}
    )
    subprocess.run([helm4, "package", chart], cwd=tmp_path, check=True, capture_output=True)
    assert list(read_chart_files(chart)) == [".helmignore", *read_chart_files(tmp_path / "c-1.0.0.tgz")]
    assert "sub/deep/y.md" in read_chart_files(chart)


def test_packaged_subcharts_are_unpacked(tmp_path):
    chart = write_chart(tmp_path / "c", {"charts/plain/Chart.yaml": "name: plain"})
    (chart / "charts/db-1.0.0.tgz").write_bytes(
        archive({"db/Chart.yaml": b"name: db", "db/values.yaml": b"a: yes"})
    )
    found = [(sub.name, sub.label, sub.values) for sub in load_source(chart, "c").subcharts]
    assert found == [("db", "c/charts/db-1.0.0.tgz", {"a": True}), ("plain", "c/charts/plain", {})]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (archive({"c/../../x": b""}), "outside the chart"),
        (archive({"c/big": bytes(200_000)}), "more than the limit"),
        (b"not gzip", "not a chart archive"),
    ],
    ids=["escape", "large", "damaged"],
)
def test_bad_archives_are_refused(data, cause):
    with pytest.raises(HarnessError, match=cause):
        unpack(data, "c.tgz", room=100_000)
