"""Run as `python -m tools.differential`. Exits 1 on a false refusal, a crash, or under 99% agreement."""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from random import Random

from harness.model import KubeVersion, format_path
from harness.server.judge import Judge
from harness.server.process import Server
from tools.differential.compare import Trial, trials, valid_seeds
from tools.differential.mutations import random_mutants
from tools.differential.seeds import load_seeds
from tools.differential.sweep import sweep
from tools.differential.values import Values


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.differential", description=__doc__)
    parser.add_argument("--kube-version", type=KubeVersion.parse, default="1.34")
    parser.add_argument("--count", type=int, default=2000, help="how many mutants to try")
    parser.add_argument("--sweep", action="store_true", help="try every known value in every field instead")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kinds", default="", metavar="REGEX", help="only the kinds that match")
    parser.add_argument("--updates", action="store_true", help="try the mutants as upgrades of their seeds")
    parser.add_argument("--examples", type=int, default=1, help="how many to print of each cause")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write each disagreement as a line of JSON")
    options = parser.parse_args()
    every_seed = load_seeds(options.kube_version.minor)
    seeds = [seed for seed in every_seed if re.search(options.kinds, seed.body["kind"])]
    if not seeds:
        parser.error(f"no seed's kind matches {options.kinds}")
    with Server(options.kube_version.minor) as server:
        values = Values(every_seed, Random(options.seed))
        judge = Judge(server.address)
        mutants = (sweep if options.sweep else random_mutants)(valid_seeds(judge, seeds), values)
        every_trial = trials(judge, mutants, values, updates=options.updates)
        done = list(islice(every_trial, None if options.sweep else options.count))
    disagreements = [trial for trial in done if trial.outcome != "agreed"]
    _print_groups(disagreements, options.examples)
    if options.save:
        records = (
            {"outcome": t.outcome, "cause": t.cause, "body": t.body, "old": t.old} for t in disagreements
        )
        options.save.write_text("".join(json.dumps(record) + "\n" for record in records))
    tally = Counter(trial.outcome for trial in done)
    kinds = {trial.body["kind"] for trial in done}
    share = 100 * tally["agreed"] / len(done)
    print(
        f"{share:.2f}% agreement on {len(done)} mutants of {len(kinds)} kinds, "
        f"of which the server refused {sum(not trial.server.accepted for trial in done)}: "
        f"{tally['falsely refused']} falsely refused, {tally['missed']} missed, {tally['crashed']} crashed"
    )
    return int(share < 99 or tally["falsely refused"] + tally["crashed"] > 0)


def _print_groups(disagreements: list[Trial], examples: int) -> None:
    groups = defaultdict(list)
    for trial in disagreements:
        groups[trial.outcome, trial.cause].append(trial)
    for (outcome, cause), group in sorted(groups.items(), key=lambda item: (item[0][0], -len(item[1]))):
        print(f"{outcome} x{len(group)}: {cause}")
        for trial in sorted(group, key=lambda trial: len(trial.change))[:examples]:
            ours = "; ".join(
                f"{format_path(finding.path or ())}: {finding.message}" for finding in trial.ours
            )
            print(
                f"    {trial.body['kind']} {trial.change[:240]}\n      {(ours or trial.server.message)[:300]}"
            )


if __name__ == "__main__":
    sys.exit(main())
