"""Asks what the `runtime/` and `config/` rules make of a few objects."""

import json

from harness.rules.registry import builtin_checks
from tests.support import manifests, release


def as_text(objects):
    return "\n---\n".join(map(json.dumps, objects))


def reported(*objects, previous=None, declared=(), families=("runtime/", "config/"), **fields):
    """A check that crashes fails the test."""
    cluster = {"objects": manifests(as_text(declared))} if declared else {}
    subject = release(as_text(objects), cluster=cluster, previous=previous and as_text(previous), **fields)
    checks = (check for check in builtin_checks() if check.rules[0].id.startswith(families))
    return [finding for check in checks for finding in check.run(subject)]


def verdicts(*objects, **options):
    return [f"{finding.severity.value} {finding.rule}" for finding in reported(*objects, **options)]


def expected(severity, rule):
    return [f"{severity} {rule}"] if severity else []
