"""Small CRDs and their objects, and our verdict on them next to the real server's."""

import json

from harness.gocompat.yaml import load
from tests.real_server import verdict
from tests.support import findings

REFUSALS = ("yaml/", "schema/", "api/", "upgrade/")


def crd(spec_schema, *, root=None, version=None, **spec):
    """A CRD of Widgets whose `spec` has this schema, given as YAML text or as data."""
    field = load(spec_schema) if isinstance(spec_schema, str) else spec_schema
    schema = {"type": "object", "properties": {"spec": field}, **(root or {})}
    only = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"plural": "widgets", "kind": "Widget"},
            "versions": [{**only, **(version or {})}],
            **spec,
        },
    }


def ruled(schema, *rules):
    declared = [{"rule": rule} if isinstance(rule, str) else rule for rule in rules]
    return {**load(schema), "x-kubernetes-validations": declared}


def widget(spec, **fields):
    """A Widget whose `spec` is this YAML text."""
    return {
        "apiVersion": "example.com/v1",
        "kind": "Widget",
        "metadata": {"name": "w"},
        "spec": load(spec),
        **fields,
    }


def stream(*bodies):
    return "\n---\n".join(json.dumps(body, ensure_ascii=False) for body in bodies)


def refusals(text, version="1.34", old=None):
    """The ids of our errors, once the real server has agreed on whether there are any."""
    found = findings(text, REFUSALS, version, previous=old)
    errors = [finding for finding in found if finding.severity == "error"]
    answer = verdict(text, version, old=old)
    assert answer.accepted == (not errors), answer.message or errors[0].message
    assert not [finding.message for finding in found if finding.rule == "schema/unchecked"]
    return sorted({finding.rule for finding in errors})
