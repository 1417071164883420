"""The cache stays where earlier releases put it."""

import pytest
from platformdirs import macos, unix, windows

from harness.system import folders


@pytest.mark.parametrize(
    ("platform", "variables", "expected"),
    [
        (unix.Unix, {}, "/users/a/.cache/helm-harness"),
        (unix.Unix, {"XDG_CACHE_HOME": "/fast"}, "/fast/helm-harness"),
        (unix.Unix, {"XDG_CACHE_HOME": "/fast", "HELM_HARNESS_CACHE": "/chosen"}, "/chosen"),
        (macos.MacOS, {}, "/users/a/Library/Caches/helm-harness"),
        (macos.MacOS, {"XDG_CACHE_HOME": "/fast"}, "/fast/helm-harness"),
        (windows.Windows, {}, "/local/helm-harness"),
    ],
)
def test_the_place_of_the_cache(monkeypatch, platform, variables, expected):
    monkeypatch.setattr("platformdirs.PlatformDirs", platform)
    monkeypatch.setattr(windows, "get_win_folder", {"CSIDL_LOCAL_APPDATA": "/local"}.get)
    for name, value in {
        "HOME": "/users/a",
        "XDG_CACHE_HOME": "",
        "HELM_HARNESS_CACHE": "",
        **variables,
    }.items():
        monkeypatch.setenv(name, value)
    assert folders.cache_folder().as_posix() == expected
