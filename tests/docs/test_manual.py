"""The examples in the manual work, and its references lead somewhere."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.plan.yaml_document import parse_document, published_schema
from tests.support import cli, write_files
from tools.module_index import PAGE, with_index

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [(page.name, block) for page in pages for block in pattern.findall(page.read_text("utf-8"))]


def commands():
    for page, block in blocks("console"):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, output = example.partition("\n")
            yield pytest.param(command, output, id=f"{page}: {command}")


@pytest.mark.parametrize(("command", "output"), list(commands()))
def test_a_command_prints_what_the_manual_shows(command, output, helm4):
    program, *arguments = shlex.split(command, comments=True)
    assert program == "helm-harness"
    done = cli(*arguments, cwd=ROOT, env={"HELM": str(helm4)})
    assert done.returncode in (0, 1), done.stderr
    # `...` stands for any text.
    pattern = ".*".join(re.escape(part.strip()) for part in output.split("..."))
    assert not output.strip() or re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), done.stdout


@pytest.mark.parametrize(
    ("page", "text"), [each for each in blocks("yaml") if each[1].startswith("# harness.yaml")]
)
def test_a_config_fits_the_schema(page, text):
    assert parse_document(text, page, published_schema("harness.schema.json")).data


def test_every_config_key_is_in_the_manual():
    schema = json.loads((ROOT / "schemas/harness.schema.json").read_text())
    keys = {
        key
        for part in (schema, schema["$defs"]["chart"], schema["$defs"]["case"])
        for key in part["properties"]
    }
    page = (ROOT / "docs/configuration.md").read_text("utf-8")
    assert {key for key in keys if f"`{key}`" not in page} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_rule_reference_is_current():
    generated = cli("rules", "--format=markdown", cwd=ROOT).stdout
    assert (ROOT / "docs/rules.md").read_text("utf-8") == generated, "run `make docs`"


def test_the_list_of_modules_is_current():
    page = PAGE.read_text("utf-8")
    assert page == with_index(page), "run `make docs`"


def test_a_rule_and_a_format_each_take_one_file_and_its_test(tmp_path):
    for name in ("harness", "policies", "schemas"):
        shutil.copytree(ROOT / name, tmp_path / name)
    files = {
        block[2:].partition("\n")[0]: block for _, block in blocks("python", [ROOT / "docs/contributing.md"])
    }
    write_files(tmp_path, files | {"tests/support.py": (ROOT / "tests/support.py").read_text("utf-8")})
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "tests"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "2 passed" in done.stdout, done.stdout
