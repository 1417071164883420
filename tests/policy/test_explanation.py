from pathlib import Path

import pytest

from harness.engine.baseline import entry_of
from harness.model import format_path

WEB = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app.kubernetes.io/name: shop, size: 2Gi}}
spec:
  replicas: 1
  paused: false
  template:
    spec:
      containers:
        - {name: a, image: "a:1", args: [--level=info, --port=80]}
        - {name: b, image: "b:latest"}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
type: Opaque
stringData: {pin: qz7, config.yaml: "{kind: Settings, pin: qz7}"}
"""
CONTAINERS = "spec.template.spec.containers"


@pytest.fixture
def explain(apply):
    def explain(require, match="{kinds: Deployment}", more="", **options):
        finding = apply(f"match: {match}, {more} require: '{require}'", WEB, **options)[0]
        assert finding.rule == "team/p", finding.message
        return finding.details, format_path(finding.path or ())

    return explain


@pytest.mark.parametrize(
    ("require", "values", "path"),
    [
        ("object.spec.replicas == 2", "spec.replicas is 1", "spec.replicas"),
        ("object.spec.paused", "spec.paused is false", "spec.paused"),
        ('object.kind != "" && 2 <= object.spec.replicas', "spec.replicas is 1", "spec.replicas"),
        (
            "object.spec.paused || object.spec.replicas in [2, 3]",
            "spec.paused is false\nspec.replicas is 1",
            "spec.paused",
        ),
        (
            "object.spec.paused ? true : object.spec.replicas > 1",
            "spec.replicas is 1\nspec.paused is false",
            "spec.replicas",
        ),
        (
            'quantity(object.metadata.labels.size).isLessThan(quantity("1Gi"))',
            'metadata.labels.size is "2Gi"',
            "metadata.labels.size",
        ),
        ("has(object.spec.strategy)", "spec.strategy is not set", "spec"),
        ("!has(object.spec.replicas)", "spec.replicas is set", "spec.replicas"),
        ("object.spec.?minReady.orValue(0) > 1", "spec.minReady is not set", "spec"),
        ("object.?spec.?replicas.orValue(0) > 1", "spec.replicas is 1", "spec.replicas"),
        ("object.spec.replicas * 2 > 2", "(object.spec.replicas * 2) is 2", "spec.replicas"),
        (
            'object.metadata.labels["app.kubernetes.io/name"] == "web"',
            'metadata.labels[app.kubernetes.io/name] is "shop"',
            "metadata.labels[app.kubernetes.io/name]",
        ),
        (f"size(object.{CONTAINERS}) == 1", f"size(object.{CONTAINERS}) is 2", CONTAINERS),
        (
            f'object.{CONTAINERS}.all(c, !c.image.endsWith("latest"))',
            f'{CONTAINERS}[1].image is "b:latest"',
            f"{CONTAINERS}[1].image",
        ),
        (
            f'object.{CONTAINERS}.exists(c, c.name == "b" && c.image == "b:1")',
            f'{CONTAINERS}[1].image is "b:latest"',
            f"{CONTAINERS}[1].image",
        ),
        (
            f'object.{CONTAINERS}.filter(c, has(c.args))[0].args.all(a, a != "--port=80")',
            f'{CONTAINERS}[0].args[1] is "--port=80"',
            f"{CONTAINERS}[0].args[1]",
        ),
    ],
)
def test_the_deciding_values_are_shown_at_their_field(explain, require, values, path):
    assert explain(require) == (values, path)


def test_variables_lead_to_their_fields(explain):
    flag = 'container.flag("port").value'
    assert explain(f'{flag} == "81"', "{container: a}") == (f'{flag} is "80"', f"{CONTAINERS}[0].args[1]")
    assert explain('image.tag == "1"', "{container: b}") == (
        'image.tag is "latest"',
        f"{CONTAINERS}[1].image",
    )
    assert explain('item.name == "a"', more=f"each: '{CONTAINERS}[*]',")[1] == f"{CONTAINERS}[1].name"
    assert explain("many", more="let: {many: object.spec.replicas > 1},")[0] == "spec.replicas is 1"


def test_a_requirement_on_the_release_names_the_object(explain):
    require = 'release.objects.all(o, o.kind != "Deployment" || o.spec.replicas > 1)'
    values = 'Deployment/web kind is "Deployment"\nDeployment/web spec.replicas is 1'
    assert explain(require, "{}") == (values, "")


def test_what_the_author_chose_stands(explain):
    assert explain("object.spec.replicas > 1", more="at: metadata,") == ("spec.replicas is 1", "metadata")
    assert explain("object.spec.replicas > 1", more="message: '${object.kind}',") == (None, "spec.replicas")


@pytest.mark.parametrize(
    ("match", "require"),
    [
        ("{kinds: Secret}", 'object.stringData.pin == "x"'),
        ("{kinds: Secret}", 'object.stringData.pin.upperAscii() == "x"'),
        ("{kinds: Secret}", "object.stringData == {}"),
        ("{kinds: Secret}", 'object.stringData.all(key, value, value == "x")'),
        ("{config: Settings}", 'config.pin == "x"'),
        ("{config: Settings}", 'previous.config.pin == "x"'),
        ("{file: config.yaml}", 'file.text == "x"'),
        ("{}", 'release.objects.filter(o, o.kind == "Secret").map(o, o.stringData.pin) == ["x"]'),
        ("{}", 'previous.objects[1]["stringData"].pin + "!" == "x"'),
        ("{}", 'release.configs.all(c, c.pin == "x")'),
        ("{}", 'values.code == "x"'),
        ("{}", 'values.db.password == "x"'),
        ("{}", "values.db == {}"),
    ],
)
def test_a_secret_is_never_shown(explain, match, require):
    values, _ = explain(require, match, previous=WEB, values={"code": "qz7", "db": {"password": "qz7-2"}})
    assert values.endswith(" is <secret>")
    assert "qz7" not in values.lower()


def test_what_is_public_beside_a_secret_is_shown(explain):
    require = 'object.stringData.pin == "" || object.type == "tls" || values.size > 1'
    values = 'stringData.pin is <secret>\ntype is "Opaque"\nvalues.size is 1'
    assert explain(require, "{kinds: Secret}", values={"size": 1}) == (values, "stringData.pin")


def test_a_baseline_knows_the_finding_by_what_was_matched_and_not_by_the_field(apply):
    [finding] = apply("match: {kinds: Deployment}, require: object.spec.replicas > 1", WEB)
    assert entry_of(finding, Path("baseline.yaml")).path == ""
