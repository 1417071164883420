"""Opens one PytestRun for each harness.yaml in each process, until pytest ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import pytest

from harness.engine.options import Options
from harness.engine.session import open_session
from harness.engine.session import plan_for as plan_for_selection
from harness.model import HarnessError, KubeVersion, Severity
from harness.plan.config import Config, find_config
from harness.plan.planner import Plan
from harness.plan.selection import Selection
from harness.pytest_plugin.run import PytestRun
from harness.report.terminal import printable_lines
from harness.rules.registry import checks_in

_RUNS = pytest.StashKey[dict[tuple[Path | None, object], PytestRun]]()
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
        given = config.option
        selection = Selection(
            # Named only where `check` would need it, so that the two share their cached results.
            config=None if file == find_config(Path.cwd()) else file,
            kube_versions=tuple(map(KubeVersion.parse, given.harness_kube_version)),
            changed_since=given.harness_changed_since,
            shard=given.harness_shard,
            offline=given.harness_offline,
        )
        plans[file] = (
            plan_for_selection(selection, _options(config))
            if file
            else Plan(Config(config.rootpath), selection)
        )
    return plans[file]


def run_for(config: pytest.Config, file: Path | None) -> PytestRun:
    checks = checks_in(_conftests(config, file.parent if file else config.rootpath))
    runs = config.stash.setdefault(_RUNS, {})
    if (file, checks) not in runs:
        cleanup = ExitStack()
        config.add_cleanup(cleanup.close)
        options = replace(_options(config), python_checks=checks)
        session = cleanup.enter_context(open_session(plan_for(config, file), options))
        runs[file, checks] = PytestRun(session, updating=config.option.harness_update)
    return runs[file, checks]


def _conftests(config: pytest.Config, folder: Path) -> Iterator[ModuleType]:
    """Yield the conftest.py modules that pytest loaded from this folder, or from above or below it."""
    for name, plugin in config.pluginmanager.list_name_plugin():
        if name.endswith("conftest.py") and isinstance(plugin, ModuleType):
            home = Path(name).parent
            if home.is_relative_to(folder) or folder.is_relative_to(home):
                yield plugin


def _options(config: pytest.Config) -> Options:
    given = config.option
    return Options(
        jobs=1,
        cache=not given.harness_no_cache,
        offline=given.harness_offline,
        helm_version=given.harness_helm_version,
        server=given.harness_server,
        rehearse=given.harness_rehearse,
        allow_post_renderer=given.harness_allow_post_renderer,
        coverage=given.harness_coverage
        or given.harness_min_coverage is not None
        or "cobertura" in dict(given.harness_report),
        min_coverage=given.harness_min_coverage,
        fail_on=Severity(given.harness_fail_on),
    )
