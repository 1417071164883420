import json

import pytest

from harness.model import HarnessError, Severity
from harness.rules.ref.objects import missing_objects
from harness.rules.registry import DEBUG_VARIABLE, builtin_checks, run_checks
from harness.rules.rule import Rule, check, object_check
from harness.rules.upgrade.losses import REMOVED
from tests.rules.objects import make, workload
from tests.support import release

RULE = Rule("own/seen", Severity.WARNING, "It was seen.", "nothing")


@pytest.fixture(autouse=True)
def contained(monkeypatch):
    monkeypatch.delenv(DEBUG_VARIABLE)


def of(*objects, **fields):
    bodies = (make("ConfigMap", item) if isinstance(item, str) else item for item in objects)
    return release("\n---\n".join(map(json.dumps, bodies)), **fields)


def summary(subject, *checks):
    return sorted((f.rule, f.object.name if f.object else "") for f in run_checks(subject, checks))


def crashing_on_bad(inner, where=lambda subject: subject.manifests):
    def run(subject):
        if any(manifest.name == "bad" and "data" in manifest.body for manifest in where(subject)):
            raise KeyError
        return inner.run(subject)

    return check(*inner.rules)(run)


@pytest.mark.parametrize("error", [KeyError, RecursionError, MemoryError])
def test_a_crash_costs_only_the_objects_that_cause_it(error):
    @object_check(RULE)
    def each(manifest, minor):
        if manifest.name.startswith("bad"):
            raise error("hunter2")
        yield RULE.finding(manifest, None, "seen")

    subject = of("a", "bad-1", "b", "c", "bad-2", "d")
    crashed = [("lint/check-crashed", name) for name in ("bad-1", "bad-2")]
    assert summary(subject, each) == [*crashed, *(("own/seen", name) for name in "abcd")]
    first = run_checks(subject, [each])[0]
    assert first.severity is Severity.ERROR
    assert first.message == f"the check for own/seen stopped with {error.__name__} on ConfigMap/bad-1"


def test_a_crash_that_takes_two_objects_names_the_later_one():
    @check(RULE)
    def pairs(subject):
        assert not {"a", "c"} <= {manifest.name for manifest in subject.manifests}
        return [RULE.finding(manifest, None, "seen") for manifest in subject.manifests]

    expected = [("lint/check-crashed", "c"), *(("own/seen", name) for name in "abd")]
    assert summary(of(*"abcd"), pairs) == expected


@pytest.mark.parametrize("where", [lambda s: s.manifests, lambda s: (*s.manifests, *s.cluster.objects)])
def test_an_object_that_is_set_aside_is_not_reported_as_missing(where):
    web = workload("envFrom: [{configMapRef: {name: bad}}, {secretRef: {name: absent}}]")
    subject = of(make("ConfigMap", "bad", "data: {}"), web)
    expected = [("lint/check-crashed", "bad"), ("ref/secret", "web")]
    assert summary(subject, crashing_on_bad(missing_objects, where)) == expected


def test_an_object_that_is_set_aside_is_not_reported_as_removed():
    bad, lost = (make("PersistentVolumeClaim", name, "data: {}") for name in ("bad", "lost"))
    losses = next(each for each in builtin_checks() if REMOVED in each.rules)
    found = summary(of(bad, previous=f"{json.dumps(bad)}\n---\n{json.dumps(lost)}"), crashing_on_bad(losses))
    assert found == [("lint/check-crashed", "bad"), (REMOVED.id, "lost")]


def test_a_crash_that_no_object_causes_keeps_what_was_found_and_the_other_checks_run():
    @check(RULE)
    def always(subject):
        yield RULE.finding(None, None, "before")
        raise IndexError

    after = check(RULE)(lambda subject: [RULE.finding(None, None, "after")])
    messages = [finding.message for finding in run_checks(of("a"), [always, after])]
    assert messages == ["before", "the check for own/seen stopped with IndexError", "after"]


def test_bad_input_is_no_crash():
    def refuse(subject):
        raise HarnessError("bad input")

    with pytest.raises(HarnessError):
        run_checks(of("a"), [check(RULE)(refuse)])
