"""Each row is a ratio of two times that were taken in this same run."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.charts import OBJECTS_A_COPY, write_chart, write_repository, write_suites, write_umbrella
from benchmarks.releases import write_bump
from harness.chart.discovery import ci_values_files, find_charts, is_library
from harness.helm.program import find_helm
from harness.server.builds import installed_programs

BIN = Path(sys.executable).parent
VERSIONS = ["1.30", "1.31", "1.32", "1.33", "1.34"]
ONE_VERSION = ["--kube-version", VERSIONS[-1]]
PANELS, COPIES_A_MEGABYTE = 100, 110


class Row(NamedTuple):
    what: str
    ratio: float
    target: float
    detail: str
    higher_is_better: bool = False

    @property
    def met(self) -> bool:
        return self.ratio >= self.target if self.higher_is_better else self.ratio <= self.target


def seconds(job: Callable[[], object], rounds: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(rounds))


def ours(folder: Path, *arguments: str) -> int:
    """Returns the peak memory of the largest process, Helm included, in MB."""
    process = subprocess.Popen([BIN / "helm-harness", *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"helm-harness {' '.join(arguments)} exited with {process.returncode}")
    return usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def helm_alone(folder: Path, versions: list[str]) -> Callable[[], object]:
    """The floor: `helm lint` for each chart and `helm template` for each case, on every core."""
    helm, commands = find_helm().path, []
    for chart in (chart for chart in find_charts(folder) if not is_library(chart)):
        commands.append([helm, "lint", chart.path])
        commands += [
            [helm, "template", "r", chart.path, "--include-crds", "--kube-version", version, *values]
            for values in [[], *(["-f", file] for file in ci_values_files(chart))]
            for version in versions
        ]

    def run() -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda command: subprocess.run(command, capture_output=True), commands))

    return run


def against(what: str, time_taken: float, floor: float, target: float) -> Row:
    return Row(what, time_taken / floor, target, f"{time_taken:.3f} s against {floor:.3f} s")


def floor_rows(charts: Path, work: Path) -> Iterator[Row]:
    def cold(versions: list[str]) -> None:
        # Not --no-cache, which also stops the versions from sharing renders.
        shutil.rmtree(work / "cache/results", ignore_errors=True)
        ours(charts, "check", "--kube-version", ",".join(versions))

    floor = seconds(helm_alone(charts, VERSIONS[-1:]))
    yield against("cold", seconds(lambda: cold(VERSIONS[-1:])), floor, 1.3)
    yield against("nothing changed", seconds(lambda: ours(charts, "check", *ONE_VERSION)), floor, 0.05)
    five = seconds(lambda: cold(VERSIONS), 1)
    yield against("cold, five versions", five, seconds(helm_alone(charts, VERSIONS), 1), 0.6)


def start_rows(charts: Path, _: Path) -> Iterator[Row]:
    bare = seconds(lambda: subprocess.run([sys.executable, "-c", "pass"]), 21)
    yield against("--help", seconds(lambda: ours(charts, "--help"), 21), bare, 5)


def validate_rows(_: Path, work: Path) -> Iterator[Row]:
    def rate(objects: int, command: Callable[[Path], object]) -> float:
        chart = write_chart(work / f"objects{objects}", copies=objects // OBJECTS_A_COPY)
        rendered = subprocess.run([find_helm().path, "template", "r", chart], capture_output=True, check=True)
        (file := work / f"objects{objects}.yaml").write_bytes(rendered.stdout)
        return objects / seconds(lambda: command(file), 1)

    own = rate(10_000, lambda file: ours(work, "validate", str(file), *ONE_VERSION))
    peer = [BIN / "kubernetes-validate", "--strict", "-k", VERSIONS[-1]]
    theirs = rate(1000, lambda file: subprocess.run([*peer, file], capture_output=True, check=True))
    yield Row("validate's rate", own / theirs, 10, f"{own:.0f} objects/s against {theirs:.0f}", True)


def growth(what: str, make: Callable[[int], Path], *command: str) -> Row:
    """Compare a command's time on `make(10)`, an input of ten times the size, with that on `make(1)`."""

    def measure(folder: Path) -> tuple[float, int]:
        start = time.perf_counter()
        memory = ours(folder, *command, *ONE_VERSION, "--no-cache")
        return time.perf_counter() - start, memory

    (small, small_memory), (large, large_memory) = measure(make(1)), measure(make(10))
    return Row(
        what, large / small, 11, f"{large:.1f} s, {large_memory} MB against {small:.1f} s, {small_memory} MB"
    )


def growth_rows(_: Path, work: Path) -> Iterator[Row]:
    def big(n: int) -> Path:
        return write_chart(work / f"big{n}", copies=5 * n * COPIES_A_MEGABYTE, panels=PANELS)

    yield growth("300 charts against 30", lambda n: write_repository(work / f"many{n}", 30 * n), "check")
    yield growth("a 50 MB render against 5 MB", big, "check")


def umbrella_rows(_: Path, work: Path) -> Iterator[Row]:
    yield growth("200 subcharts against 20", lambda n: write_umbrella(work / f"umbrella{n}", 20 * n), "check")


def rehearse_rows(_: Path, work: Path) -> Iterator[Row]:
    installed_programs(34, offline=False)  # So that the download is not timed.
    yield growth(
        "40 rehearsals against 4", lambda n: write_repository(work / f"few{n}", n), "check", "--rehearse"
    )


def unittest_rows(charts: Path, work: Path) -> Iterator[Row]:
    """Measure the chart with the most suites, or a generated one. The cold row compares CPU seconds."""

    def cpu_seconds(job: Callable[[], object]) -> float:
        before = sum(os.times()[2:4])
        job()
        return sum(os.times()[2:4]) - before

    suites = Counter(file.parents[1] for file in charts.glob("**/tests/*_test.yaml"))
    chart = suites.most_common(1)[0][0] if suites else write_suites(write_chart(work / "tested"))
    command = "unittest", "--offline", "--format=json", f"--output={work / 'tests.json'}"
    cold = cpu_seconds(lambda: ours(chart, *command, "--no-cache"))
    summary = json.loads((work / "tests.json").read_text())["summary"]
    template = [find_helm().path, "template", chart]
    each = cpu_seconds(lambda: [subprocess.run(template, capture_output=True) for _ in range(40)]) / 40
    what = f"unittest, {summary['passed']} of {summary['tests']} pass"
    yield against(what, cold, each * summary["tests"], 0.125)
    ours(chart, *command)
    yield against("unittest, nothing changed", seconds(lambda: ours(chart, *command)), 1, 1)


def bump_rows(_: Path, work: Path) -> Iterator[Row]:
    command = "diff", "--base=HEAD", "--mirror=../mirror", "--offline"
    yield growth("a bump among 500 against 50", lambda n: write_bump(work / f"releases{n}", 50 * n), *command)


GROUPS = {
    "floor": floor_rows,
    "start": start_rows,
    "validate": validate_rows,
    "growth": growth_rows,
    "umbrella": umbrella_rows,
    "rehearse": rehearse_rows,
    "bump": bump_rows,
    "unittest": unittest_rows,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "charts", nargs="?", type=Path, help="a folder of charts (default: 40 generated ones)"
    )
    parser.add_argument("--only", action="append", choices=GROUPS)
    arguments = parser.parse_args()
    helm, met = find_helm(), True
    print(f"Helm {helm.version}, Python {sys.version.split()[0]}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        os.environ.update(HELM=str(helm.path), HELM_HARNESS_CACHE=str(work / "cache"))
        # A copy, so that no harness.yaml above the folder changes the cases.
        charts = work / "charts"
        if arguments.charts:
            shutil.copytree(arguments.charts, charts, ignore=shutil.ignore_patterns(".git", "harness.y*ml"))
        else:
            write_repository(charts, 40)
        for row in (row for group in arguments.only or GROUPS for row in GROUPS[group](charts, work)):
            bound = f"{'>=' if row.higher_is_better else '<='} {row.target:g}"
            print(
                f"{'ok  ' if row.met else 'MISS'} {row.what:<34} {row.ratio:6.2f}  {bound:<7} {row.detail}",
                flush=True,
            )
            met &= row.met
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
