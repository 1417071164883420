import pytest
import yaml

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


@pytest.mark.parametrize(
    ("given", "answer"), [("git+https://example.com/a@1 #2", "unused"), (None, "./a.whl"), (None, "")]
)
def test_the_workflow_names_its_source_and_needs_no_variable(tmp_path, monkeypatch, given, answer):
    monkeypatch.setattr("harness.commands.init.files._install_source", lambda: None)
    write_chart(tmp_path / "web", {})
    said = list(initialise(tmp_path, given, lambda: answer))
    text = (tmp_path / WORKFLOW).read_text()
    [install] = [each for each in yaml.safe_load(text)["jobs"]["charts"]["steps"] if "env" in each]
    assert install["env"] == {"SOURCE": given or answer} and "vars." not in text
    assert any("can't run yet" in line for line in said) == (not answer)
    assert not any("can't run yet" in line for line in initialise(tmp_path, None, pytest.fail))


def test_the_repository_itself_may_lie_behind_a_link(tmp_path):
    write_chart(tmp_path / "real/web", {})
    (tmp_path / "real/.git").mkdir()
    (tmp_path / "linked").symlink_to("real")
    list(initialise(tmp_path / "linked"))
    assert (tmp_path / "real" / WORKFLOW).is_file()
