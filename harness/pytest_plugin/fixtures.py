"""Builds the `helm_harness` fixture, and the parameters of `harness_release`."""

import pytest

from harness.engine.snapshots.single import SingleSnapshots
from harness.model import Case, HarnessError
from harness.model.patterns import matches
from harness.plan.config import find_config
from harness.pytest_plugin.relay import SNAPSHOTS
from harness.pytest_plugin.sessions import plan_for, run_for, without_traceback
from harness.testing import Harness


def harness_for(item: pytest.Item) -> Harness:
    test = item.nodeid.partition("::")[2].replace("::", ".")
    snapshots = SingleSnapshots(item.path, test, updating=item.config.option.harness_update)
    item.stash[SNAPSHOTS] = snapshots.used
    with without_traceback():
        run = run_for(item.config, find_config(item.path))
    return Harness(run.session, run.suppressions, snapshots)


def parametrize_over_cases(metafunc: pytest.Metafunc) -> None:
    """Run the test once for each matching case, except those that must fail to render."""
    marker = metafunc.definition.get_closest_marker("harness_cases")
    patterns = marker.args if marker else ("*",)
    with without_traceback():
        if not (file := find_config(metafunc.definition.path)):
            raise HarnessError("harness_release needs a harness.yaml in or above the test's folder")
        plan = plan_for(metafunc.config, file)
        for pattern in patterns:
            if not any(matches(pattern, case.id) for case in (*plan.declared.values(), *plan.cases)):
                advice = "`helm-harness list` shows the ids"
                raise HarnessError(f"harness_cases: no case matches {pattern!r}; {advice}")
    cases = [case for case in plan.cases if _renders(case) and any(matches(p, case.id) for p in patterns)]
    metafunc.parametrize("harness_release", cases, ids=[case.id for case in cases], indirect=True)


def _renders(case: Case) -> bool:
    return case.fails_with is None and not any(rule.startswith("render/") for rule in case.expect)
