"""Each example and its near miss, held to the verdicts of three real servers."""

import json

import pytest

from harness.model import format_path
from tests.real_server import verdict
from tests.rules.api.examples import build, read_examples
from tests.support import findings

EXAMPLES = list(read_examples())


def refusals(body, minor):
    found = findings(json.dumps(body), ("api/", "schema/"), f"1.{minor}")
    return [finding for finding in found if finding.severity == "error"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.place)
def test_example(example):
    refused, accepted = build(example.base, example.refused), build(example.base, example.accepted)
    (finding,) = refusals(refused, example.minor)
    assert finding.rule == example.rule
    assert format_path(finding.path).endswith(example.path_end)
    assert refusals(accepted, example.minor) == []
    for minor in (24, 29, 34):
        for body in (refused, accepted):
            answer, ours = verdict(body, f"1.{minor}"), refusals(body, minor)
            assert answer.accepted == (not ours), (minor, answer.message, [each.message for each in ours])
