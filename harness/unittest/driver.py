"""Makes a copy of a chart in which one template renders the selected templates once for each test.

Each selected template becomes a partial of the top chart, with its text unchanged, and a `define` gives it
its old name too. The driver includes them with a context that it builds for each test, and prints their
output in comments, so Helm neither parses nor sorts it.
"""

import json
import posixpath
import re
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from harness.chart.tree import ChartNode
from harness.helm.actions import MARK, rewrite_actions, with_files
from harness.helm.values_schema import SCHEMA_FILE
from harness.model import ChartSource, Json
from harness.unittest.helm_errors import RenderError
from harness.unittest.schemas import rejected_tests
from harness.unittest.suite import RenderInputs
from harness.unittest.templates import TemplateFile

Outputs = dict[str, str]
"""This maps Helm's name for each template to its output."""

_DEFINES = Path(__file__).with_suffix(".tpl").read_text().replace("MARK", MARK)
_DRIVER_FILE = f"templates/A{MARK}.yaml"
# Helm runs it before the driver, and discards its output.
_TRIAL_FILE = "templates/NOTES.txt"
_OUTPUT = re.compile(rf"^# {MARK} (\d+) (\d+) (text|failure) ?(\S*)$", re.MULTILINE)
_PRINTED_VERSION = re.compile(rb"(\{\{-?\s*[$.\w]*\.Capabilities\.KubeVersion)(?=\s*-?\}\})")
_FAIL = re.compile(r"(\{\{-?\s*)(?:fail\b([^|]*?)|([^=]*?\|\s*)fail)(\s*-?\}\})")


def single_test_chart(
    tree: ChartNode, templates: Sequence[TemplateFile], inputs: RenderInputs, values: Json
) -> ChartSource:
    """Return a chart that renders one test, and fails with the words that the original would.

    An `include` would put the driver's place in an error, so a trial without one comes first.
    """
    source, [test] = tree.source, _calls([inputs], [values])
    trial = "".join(
        f"{_enter(each)}{{{{ template {_reference(source, each)} $context }}}}"
        for each in templates
        if not each.is_partial
    )
    drivers = {
        _TRIAL_FILE: f"{{{{ with {test} }}}}{_start(tree)}{trial}{{{{ end }}}}",
        _DRIVER_FILE: _line(test),
    }
    return _with_driver(tree, _stripped(source, "templates/"), templates, drivers)


def batch_chart(
    tree: ChartNode, templates: Sequence[TemplateFile], tests: Sequence[RenderInputs], values: Sequence[Json]
) -> ChartSource:
    """Return a chart without schemas that renders many tests, each with its `.Values`."""
    source = _stripped(tree.source, "templates/", SCHEMA_FILE)
    lines = "".join(map(_line, _calls(tests, values)))
    return _with_driver(tree, source, list(map(_without_fail, templates)), {_DRIVER_FILE: lines})


def without_schemas(source: ChartSource) -> ChartSource:
    return _stripped(source, SCHEMA_FILE)


def read_outputs(stdout: str, templates: Sequence[TemplateFile], count: int) -> list[Outputs | RenderError]:
    """Return, for each test, its outputs or the first `fail` that it reached."""
    outputs: list[Outputs] = [{} for _ in range(count)]
    failures: dict[int, RenderError] = {}
    for test, number, kind, encoded in _OUTPUT.findall(stdout):
        name, text = templates[int(number)].name, b64decode(encoded).decode(errors="replace")
        if kind == "failure":
            failures[int(test)] = RenderError(text, name, cause=text)
        else:
            outputs[int(test)][name] = text.replace("<no value>", "")  # As Helm does for a whole file.
    return [failures.get(test, outputs[test]) for test in range(count)]


def culprits(error: RenderError) -> set[int]:
    """Return the numbers of the tests that the error of a batch is about, if it says."""
    if error.line and (error.template or "").endswith(_DRIVER_FILE):
        return {error.line - 1}
    return set() if error.template else rejected_tests(error.text)


def with_original_names(message: str) -> str:
    """Return Helm's message with the names that the templates have in the chart."""
    return re.sub(rf'[^\s"(]+/templates/{MARK}/', "", message).replace(f"/_{MARK}", "/")


@lru_cache(maxsize=256)
def _without_fail(template: TemplateFile) -> TemplateFile:
    """Return the template with each action that only calls `fail` changed to note the message."""

    def rewrite(action: re.Match[str], _file: str) -> str:
        call = _FAIL.fullmatch(action[0])
        return (
            f'{call[1]}{call[3] or ""}list $ {call[2] or ""} | include "{MARK}.fail"{call[4]}'
            if call
            else action[0]
        )

    chart = ChartSource("", "", {}, {}, {"templates/a": template.content})
    return template._replace(content=rewrite_actions(chart, re.compile("fail"), rewrite).files["templates/a"])


def _stripped(source: ChartSource, *prefixes: str) -> ChartSource:
    files = {name: data for name, data in source.files.items() if not name.startswith(prefixes)}
    return replace(
        source, files=files, subcharts=tuple(_stripped(sub, *prefixes) for sub in source.subcharts)
    )


def _stored_name(template: TemplateFile) -> str:
    """Return the template's file in the copy. The files keep their order, which decides between `define`s."""
    folder, base = posixpath.split(template.name)
    return f"templates/{MARK}/{folder}/_{MARK}{base}"


def _reference(source: ChartSource, template: TemplateFile) -> str:
    return _quoted(f"{source.name}/{_stored_name(template)}")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _with_driver(
    tree: ChartNode, source: ChartSource, templates: Sequence[TemplateFile], drivers: Mapping[str, str]
) -> ChartSource:
    # The tests' `.Capabilities` is a map, which can't print itself as a version.
    files = {_stored_name(each): _PRINTED_VERSION.sub(rb"\1.Version", each.content) for each in templates}
    aliases = "".join(
        f"{{{{ define {_quoted(each.name)} }}}}{{{{ template {_reference(source, each)} . }}}}{{{{ end }}}}"
        for each in templates
    )
    added = {"templates/_driver.tpl": _DEFINES + aliases + _test_define(tree, templates), **drivers}
    return with_files(source, files | {name: text.encode(errors="replace") for name, text in added.items()})


def _test_define(tree: ChartNode, templates: Sequence[TemplateFile]) -> str:
    """Return the named template that runs one test and prints its outputs, up to its first `fail`."""
    lines = [
        f'{{{{ define "{MARK}.test" }}}}{_start(tree)}{{{{ $notes := $contexts.capabilities }}}}',
        f'{{{{ $_ := set $notes "{MARK}" (printf "%p" $notes) }}}}',
    ]
    for number, each in enumerate(templates):
        if not each.is_partial:
            lead = f"# {MARK} {{{{ $.number }}}} {number}"
            lines += [
                f"{{{{- if not $notes.failure }}}}{_enter(each)}",
                f"{lead} text {{{{ include {_reference(tree.source, each)} $context | b64enc }}}}",
                f"{{{{ with $notes.failure }}}}{lead} failure {{{{ first . | b64enc }}}}{{{{ end }}}}",
                "{{- end }}",
            ]
    return "\n".join([*lines, "{{ end }}"])


def _start(tree: ChartNode) -> str:
    """Return template text that builds the contexts for the test in `.`, one for each chart."""
    charts = " ".join(_quoted(node.path) for node in tree.walk())
    return (
        "{{ $contexts := dict }}{{ $context := dict }}"
        f'{{{{ template "{MARK}.contexts" (set (set . "contexts" $contexts) "charts" (list {charts})) }}}}'
    )


def _enter(template: TemplateFile) -> str:
    folder, name = _quoted(f"{template.chart}/templates"), _quoted(template.name)
    return (
        f"{{{{ $context = get $contexts {_quoted(template.chart)} }}}}"
        f'{{{{ $_ := set (set $context.Template "Name" {name}) "BasePath" {folder} }}}}'
    )


def _line(test: str) -> str:
    """Return the driver's line for a test. Helm's errors give that line, and so tell which test failed."""
    return f'{{{{ include "{MARK}.test" {test} }}}}\n'


def _calls(tests: Sequence[RenderInputs], values: Sequence[Json]) -> Iterator[str]:
    """Yield a template expression for each test. Helm's API versions must end with theirs, in this order."""
    remaining = sum(len(test.api_versions) for test in tests)
    for number, test in enumerate(tests):
        major, minor = test.kube_version
        versions = dict.fromkeys(("Version", "GitVersion", "String"), f"v{major}.{minor}.0")
        apis = [remaining, remaining := remaining - len(test.api_versions)]
        description = {
            "values": values[number],
            "release": test.release,
            "kube": {"Major": major, "Minor": minor, **versions},
            "chart": test.chart,
            # A served cluster has the test's own versions, and no others.
            "apis": None if test.provider and test.api_versions else apis,
        }
        # Escaped, a backtick can't end the string.
        data = json.dumps(description).replace("`", r"\u0060")
        yield f'(dict "root" $ "number" {number} "test" (fromJson `{data}`))'
