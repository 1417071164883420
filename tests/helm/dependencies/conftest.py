import pytest


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch, helm3, helm4):
    """An empty cache, and none of the developer's repositories or credentials. Helm is installed before."""
    home = tmp_path_factory.mktemp("home")
    for name in "HELM_HARNESS_CACHE", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG":
        monkeypatch.setenv(name, str(home / name))
    for name in "HELM_REPOSITORY_CONFIG", "HELM_REPOSITORY_CACHE", "HELM_REGISTRY_CONFIG":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HELM", str(helm4))
