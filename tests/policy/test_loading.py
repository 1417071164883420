import json

import pytest

from harness.model import HarnessError
from harness.policy.examples import run_examples
from harness.policy.loading import load_policies
from tests.support import write_files

SOUND = "- {id: a, require: 'true', message: m}\n"


def ids(folders, packs=()):
    return [check.rules[0].id for check in load_policies(folders, packs)]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("require: 1 +", "the CEL in 'require' does not compile: Syntax error"),
        ("require: contaner.name == ''", "'contaner' is not defined here; did you mean 'container'?"),
        ("require: container.flg('a').present", "did you mean 'flag'?"),
        ("require: container.flag('a').valeu == ''", "did you mean 'value'?"),
        ("require: container.flag(1).present", "'flag' takes"),
        ("require: cluster.verison == ''", "did you mean 'version'?"),
        ("require: config.kind == ''", "'config' is not defined here: it needs `scope: config`"),
        ("require: item == 1", "'item' is not defined here"),
        ("require: image.tag", "must be true or false, but its type is string"),
        ("require: image.tag.matches('(')", "not a valid regular expression"),
        ("requires: 'true'", "did you mean 'require'?"),
        ("severity: fatal\n  require: 'true'", "must be one of error, warning"),
        ("hint: ${nope}\n  require: 'true'", "the CEL in 'hint' does not compile"),
        ("let: {a: b, b: '1'}\n  require: 'true'", "'b' is not defined here"),
        ("let: {image: '1'}\n  require: 'true'", "'image' is a built-in variable"),
        ("let: {a-b: '1'}\n  require: 'true'", "is not a CEL name"),
        ("require: " + "(" * 500 + "true" + ")" * 500, "does not compile"),
        ("require: a: b", "not valid YAML"),
    ],
)
def test_a_faulty_policy_is_refused_with_its_line(load, fields, cause):
    with pytest.raises(HarnessError) as raised:
        load(f"- id: a\n  match: {{image: x}}\n  message: m\n  {fields}\n")
    assert cause in raised.value.cause
    assert (raised.value.file.endswith("team.yaml"), raised.value.line) == (True, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must not be empty"),
        ("id: a", "must be a list"),
        ("- {id: a, message: m}", "needs 'require'"),
        (SOUND * 2, "team/a is already defined at"),
        ("- include: basline", "did you mean 'baseline'?"),
        ("- {id: a, match: {kind: Pod}, require: 'true', message: m}", "did you mean 'kinds'?"),
        (
            "- {id: a, match: {image: a, config: B}, require: 'true', message: m}",
            "does not go with the scope",
        ),
    ],
)
def test_a_faulty_pack_is_refused(load, text, cause):
    with pytest.raises(HarnessError) as raised:
        load(text)
    assert cause in raised.value.cause


def test_a_pack_is_a_file_at_any_depth_as_people_save_it(tmp_path):
    as_json = json.dumps([{"id": "a", "require": "true", "message": "m"}])
    write_files(tmp_path, {"deep/one.yml": SOUND, "two.json": as_json, ".git/x.yaml": "!", "README.md": "!"})
    (tmp_path / "three.yaml").write_bytes(f"# note\n---\n{SOUND}".replace("\n", "\r\n").encode("utf-16"))
    assert ids([tmp_path, tmp_path / "two.json"])[-3:] == ["one/a", "three/a", "two/a"]


def test_a_policy_replaces_the_bundled_one_of_its_id(tmp_path):
    write_files(tmp_path, {"crane.yaml": "- {id: autoscaling-api-removed, require: 'true', message: mine}"})
    checks = load_policies([tmp_path], [])
    assert [check.rules[0].summary for check in checks if "crane/" in check.rules[0].id] == ["mine"]


def test_what_cannot_be_loaded_is_never_an_empty_pass(tmp_path):
    for folders, packs, cause in [
        ([tmp_path], [], "holds no policy file"),
        ([tmp_path / "gone"], [], "cannot be read"),
        ([], ["prodution"], "did you mean 'production'?"),
    ]:
        with pytest.raises(HarnessError, match=cause):
            load_policies(folders, packs)
    with pytest.raises(HarnessError, match="a family of built-in rules"):
        load_policies([write_files(tmp_path, {"api.yaml": SOUND})], [])


def test_examples_that_do_not_hold_are_reported_with_their_lines(tmp_path):
    text = """
        - id: a
          match: {kinds: Pod}
          require: object.spec.hostPID == false
          error-if: has(object.spec.hostIPC)
          message: shares
          examples:
            pass:
              - pod: {spec: {hostPID: false}}
              - pod: {spec: {hostPID: true}}
              - pod: {}
            fail:
              - pod: {spec: {hostPID: true, hostIPC: true}}
              - pod: {spec: {hostPID: true}}
              - pod: {spec: {hostPID: false}}
              - objects: [{kind: Service}]
            warn:
              - pod: {spec: {hostPID: true, hostIPC: true}}
        - {id: b, require: 'true', message: m}
    """
    results = run_examples([write_files(tmp_path, {"team.yaml": text})], [])
    assert [(each.line, each.problem) for each in results if each.rule.startswith("team/")] == [
        (8, None),
        (9, "expected to pass, but: shares"),
        (10, "expected to pass, but: team/a could not be evaluated: require: no such key: hostPID"),
        (12, None),
        (13, "expected an error, but this is a warning: shares"),
        (14, "expected to fail, but it passes"),
        (15, "expected to fail, but the policy selects nothing in it"),
        (17, "expected a warning, but this is an error: shares"),
        (18, "it has none"),
    ]
