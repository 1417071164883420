"""Holds the offline model of `helm install` and `helm upgrade` to a rehearsal, on generated charts.

Run as `python -m tools.differential.installs`. Exits 1 on a false error, or under 99% agreement.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.helm.program import Helm, find_helm
from harness.model import Cluster, Json, KubeVersion
from harness.server.client import Address
from harness.server.process import Server
from harness.server.rehearsal import StepResult, rehearsal
from tools.differential.charts import Generated, generate

_NAMESPACE = "apps"
_FAILS_HELM = ("render/", "yaml/", "schema/", "api/", "install/", "upgrade/")
# These say that a pod can't start, which stops Helm only if the pod is a hook's.
_STOPS_PODS = ("ref/key", "ref/namespace")
_HELM_FAILS = re.compile(r"(on an upgrade: )?`helm \w+` fails:")
_CHARTS_A_RUN = 50


class Trial(NamedTuple):
    chart: Generated
    helm: str
    real: StepResult
    errors: list[Json]
    """The offline errors that say that the rehearsed steps fail."""

    @property
    def outcome(self) -> str:
        if self.real.undecided:
            return "undecided"
        if bool(self.real.failure) == bool(self.errors):
            return "agreed"
        return "false error" if self.errors else "missed"

    @property
    def message(self) -> str:
        said = self.real.stuck_hook.message if self.real.stuck_hook else self.real.failure
        return " ".join((said or f"{self.errors[0]['rule']}: {self.errors[0]['message']}").split())


def trials(address: Address, helm: Helm, charts: Sequence[Generated]) -> Iterator[Trial]:
    """Rehearse the charts, and check them offline in one repository."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        real = {}
        for chart in charts:
            old = _write(chart.old, folder / "old" / chart.name)
            new = _write(chart.new, folder / "new" / chart.name)
            real[chart.name] = _rehearse(address, helm, chart, old, new)
        # A pair whose first version can't be installed still tries the model of an install.
        pairs = [chart for chart in charts if chart.is_pair and real[chart.name][1]]
        singles = [chart for chart in charts if chart not in pairs]
        found = _offline(address, helm, folder / "singles", singles, "check")
        found += _offline(address, helm, folder / "pairs", pairs, "diff")
        for chart in charts:
            result, installed = real[chart.name]
            errors = [
                finding
                for finding in found
                if finding["chart"] == chart.name
                and (_says_helm_fails(finding) or (result.stuck_hook and finding["rule"] in _STOPS_PODS))
            ]
            of_upgrade = [finding for finding in errors if finding["rule"].startswith("upgrade/")]
            if not installed:
                errors = [finding for finding in errors if finding not in of_upgrade]
            elif chart.is_pair and not result.failure and errors != of_upgrade:
                # An upgrade can succeed where a fresh install fails, which makes the other errors true.
                with rehearsal(address, helm, Cluster(KubeVersion(address.minor)), _NAMESPACE) as release:
                    errors = of_upgrade if release.install(folder / "new" / chart.name).failure else errors
            yield Trial(chart, helm.version, result, errors)


def _rehearse(
    address: Address, helm: Helm, chart: Generated, old: Path, new: Path
) -> tuple[StepResult, bool]:
    """Return the last step's result, and whether the install succeeded."""
    with rehearsal(address, helm, Cluster(KubeVersion(address.minor)), _NAMESPACE) as release:
        installed = release.install(old)
        result = installed if installed.failure else release.upgrade(new)
    texts = [*chart.old.values(), *(() if installed.failure else chart.new.values())]
    if "no matches for kind" in (result.failure or "") and not any('"plural"' in text for text in texts):
        result = result._replace(undecided="the user's cluster may have a CRD that the chart lacks")
    lacks_secret = result.stuck_hook and result.stuck_hook.message.startswith("Secret 'sec' does not exist")
    if lacks_secret and not any('"stringData"' in text and '"name": "sec"' in text for text in texts):
        result = result._replace(undecided="the user's cluster may have a Secret that the chart lacks")
    if 'serviceaccounts "default" already exists' in (result.failure or "") and any(
        map(_replaces_default, texts)
    ):
        result = result._replace(undecided="a hook raced with the controller of the account `default`")
    return result, not installed.failure


def _replaces_default(text: str) -> bool:
    """Tell whether a template is a hook that deletes the account `default` and creates it again."""
    deletes = "before-hook-creation" in text or "hook-delete-policy" not in text
    return deletes and all(part in text for part in ('"ServiceAccount"', '"name": "default"', "helm.sh/hook"))


def _offline(address: Address, helm: Helm, folder: Path, charts: list[Generated], command: str) -> list[Json]:
    """Return the errors that `check` gives on the old versions, or `diff` on the changes to the new ones."""
    if not charts:
        return []
    for chart in charts:
        _write(chart.old, folder / chart.name)
    flags = [f"--kube-version=1.{address.minor}", f"--namespace={_NAMESPACE}", "--format=json", "--no-cache"]
    flags += [f"--helm-version={'.'.join(map(str, helm.numbers[:2]))}", "--jobs=1"]
    if command == "diff":
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        for step in ["init"], ["add", "."], ["commit", "-m", "old"]:
            subprocess.run(["git", *identity, *step], cwd=folder, check=True, capture_output=True)
        for chart in charts:
            _write(chart.new, folder / chart.name)
        flags.append("--base=HEAD")
    done = subprocess.run(
        [sys.executable, "-m", "harness", command, *flags], cwd=folder, capture_output=True, text=True
    )
    if done.returncode not in (0, 1):
        sys.exit(f"`{command}` crashed on one of {charts[0].name} to {charts[-1].name}: {done.stderr}")
    findings = json.loads(done.stdout)["findings"]
    return [each for each in findings if each["severity"] == "error"]


def _says_helm_fails(finding: Json) -> bool:
    """Tell whether an error is of a family that stops Helm, or says so itself, as a `ref/` one may."""
    texts = finding["message"], *(finding.get("details") or "").splitlines()
    return finding["rule"].startswith(_FAILS_HELM) or any(map(_HELM_FAILS.match, texts))


def _write(files: dict[str, str], folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.differential.installs", description=__doc__)
    parser.add_argument("--kube-version", type=KubeVersion.parse, default="1.34")
    parser.add_argument("--helm-version", action="append", help="3 or 4; both by default")
    parser.add_argument("--count", type=int, default=100, help="how many charts and pairs to try")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="only the charts with these numbers")
    parser.add_argument("--save", type=Path, metavar="DIR", help="write both versions of each disagreement")
    options = parser.parse_args()
    charts = [generate(options.seed, number) for number in options.only or range(options.count)]
    passed = True
    with Server(options.kube_version.minor, rehearsing=True) as server:
        for helm in map(find_helm, options.helm_version or "34"):
            done = []
            for start in range(0, len(charts), _CHARTS_A_RUN):
                done += trials(server.address, helm, charts[start : start + _CHARTS_A_RUN])
                print(f"Helm {helm.version}: {len(done)} of {len(charts)}", file=sys.stderr, flush=True)
            passed &= _report(done, options.save)
    return int(not passed)


def _report(done: list[Trial], save: Path | None) -> bool:
    """Print the disagreements by cause and then the figures, and tell whether they meet the target."""
    groups = defaultdict(list)
    for trial in done:
        if trial.outcome in ("false error", "missed"):
            groups[trial.outcome, re.sub(r'"[^"]*"|\S*[/=]\S*|\d+', "_", trial.message)[:160]].append(trial)
            for side in ("old", "new") if save else ():
                _write(getattr(trial.chart, side), save / side / trial.chart.name)
    for (outcome, _), group in sorted(groups.items(), key=lambda item: (item[0][0], -len(item[1]))):
        print(f"{outcome} x{len(group)}: {group[0].message[:300]}")
        print("   ", *(trial.chart.name for trial in group[:5]))
    tally = Counter(trial.outcome for trial in done)
    decided = [trial for trial in done if trial.outcome != "undecided"]
    share = 100 * tally["agreed"] / max(len(decided), 1)
    print(
        f"Helm {done[0].helm}: {share:.1f}% agreement on {len(decided)} charts and pairs, "
        f"of which {sum(bool(trial.real.failure) for trial in decided)} failed: "
        f"{tally['false error']} false errors, {tally['missed']} missed; {tally['undecided']} more undecided",
        flush=True,
    )
    return share >= 99 and not tally["false error"]


if __name__ == "__main__":
    sys.exit(main())
