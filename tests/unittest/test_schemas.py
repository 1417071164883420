import json

import pytest
from jsonschema import Draft202012Validator

from harness.chart.tree import chart_tree
from harness.model import ChartSource
from harness.unittest.schemas import SMALLEST_TO_NARROW, batch_validation, narrowed

CLOSED = {"properties": {key: {"type": "integer"} for key in "ab"}, "additionalProperties": False}


def tree_with(schema):
    text = json.dumps(schema | {"description": " " * SMALLEST_TO_NARROW})
    return chart_tree(ChartSource("web", "web", {}, {}, {"values.schema.json": text.encode()}))


def test_only_what_differs_from_the_defaults_is_validated_again():
    schema, values = narrowed(tree_with(CLOSED), [{"a": 1}, {"a": 1, "b": 2}], lambda: {"a": 1})
    assert (list(schema["properties"]), values) == (["b"], [{}, {"b": 2}])


@pytest.mark.parametrize(
    ("schema", "second", "is_valid"),
    [
        (CLOSED | {"required": ["a"]}, {"a": 1, "b": 2}, True),
        (CLOSED, {"a": True}, False),
        (CLOSED, {"a": 1, "c": 1}, False),
        ({"required": ["a"]}, {"b": 1}, False),
        ({"maxProperties": 1}, {"a": 1, "b": 1}, False),
        ({"required": ["a"], "properties": {"b": {"$ref": "#"}}}, {"a": 1, "b": {}}, False),
        ({"properties": {"a": {"type": "integer"}, "b": {"$ref": "#/properties/a"}}}, {"a": 1, "b": 2}, True),
    ],
)
def test_a_batch_is_valid_only_if_each_test_is(schema, second, is_valid):
    tree = tree_with(schema)
    files, values = batch_validation(tree, narrowed(tree, [{"a": 1}, second], lambda: {"a": 1}))
    validator = Draft202012Validator(json.loads(files["values.schema.json"]))
    assert validator.is_valid(json.loads(json.dumps(values))) is is_valid
