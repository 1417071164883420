import pytest

from harness.policy.loading import load_policies
from harness.rules.registry import run_checks
from tests.support import release, write_files


@pytest.fixture
def load(tmp_path):
    """The checks of a pack `team` with this text."""

    def load(text):
        checks = load_policies([write_files(tmp_path, {"team.yaml": text})], [])
        return [check for check in checks if check.rules[0].id.startswith("team/")]

    return load


@pytest.fixture
def apply(load):
    """The findings of one policy, given as the fields of a YAML flow map, on some objects."""

    def apply(fields, objects, **options):
        message = "" if "message:" in fields else "message: m, "
        return run_checks(release(objects, **options), load(f"- {{id: p, {message}{fields}}}"))

    return apply
