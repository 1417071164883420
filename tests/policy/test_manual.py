import re
import shutil
from pathlib import Path

from harness.plan.yaml_document import published_schema
from harness.policy.examples import run_examples
from harness.policy.functions import FUNCTIONS
from harness.policy.loading import SCHEMA, bundled_packs
from harness.policy.variables import variable_types
from tests.support import json_report, write_chart, write_files

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "policies.md").read_text(encoding="utf-8")
POLICY, CONFIG, ASSERTIONS = (
    {name: text} for name, text in re.findall(r"(?s)```yaml\n# (\S+)\n(.*?)```", PAGE)
)


def rules(folder):
    return {finding["rule"] for finding in json_report("check", cwd=folder)["findings"]}


def test_the_policy_passes_its_examples_and_finds_its_fault(tmp_path, helm4, monkeypatch):
    monkeypatch.setenv("HELM", str(helm4))
    write_files(tmp_path, POLICY | CONFIG)
    results = run_examples([tmp_path / "policies"], [])
    assert [each.problem for each in results if each.rule == "team/metrics-port"] == [None, None]
    pod = """
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec: {containers: [{name: web, image: shop/web:1.0, args: [--metrics-port=9090]}]}
    """
    write_chart(tmp_path / "web", {"templates/pod.yaml": pod})
    assert rules(tmp_path) == {"team/metrics-port", "production/requests"}


def test_the_assertions_hold_until_the_output_changes(tmp_path, helm4, monkeypatch):
    monkeypatch.setenv("HELM", str(helm4))
    shutil.copytree(ROOT / "charts-under-test/colocation", tmp_path / "charts-under-test/colocation")
    assert rules(write_files(tmp_path, ASSERTIONS)) == set()
    changed = {name: text.replace("replicas: 1", "replicas: 2") for name, text in ASSERTIONS.items()}
    assert rules(write_files(tmp_path, changed)) == {"assert/failed"}


def test_the_page_names_everything_that_a_policy_can_use():
    schema = published_schema(SCHEMA)
    keys = [
        part["properties"] for part in (schema["items"], schema["$defs"]["match"], schema["$defs"]["example"])
    ]
    tables = (*keys, variable_types("container"), variable_types("config"), FUNCTIONS, bundled_packs())
    code = set(re.findall(r"[\w-]+", " ".join(re.findall(r"(?<!`)`([^`\n]+)`", PAGE))))
    assert {name.lstrip(".") for table in tables for name in table} - code == set()
