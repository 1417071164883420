import pytest

from harness.commands.init.files import initialise
from tests.support import write_chart

WORKFLOW = ".github/workflows/helm-harness.yml"


@pytest.mark.parametrize("target", ["outside", "outside/missing"])
@pytest.mark.parametrize("link", [".github", ".github/workflows", WORKFLOW, "harness.yaml"])
def test_nothing_is_written_through_a_link(tmp_path, monkeypatch, link, target):
    root = tmp_path / "repository"
    write_chart(root / "web", {})
    for folder in root / ".git", tmp_path / "outside", (root / link).parent:
        folder.mkdir(parents=True, exist_ok=True)
    (root / link).symlink_to(tmp_path / target)
    monkeypatch.chdir(root)
    said = list(initialise(root))
    blocked, other = ("harness.yaml", WORKFLOW) if link == "harness.yaml" else (WORKFLOW, "harness.yaml")
    assert list((tmp_path / "outside").iterdir()) == []
    assert f"Wrote {other}." in said
    if (root / blocked).exists():
        assert f"Kept {blocked} as it is." in said
    else:
        assert f"Did not write {blocked}: {link} is a symbolic link." in said


def test_the_repository_itself_may_lie_behind_a_link(tmp_path):
    write_chart(tmp_path / "real/web", {})
    (tmp_path / "real/.git").mkdir()
    (tmp_path / "linked").symlink_to("real")
    list(initialise(tmp_path / "linked"))
    assert (tmp_path / "real" / WORKFLOW).is_file()
