"""A chart renders through our copy exactly when Helm accepts the original, and with the same files."""

import gzip
import io
import os
import random
import re
import subprocess
import tarfile

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from harness.chart.files import HELM_MAX_FILE_BYTES
from tests.chart.test_files import archive
from tests.support import write_chart, write_files

LISTING = """
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: {{ .Chart.Name }} }
    data:
      seen: "{{ .Chart.Name }}{{ range $n, $_ := .Files }} {{ $n }}{{ end }}"
"""
DB = {"db/Chart.yaml": b"{apiVersion: v2, name: db, version: 1.0.0}", "db/notes.md": b""}
DB["db/templates/seen.yaml"] = re.sub(r"(?m)^    ", "", LISTING).encode()
LARGE = bytes(HELM_MAX_FILE_BYTES + 1)


def file(name, data=b""):
    def make(chart):
        (chart / name).parent.mkdir(parents=True, exist_ok=True)
        (chart / name).write_bytes(data() if callable(data) else data)

    return make


def link(name, target):
    def make(chart):
        (chart / name).parent.mkdir(parents=True, exist_ok=True)
        (chart / name).unlink(missing_ok=True)
        (chart / name).symlink_to(target)

    return make


def packaged(extra):
    return file("charts/db-1.0.0.tgz", lambda: archive(DB | extra))


def ignoring(text):
    return file(".helmignore", text.encode())


def with_damaged_header():
    tape = bytearray(gzip.decompress(archive(DB)))
    tape[1024 + 148] ^= 1
    return gzip.compress(tape)


def with_link():
    buffer = io.BytesIO(gzip.decompress(archive(DB)))
    with tarfile.open(fileobj=buffer, mode="a") as tar:
        member = tarfile.TarInfo("db/link")
        member.type, member.linkname = tarfile.SYMTYPE, "/gone"
        tar.addfile(member)
    return gzip.compress(buffer.getvalue())


REFUSED = {
    "dangling link": [link("templates/b.yaml", "../gone")],
    "ignored dangling link": [link("old.bak", "gone"), ignoring("*.bak")],
    "dangling Chart.yaml": [link("Chart.yaml", "gone")],
    "dangling link in .venv": [link(".venv/bin/python", "gone")],
    "loop of links": [link("files/loop", "..")],
    "pipe": [lambda chart: os.mkfifo(chart / "pipe")],
    "double star": [ignoring("**/*.bak")],
    "open bracket that ignores itself": [ignoring(".helmignore\n[a")],
    "double star beside an unpacked archive": [ignoring("*.md\n**"), packaged({})],
    "folder as .helmignore": [file(".helmignore/x")],
    "ignored Chart.yaml": [ignoring("!templates")],
    "stray file": [file("charts/README.md")],
    "stray folder": [file("charts/old/values.yaml")],
    "folder named as an archive": [file("charts/db.tgz/Chart.yaml", DB["db/Chart.yaml"])],
    "stray file in a subchart": [packaged({"db/charts/README.md": b""})],
    "not an archive": [file("charts/db-1.0.0.tgz", b"version https://git-lfs")],
    "damaged header": [file("charts/db-1.0.0.tgz", with_damaged_header)],
    "file beside the archive's folder": [packaged({"._db": b"x"})],
    "large file": [file("big", LARGE)],
    "large file in .git": [file(".git/pack", LARGE)],
    "large archive of small files": [
        file(
            "charts/db.tgz",
            lambda: archive(DB | {f"db/{n}": random.Random(n).randbytes(3 << 20) for n in (1, 2)}),
        )
    ],
    "large hidden file in charts": [file("charts/_big", LARGE)],
}
ACCEPTED = {
    "dangling link in an ignored folder": [link("old/x", "gone"), ignoring("old/")],
    "ignored pipe and large file": [
        lambda chart: os.mkfifo(chart / "a.x"),
        file("b.x", LARGE),
        ignoring("*.x"),
    ],
    "hidden entries in charts": [file("charts/.gitkeep"), file("charts/_old/x"), file("charts/db.tgz.prov")],
    "ignored stray file": [file("charts/README.md"), ignoring("\ufeffREADME.md\r\n")],
    "patterns do not reach into an archive": [ignoring("*.md"), packaged({"db/.helmignore": b"**"})],
    "link in an archive": [file("charts/db-1.0.0.tgz", with_link)],
    "linked folder": [file("real/a"), link("files", "real")],
    "bracket that Helm never reaches": [ignoring("x*["), file("x[")],
    "hidden template": [file("templates/.swp", b"{{")],
    "template that reads .git": [
        file(".git/HEAD", b"main"),
        file("templates/b.yaml", b'{{ if not (.Files.Get ".git/HEAD") }}{{ fail "no" }}{{ end }}'),
    ],
}


def files_seen(output):
    return sorted(re.findall("seen: .*", output.replace(" .helmignore", "")))


def compare_with_helm(workspace, helm, chart):
    """Return Helm's error for the chart, after asserting that `render` ends as Helm does."""
    plain = subprocess.run([helm, "template", chart], capture_output=True, text=True)
    status, printed = workspace.run("render", chart.name, "--offline")
    assert status == plain.returncode, (plain.stderr, printed)
    assert files_seen(printed) == files_seen(plain.stdout)
    return plain.stderr.partition("Error: ")[2]


@pytest.mark.parametrize("name", [*REFUSED, *ACCEPTED])
def test_we_load_what_helm_loads(workspace, each_helm, name):
    chart = write_chart(workspace.folder / "web", {"templates/seen.yaml": LISTING})
    for make in (REFUSED | ACCEPTED)[name]:
        make(chart)
    assert bool(compare_with_helm(workspace, each_helm, chart)) == (name in REFUSED)


PATTERN_PARTS = [
    "a",
    "b",
    "sub",
    "/",
    "/",
    "*",
    "*",
    "?",
    ".md",
    "[a-c]",
    "[^a]",
    "[!a]",
    "[",
    "]",
    "\\",
    "-",
    "!",
]
NAMES = ["a", "b.md", "ab", "!", "[", "-", "sub/a", "sub/b.md", "sub/b/a", "c/sub", "c/a.md"]


def test_random_ignore_patterns_leave_out_what_helm_does(workspace, helm4):
    chart = write_chart(workspace.folder / "web", {"templates/seen.yaml": LISTING} | dict.fromkeys(NAMES, ""))

    @settings(max_examples=40, phases=[Phase.generate])  # Shrinking would run Helm for minutes.
    @given(
        st.lists(st.lists(st.sampled_from(PATTERN_PARTS), min_size=1, max_size=3).map("".join), max_size=2)
    )
    def compare(patterns):
        (chart / ".helmignore").write_text("\n".join(patterns))
        compare_with_helm(workspace, helm4, chart)

    compare()


@pytest.mark.parametrize(("hidden", "refused"), [(b"{{", True), (b"", False)])
def test_a_packaged_chart_keeps_its_hidden_templates(workspace, each_helm, hidden, refused):
    chart = workspace.folder / "db-1.0.0.tgz"
    chart.write_bytes(archive(DB | {"db/templates/.a.yaml": hidden, "db/.helmignore": b"**"}))
    assert bool(compare_with_helm(workspace, each_helm, chart)) == refused


def test_a_loop_of_links_is_named_once(workspace):
    link("files/loop", "..")(write_chart(workspace.folder / "web", {}))
    _, printed = workspace.run("render", "web")
    assert "too many levels of symbolic links" in printed
    assert printed.count("files/loop") == 2


def test_a_chart_that_cannot_be_loaded_is_a_finding_whatever_is_cached(workspace):
    for name in "web", "other":
        write_chart(workspace.folder / name, {"templates/seen.yaml": LISTING})
    assert workspace.report("check")["findings"] == []
    link("templates/b.yaml", "gone.yaml")(workspace.folder / "web")
    report = workspace.report("check")
    (finding,) = report["findings"]
    assert (finding["rule"], finding["file"]) == ("render/failed", "web/templates/b.yaml")
    assert finding["message"].startswith("error evaluating symlink web/templates/b.yaml")
    assert report["summary"]["objects"] == 1
    write_files(workspace.folder, {"web/templates/gone.yaml": ""})
    assert workspace.report("check")["findings"] == []


def test_a_damaged_packaged_chart_is_a_finding(workspace):
    workspace.write("web-1.0.0.tgz", "not gzip")
    (finding,) = workspace.report("check", "web-1.0.0.tgz")["findings"]
    assert (finding["rule"], finding["file"]) == ("render/failed", "web-1.0.0.tgz")
    assert "does not appear to be a gzipped archive" in finding["message"]
