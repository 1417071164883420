import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.gocompat.semver import satisfies, sort_key
from tests.support import cli, write_chart

VERSIONS = [
    "0.0.3",
    "0.2.0",
    "0.2.9",
    "0.3.0",
    "1.18.9",
    "1.19.0",
    "1.19.4",
    "1.19.4-eks-1",
    "1.20.0",
    "2.0.0",
]
CONSTRAINTS = [
    *(
        ">=1.19",
        ">= 1.19.0-0",
        ">1.19",
        ">1.19.0",
        "<=1.19",
        "<1.19.4",
        "<1.20.0-0",
        "=1.19",
        "1.19.x",
        "1.19.*",
    ),
    *("~1.19.1", "~1", "^1.19.1", "^0.2.1", "^0.0.3", "!=1.19.4", "*", "1.18 - 1.19", ">=1.19, <1.20"),
    *(">=1.19-0 <1.20-0", "<1.0 || >=1.20", "v1.19.4", "^1.16.0-0", "~0.2", "1.*"),
]


def test_constraints_mean_what_they_mean_to_helm(tmp_path):
    rows = "".join(
        f"  - [{', '.join(f'{{{{ semverCompare {json.dumps(c)} {json.dumps(v)} }}}}' for v in VERSIONS)}]\n"
        for c in CONSTRAINTS
    )
    write_chart(tmp_path / "c", {"templates/a.yaml": f"answers:\n{rows}"})
    lines = [line for line in cli("render", "c", cwd=tmp_path).stdout.splitlines() if line.startswith("  - ")]
    helms = {constraint: json.loads(line[4:]) for constraint, line in zip(CONSTRAINTS, lines, strict=True)}
    assert {c: [satisfies(v, c) for v in VERSIONS] for c in CONSTRAINTS} == helms


@pytest.mark.parametrize("constraint", ["", "newest", ">=1.19 and up", ">="])
def test_a_malformed_constraint_is_refused(constraint):
    with pytest.raises(ValueError, match="not a version constraint"):
        satisfies("1.0.0", constraint)


versions = st.builds("{}.{}.{}".format, *[st.integers(0, 11)] * 3)


@given(versions, versions)
def test_comparisons_agree_with_the_order(a, b):
    assert satisfies(a, f">={b}") == (sort_key(a) >= sort_key(b)) != satisfies(a, f"<{b}")
