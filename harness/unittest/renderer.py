"""Renders the tests of a suite with as few runs of Helm as it can.

The tests share a run. One that stops that run, or fails in a way that it did not expect, gets a run of its
own, so every error that a user reads is Helm's own.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.chart.tree import enabled_tree, with_imports
from harness.helm.actions import actions, with_files
from harness.helm.program import Helm
from harness.helm.staging import staged
from harness.helm.stderr import error_message
from harness.helm.template import cluster_access, scratch_folder
from harness.helm.values_schema import FailedDownload, raise_failed_download
from harness.model import ChartSource, Json
from harness.model.paths import merged
from harness.system.memoize import memoize
from harness.system.processes import ProcessStopped
from harness.unittest import driver
from harness.unittest.assertions import check_error
from harness.unittest.chart_copy import KUBE_VERSION
from harness.unittest.driver import Outputs
from harness.unittest.helm_errors import RenderError
from harness.unittest.schemas import batch_validation, narrowed, single_validation
from harness.unittest.suite import RenderInputs, SuiteAssertion
from harness.unittest.templates import selected_templates
from harness.unittest.values import switches, template_values

_RELEASE_NAME = re.compile(r"(?=.{,53}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_LARGEST_BATCH = 100
_MOST_EARLY_STOPS = 4
_QUOTED_LENGTH = 12


class Request(NamedTuple):
    inputs: RenderInputs
    expected: Sequence[SuiteAssertion] = ()
    """The test's assertions that the render fails."""


class _Failed(Exception):
    def __init__(self, error: RenderError) -> None:
        self.error = error


class SuiteRenderer:
    """Renders some templates of a chart for many tests."""

    def __init__(
        self,
        helm: Helm,
        source: ChartSource,
        wanted: Sequence[str],
        excluded: Sequence[str],
        always: str = "",
    ) -> None:
        """`source` must be `renderable`. The other arguments are those of `selected_templates`."""
        self._helm, self._source = helm, source
        self._selection = wanted, excluded, always

    def render(self, requests: Sequence[Request]) -> list[Outputs | RenderError]:
        """Return the outputs or the error for each request."""
        batches: dict[tuple[str, ...], dict[str, RenderInputs]] = defaultdict(dict)
        for inputs, _ in filter(self._can_share, requests):
            charts = tuple(node.path for node in enabled_tree(self._source, inputs.values).walk())
            batches[charts][repr(inputs)] = inputs
        shared: dict[str, Outputs | RenderError] = {}
        for tests in (list(batch.values()) for batch in batches.values()):
            for start in range(0, len(tests), _LARGEST_BATCH):
                shared.update(self._render_together(tests[start : start + _LARGEST_BATCH]))
        alone: dict[str, Outputs | RenderError] = {}

        def result(request: Request) -> Outputs | RenderError:
            key = repr(request.inputs)
            if key in shared and _is_final(shared[key], request):
                return shared[key]
            if key not in alone:
                alone[key] = self.render_alone(request.inputs)
            return alone[key]

        return list(map(result, requests))

    def render_alone(self, inputs: RenderInputs) -> Outputs | RenderError:
        tree = enabled_tree(self._source, inputs.values)
        templates = selected_templates(tree, *self._selection)
        values = template_values(with_imports(tree), inputs.values)
        files, checked = single_validation(narrowed(tree, [values], self._valid_defaults))
        chart = with_files(driver.single_test_chart(tree, templates, inputs, values), files)
        try:
            stdout = _run(self._helm, chart, merged(switches(self._source, inputs.values), checked), [inputs])
        except _Failed as failed:
            return failed.error
        return driver.read_outputs(stdout, templates, 1)[0]

    def _can_share(self, request: Request) -> bool:
        """Guess whether the test leaves a shared run alive. Of all failures, only a `fail` does."""
        name = request.inputs.release_name
        if request.inputs.provider or (name and not _RELEASE_NAME.fullmatch(name)):
            return False
        texts = (
            each.arguments["errorMessage"] or each.arguments["errorPattern"] for each in request.expected
        )
        pieces = (text[at : at + _QUOTED_LENGTH] for text in texts for at in range(0, len(text) // 2 + 1, 4))
        return not request.expected or any(piece and piece in _fail_calls(self._source) for piece in pieces)

    def _render_together(self, tests: list[RenderInputs]) -> Iterator[tuple[str, Outputs | RenderError]]:
        """Yield the results of the tests that get through a shared run. All enable the same subcharts."""
        tree, switched = enabled_tree(self._source, tests[0].values), switches(self._source, tests[0].values)
        templates, imported = selected_templates(tree, *self._selection), with_imports(tree)
        early_stops = 0
        # Where every test stops the run, as with a broken helper, more tries only double the runs.
        while len(tests) > 1 and early_stops < _MOST_EARLY_STOPS:
            values = [template_values(imported, inputs.values) for inputs in tests]
            try:
                files, checked = batch_validation(tree, narrowed(tree, values, self._valid_defaults))
                chart = with_files(driver.batch_chart(tree, templates, tests, values), files)
                stdout = _run(self._helm, chart, switched | checked, tests)
            except ValueError:
                return
            except _Failed as failed:
                if not (culprits := driver.culprits(failed.error).intersection(range(len(tests)))):
                    return
                early_stops = 0 if min(culprits) else early_stops + 1
                # The tests before a culprit are sound, so they go last, where no other failure wastes them.
                order = (*range(min(culprits), len(tests)), *range(min(culprits)))
                tests = [tests[number] for number in order if number not in culprits]
            else:
                yield from zip(
                    map(repr, tests), driver.read_outputs(stdout, templates, len(tests)), strict=True
                )
                return

    def _valid_defaults(self) -> Json:
        return _valid_defaults(self._helm, self._source)


@memoize(4)
def _fail_calls(source: ChartSource) -> str:
    return "\n".join(actions(source, re.compile(r"\bfail\b")))


@memoize(4)
def _valid_defaults(helm: Helm, source: ChartSource) -> Json:
    """Return the chart's default values if its schemas accept them, and otherwise none."""
    tree, inputs = enabled_tree(source, {}), RenderInputs()
    values = template_values(with_imports(tree), {})
    try:
        _run(
            helm,
            driver.single_test_chart(tree, [], inputs, {}),
            merged(switches(source, {}), values),
            [inputs],
        )
    except _Failed:
        return {}
    return values


def _run(helm: Helm, chart: ChartSource, values: Json, tests: Sequence[RenderInputs]) -> str:
    """Return Helm's standard output, or raise _Failed."""
    target, name = None, tests[0].release_name
    apis = ('"' + api.replace('"', '""') + '"' for test in tests for api in test.api_versions)
    arguments = ["template", "--values=values.json"]
    if tests[0].provider:
        from harness.unittest.provider import provided_cluster

        target = provided_cluster(tests[0].provider, tests[0].api_versions)
    else:
        arguments += [f"--kube-version={KUBE_VERSION}", *(f"--api-versions={api}" for api in apis)]
    try:
        with scratch_folder() as folder, cluster_access(helm, target, folder) as (flags, env):
            (folder / "values.json").write_bytes(_for_yaml(values))
            done = helm.run(
                [*arguments, *flags, "--", name or "r", staged(chart, folder / "chart")], folder, env
            )
        if done.status == 0:
            return done.stdout
        message = driver.with_original_names(error_message(done.stderr)).replace(
            str(folder / "chart"), chart.label
        )
        raise_failed_download(message)
    except ProcessStopped as stopped:
        raise _Failed(RenderError(f"Helm {stopped}", is_verdict=False)) from None
    except FailedDownload as error:
        raise _Failed(RenderError(error.failure(chart).message, is_verdict=False)) from None
    raise _Failed(RenderError.parse(message))


def _is_final(result: Outputs | RenderError, request: Request) -> bool:
    """Tell whether the result of a shared run will do. Its errors lack the place that Helm would give."""
    if not isinstance(result, RenderError):
        return True
    return bool(request.expected) and not any(check_error(each, result) for each in request.expected)


def _for_yaml(values: Json) -> bytes:
    """Return JSON that is also YAML, which has no escaped surrogate pairs and no raw control characters."""
    text = json.dumps(values, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff-\uffff]", lambda c: f"\\u{ord(c[0]):04x}", text).encode(
        errors="replace"
    )
