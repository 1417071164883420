"""Each expression is also given to the real promtool, where that is installed."""

import json
import re
import shutil
import subprocess

import pytest

from harness.languages.promql import promql_fault

FAULTY = {
    "increase(sum(a)[5m]) > 0": "ranges only allowed for vector selectors",
    'a{b="c"': "unexpected end of input",
    "rate(a)": "expected type matrix",
    "rat(a[5m])": "unknown function",
    "a > ": "does not parse, in `a >`",
    "rate(a[])": "",
    "a[1.5h]": "not a valid duration",
    'a{b=~"("}': "illegal regex",
    'a{b=~"c\\.d"}': "unknown escape",
    "a{b=c}": "",
    "1 > 2": "BOOL modifier",
    "a > <nil>": "",
    "a and 1": "set operator",
    "": "no expression",
}
SOUND = [
    'sum by (a) (rate(b{c=~"d|e{2,3}"}[5m] offset -1h)) > 1e+06 # why',
    'label_replace(a, "b", "$1", "c", "(.*)")',
    'a{b=~"\\\\Qc.d\\\\E"}',
    "holt_winters(a[5m], 0.5, 0.5)",
    "max_over_time(sum(a)[1h:5m]) / on (b) group_left (c) d",
]


@pytest.mark.parametrize(("expression", "cause"), FAULTY.items())
def test_a_fault_is_found(expression, cause):
    assert cause in promql_fault(expression)


@pytest.mark.parametrize(
    "expression",
    [*SOUND, "rate(a[$interval])", "a > {{ .limit }}", 'rate({a="b"} |= "c" [5m])', "rate(a[5m * 2])"],
)
def test_sound_text_and_other_dialects_have_no_fault(expression):
    assert promql_fault(expression) is None


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_promtool_agrees(tmp_path):
    # Prometheus 3 has renamed holt_winters.
    expressions = [*FAULTY, *(each for each in SOUND if "holt" not in each)]
    for index, expression in enumerate(expressions):
        rules = {"groups": [{"name": "g", "rules": [{"alert": "A", "expr": expression}]}]}
        (tmp_path / f"{index}.yaml").write_text(json.dumps(rules))
    files = [file.name for file in tmp_path.iterdir()]
    done = subprocess.run(
        ["promtool", "check", "rules", *files], cwd=tmp_path, capture_output=True, text=True
    )
    refused = sorted({int(index) for index in re.findall(r"(\d+)\.yaml:", done.stderr)})
    assert [expressions[index] for index in refused] == list(FAULTY)


@pytest.mark.parametrize(
    "expression",
    ["(" * 9000 + "a", "a[1e308]", "a offset NaN", "a{" + 'b=~"\\\\pL{200}",' * 300 + "}"],
    ids=len,
)
def test_text_that_would_crash_or_exhaust_the_parser_is_left_alone(expression):
    assert promql_fault(expression) is None
