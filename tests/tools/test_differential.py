from itertools import islice
from random import Random

import pytest

from tests.real_server import judge, verdict
from tools.differential.compare import trials
from tools.differential.seeds import load_seeds
from tools.differential.values import Values


def run(count, version="1.34", seed=1, **options):
    seeds = load_seeds(int(version[2:]))
    return list(islice(trials(judge(version), seeds, Values(seeds, Random(seed)), **options), count))


@pytest.mark.parametrize("version", ["1.24", "1.29", "1.34"])
def test_the_server_accepts_every_seed(version):
    seeds = load_seeds(int(version[2:]))
    assert len({seed.body["kind"] for seed in seeds}) >= 40
    assert [
        message for seed in seeds if (message := verdict(seed.body, version, crds=seed.crds).message)
    ] == []


def test_a_seed_number_gives_the_same_mutants_again():
    def changes(seed):
        return [trial.change for trial in run(30, seed=seed)]

    assert changes(1) == changes(1) != changes(2)


def test_mutants_fall_on_both_sides():
    accepted = sum(trial.server.accepted for trial in run(100))
    assert 25 < accepted < 75
