import os
import signal

import pytest
from hypothesis import settings

from harness.rules.registry import DEBUG_VARIABLE
from harness.system.programs import install
from tests.helm.renders import renders  # noqa: F401 - a fixture
from tests.workspace import workspace  # noqa: F401 - a fixture

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.register_profile("long", max_examples=50_000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

os.environ[DEBUG_VARIABLE] = "1"

# A shell starts a background job with Ctrl-C ignored, and the processes that tests interrupt would inherit
# that. They don't inherit a handler, so this one goes on ignoring it here alone.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, lambda *_: None)


@pytest.fixture(scope="session")
def helm3():
    return install("kubernetes-helm", "3", "helm")


@pytest.fixture(scope="session")
def helm4():
    return install("kubernetes-helm", "4", "helm")


@pytest.fixture(params=["helm3", "helm4"])
def each_helm(request, monkeypatch):
    """Runs a test once with each major version of Helm as $HELM."""
    helm = request.getfixturevalue(request.param)
    monkeypatch.setenv("HELM", str(helm))
    return helm
