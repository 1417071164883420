from itertools import islice
from random import Random

import pytest

from harness.server.verdict import Verdict
from tests.real_server import judge, verdict
from tools.differential.compare import trials
from tools.differential.mutations import random_mutants
from tools.differential.seeds import load_seeds
from tools.differential.values import Values


def run(count, version="1.34", seed=1, **options):
    seeds = load_seeds(int(version[2:]))
    values = Values(seeds, Random(seed))
    return list(islice(trials(judge(version), random_mutants(seeds, values), values, **options), count))


@pytest.mark.parametrize(("version", "too_new"), [("1.24", ["sleeper"]), ("1.29", ["sleeper"]), ("1.34", [])])
def test_the_server_accepts_every_seed_whose_features_it_has(version, too_new):
    seeds = load_seeds(int(version[2:]))
    assert len({seed.body["kind"] for seed in seeds}) >= 40
    refused = [seed for seed in seeds if not verdict(seed.body, version, crds=seed.crds).accepted]
    assert [seed.body["metadata"]["name"] for seed in refused] == too_new


@pytest.mark.parametrize(("version", "updates"), [("1.24", False), ("1.34", False), ("1.34", True)])
def test_we_agree_with_the_server(version, updates):
    done = run(100 if updates else 200, version, updates=updates)
    assert [(trial.outcome, trial.change) for trial in done if trial.outcome != "agreed"] == []


def test_a_disagreement_is_named():
    done = run(30)
    refused = next(trial for trial in done if trial.ours)
    assert refused._replace(ours=[]).outcome == "missed"
    assert refused._replace(server=Verdict()).outcome == "falsely refused"


def test_a_seed_number_gives_the_same_mutants_again():
    def changes(seed):
        return [trial.change for trial in run(30, seed=seed)]

    assert changes(1) == changes(1) != changes(2)


def test_mutants_fall_on_both_sides():
    accepted = sum(trial.server.accepted for trial in run(100))
    assert 25 < accepted < 75
