import pytest

from tests.custom_resources import crd, refusals, ruled, stream, widget
from tests.support import findings

FIXED = ruled("{type: integer}", "self == oldSelf")
FIELD = {"type": "object", "properties": {"a": FIXED, "b": {"type": "integer"}}}
KEYED = {
    "type": "array",
    "maxItems": 9,
    "x-kubernetes-list-type": "map",
    "x-kubernetes-list-map-keys": ["b"],
    "items": {**FIELD, "required": ["b"]},
}
DEFAULTED = {"type": "object", "properties": {"a": {**FIXED, "default": 1}}}
GROWS = {"rule": "!oldSelf.hasValue() || self > oldSelf.value()", "optionalOldSelf": True}


@pytest.mark.parametrize(
    ("schema", "old", "bad", "good"),
    [
        (FIELD, "{a: 1}", "{a: 2}", "{b: 2}"),
        (KEYED, "[{b: 1, a: 1}, {b: 2, a: 2}]", "[{b: 2, a: 1}]", "[{b: 2, a: 2}, {b: 3, a: 1}]"),
        ({"type": "object", "maxProperties": 9, "additionalProperties": FIXED}, "{x: 1}", "{x: 2}", "{z: 2}"),
        (DEFAULTED, "{}", "{a: 2}", "{a: 1}"),
        (ruled("{type: integer}", GROWS), "2", "1", "3"),
    ],
)
def test_agrees_with_the_server(schema, old, bad, good):
    before, refused, accepted = (stream(crd(schema), widget(value)) for value in (old, bad, good))
    assert refusals(refused, old=before) == ["upgrade/cel-transition"]
    assert refusals(accepted, old=before) == []
    assert refusals(refused) == []


def test_a_rule_with_an_optional_old_self_runs_on_create_too():
    definition = crd(
        ruled("{type: integer}", {"rule": "oldSelf.hasValue() || self == 0", "optionalOldSelf": True})
    )
    assert refusals(stream(definition, widget("1"))) == ["schema/cel"]
    assert refusals(stream(definition, widget("1")), old=stream(definition, widget("0"))) == []


def test_helm_patches_neither_a_hook_nor_an_unchanged_object():
    hook = {"name": "w", "annotations": {"helm.sh/hook": "pre-upgrade"}}
    old, new = (stream(crd(FIXED), widget(value, metadata=hook)) for value in "12")
    assert findings(new, "upgrade/", previous=old) == []
    same = stream(crd(ruled("{type: integer}", "self > oldSelf")), widget("1"))
    assert findings(same, "upgrade/", previous=same) == []
