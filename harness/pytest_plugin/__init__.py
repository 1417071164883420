"""Implements the pytest plugin, as a thin front end on the engine.

Every pytest run on the machine imports this file, so the rest is imported only once it is needed.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from harness.pytest_plugin.options import CONFIG_NAMES, add_options
from harness.pytest_plugin.relay import Relay

if TYPE_CHECKING:
    from harness.testing import Harness, Release


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "helm_harness: a case of harness.yaml, or a test of a helm-unittest suite"
    )
    config.addinivalue_line("markers", "harness_cases(*globs): the cases that `harness_release` runs over")
    config.pluginmanager.register(Relay(config), "helm_harness_relay")
    if config.args_source == pytest.Config.ArgsSource.TESTPATHS:
        config.args += [str(file) for name in CONFIG_NAMES if (file := config.rootpath / name).is_file()]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name not in CONFIG_NAMES:
        return None
    from harness.pytest_plugin.items import ConfigFile

    return ConfigFile.from_parent(parent, path=file_path)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "harness_release" in metafunc.fixturenames:
        from harness.pytest_plugin.fixtures import parametrize_over_cases

        parametrize_over_cases(metafunc)


@pytest.fixture
def helm_harness(request: pytest.FixtureRequest) -> "Harness":
    """Renders a chart with values, a Kubernetes version and a cluster."""
    from harness.pytest_plugin.fixtures import harness_for

    return harness_for(request.node)


@pytest.fixture
def harness_release(request: Any, helm_harness: "Harness") -> "Release":
    """Runs the test once for each case of the matrix, with what that case renders."""
    try:
        return helm_harness._release(request.param)
    except AssertionError as error:
        raise pytest.fail.Exception(str(error).strip(), pytrace=False) from None
