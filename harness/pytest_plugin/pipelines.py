"""Opens one pipeline for each harness.yaml in each process, until pytest ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import pytest

from harness.model import HarnessError, KubeVersion, Severity
from harness.plan.config import Config
from harness.plan.planner import Plan, make_plan
from harness.plan.selection import Selection, parse_shard
from harness.report.terminal import printable_lines
from harness.rules.registry import checks_in
from harness.run.options import Options
from harness.run.piecemeal import Piecemeal
from harness.run.session import open_session

_PIPELINES = pytest.StashKey[dict[tuple[Path | None, object], Piecemeal]]()
_PLANS = pytest.StashKey[dict[Path | None, Plan]]()


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except HarnessError as error:
        raise pytest.fail.Exception(printable_lines(str(error)), pytrace=False) from None


def plan_for(config: pytest.Config, file: Path | None) -> Plan:
    plans = config.stash.setdefault(_PLANS, {})
    if file not in plans:
        selection = replace(_selection(config), config=file)
        plans[file] = make_plan(selection) if file else Plan(Config(config.rootpath), selection)
    return plans[file]


def pipeline_for(config: pytest.Config, file: Path | None) -> Piecemeal:
    """With the Python rules of each conftest.py that pytest has loaded."""
    plugins = (plugin for _, plugin in config.pluginmanager.list_name_plugin())
    checks = checks_in(p for p in plugins if isinstance(p, ModuleType) and p.__name__.endswith("conftest"))
    pipelines = config.stash.setdefault(_PIPELINES, {})
    if (file, checks) not in pipelines:
        cleanup = ExitStack()
        config.add_cleanup(cleanup.close)
        options = replace(_options(config), python_checks=checks)
        session = cleanup.enter_context(open_session(plan_for(config, file), options))
        pipelines[file, checks] = Piecemeal(session, updating=config.option.harness_update)
    return pipelines[file, checks]


def _selection(config: pytest.Config) -> Selection:
    given = config.option
    try:
        return Selection(
            kube_versions=tuple(
                KubeVersion.parse(v) for text in given.harness_kube_version for v in text.split(",")
            ),
            changed_since=given.harness_changed_since,
            shard=parse_shard(given.harness_shard) if given.harness_shard else None,
        )
    except ValueError as error:
        raise HarnessError(str(error)) from None


def _options(config: pytest.Config) -> Options:
    given = config.option
    return Options(
        jobs=1,
        cache=not given.harness_no_cache,
        offline=given.harness_offline,
        helm_version=given.harness_helm_version,
        server=given.harness_server,
        coverage=given.harness_coverage or given.harness_min_coverage is not None,
        min_coverage=given.harness_min_coverage,
        fail_on=Severity(given.harness_fail_on),
    )
