import pytest

from harness.system.programs import install
from tests.plan.sources.samples import APP


@pytest.fixture
def deploying(workspace):
    """A repository whose harness.yaml-less root holds declarations, with a mirror beside it."""
    install("kustomize", "5", "kustomize")
    for version in "1.0.0", "1.1.0":
        metadata = f"apiVersion: v2\nname: app\nversion: {version}"
        workspace.chart(f"../mirror/app-{version}", APP | {"Chart.yaml": metadata})
    workspace.git("init", "--initial-branch=main")
    return workspace
