"""Who is to blame for a finding: the chart, or a generated value."""

from dataclasses import replace

import pytest

from harness.commands.explore.blame import is_caused_by_generated_input
from harness.commands.explore.settings import KUBE_MINOR, Setting, Trust
from harness.model import Severity, Trait
from harness.rules.lint.values import UNKNOWN_VALUE
from harness.rules.render.failures import TEMPLATE_ERROR
from tests.support import findings


def blamed(finding, *settings):
    probe = frozenset(Setting.of(tuple(key.split(".")), value, trust) for key, value, trust in settings)
    return is_caused_by_generated_input(finding, probe)


def service(metadata="", spec=""):
    return f"apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n{metadata}spec:\n  ports: [{{port: 80}}]\n{spec}"


def test_a_remark_on_the_input_is_never_the_charts_fault():
    finding = UNKNOWN_VALUE.finding(None, None, "")
    assert blamed(finding, ("a", True, Trust.SWITCH))
    assert not blamed(finding)


@pytest.mark.parametrize(
    ("traits", "trust", "expected"),
    [
        ((Trait.WRONG_TYPE,), Trust.GUESSED, True),
        ((Trait.NIL_POINTER,), Trust.GUESSED, True),
        ((), Trust.GUESSED, False),
        ((Trait.WRONG_TYPE,), Trust.TYPICAL, False),
        ((), Trust.DOUBTFUL, True),
    ],
)
def test_a_failed_render_is_judged_by_its_traits_and_not_its_wording(traits, trust, expected):
    finding = replace(TEMPLATE_ERROR.finding(None, None, "wrong type: nil pointer"), traits=traits)
    assert blamed(finding, ("a", 3, trust)) is expected


def test_a_copied_value_is_to_blame_and_an_unrelated_one_is_not():
    (finding,) = findings(service(spec="  selector: {a: b}\n  type: Odd\n"), "api/unsupported-value")
    assert blamed(finding, ("service.type", "Odd", Trust.TYPICAL))
    assert not blamed(finding, ("service.name", "other", Trust.TYPICAL))


def test_a_generated_map_in_the_wrong_place_is_the_charts_fault():
    (finding,) = findings(service(spec="  dnsConfig: {searches: [a]}\n"), "schema/unknown-field")
    assert not blamed(finding, ("dnsConfig", {"searches": ["a"]}, Trust.TYPICAL))


def test_a_key_that_two_generated_maps_share():
    (finding,) = findings(service("  labels:\n    team: a\n    team: b\n"), "lint/duplicate-key")
    assert blamed(finding, ("labels", {"team": "a"}, Trust.LEGAL), ("more", {"team": "b"}, Trust.LEGAL))
    assert not blamed(finding, ("on", True, Trust.SWITCH))


def test_only_errors_count_on_a_version_that_nobody_asked_about():
    error = TEMPLATE_ERROR.finding(None, None, "")
    probe = frozenset({Setting.of(KUBE_MINOR, 24, Trust.TYPICAL)})
    assert not is_caused_by_generated_input(error, probe)
    assert is_caused_by_generated_input(replace(error, severity=Severity.WARNING), probe)
