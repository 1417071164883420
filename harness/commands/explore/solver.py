"""Answers a template's conditions for given values and cluster, and finds settings that change an answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from harness.commands.explore.options import OptionIndex
from harness.commands.explore.samples import SampleValues
from harness.commands.explore.settings import API, KUBE_MINOR, Setting, Trust
from harness.gocompat.semver import satisfies
from harness.kube.catalog import is_builtin_api, served
from harness.model import Cluster
from harness.template.analysis.conditions import EACH, Fact, ValuePath
from harness.template.analysis.evaluation import SAMPLE_OF_KIND, is_true_of, value_at
from harness.template.analysis.records import UseKind

# A step is one answer. Large public charts take about 30,000 for a render.
BASE_STEPS = 10_000_000
STEPS_PER_RENDER = 100_000


class OutOfSteps(Exception):
    pass


class ConditionSolver:
    def __init__(self, options: OptionIndex, cluster: Cluster, minors: Sequence[int]) -> None:
        """Set up a solver. `minors` are the Kubernetes versions that may be tried besides the cluster's."""
        self.options = options
        self.samples = SampleValues(options)
        self.cluster = cluster
        self.minors = sorted(minors, reverse=True)
        self._steps_left = 0
        self._check_time: Callable[[], None] | None = None

    @contextmanager
    def limited(self, renders: int, check_time: Callable[[], None]) -> Iterator[None]:
        """Limit the steps of a search. Reporting what it found afterwards takes few, and must not fail."""
        self._steps_left, self._check_time = BASE_STEPS + STEPS_PER_RENDER * renders, check_time
        try:
            yield
        finally:
            self._check_time = None

    def answer(self, fact: Fact, values: Any) -> bool | None:
        if self._check_time:
            self._steps_left -= 1
            if self._steps_left < 0:
                raise OutOfSteps
            if not self._steps_left % STEPS_PER_RENDER:
                self._check_time()
        if fact.operator in ("api", "version"):
            added = fact.operator == "api" and value_at(values, (*API, fact.operand))
            return bool(added) or self._on(fact, value_at(values, KUBE_MINOR) or self.cluster.minor)
        return is_true_of(fact, value_at(values, fact.path))

    def changes(self, fact: Fact, wanted: bool) -> Iterator[Setting]:
        """Yield settings that may give the wanted answer, the likeliest first."""
        if fact.operator == "api" and wanted and not is_builtin_api(fact.operand):
            yield Setting.of((*API, fact.operand), True, Trust.SWITCH)
        elif fact.operator in ("api", "version"):
            fitting = [minor for minor in self.minors if self._on(fact, minor) is wanted]
            yield from (Setting.of(KUBE_MINOR, minor, Trust.TYPICAL) for minor in fitting)
        elif fact.path:
            yield from (s for s in self._value_changes(fact, wanted) if is_true_of(fact, s.value) is wanted)

    def _value_changes(self, fact: Fact, wanted: bool) -> Iterator[Setting]:
        path, operand = fact.path, fact.operand
        default = value_at(self.options.defaults, path)
        if fact.operator == "equals" and wanted:
            yield Setting.of(
                path, operand, Trust.SWITCH if isinstance(operand, str | bool) else Trust.GUESSED
            )
        if fact.operator == "equals":
            yield from (Setting.of(path, other, Trust.SWITCH) for other in self.options.known[path].compared)
        if fact.operator == "above":
            yield Setting.of(path, operand + wanted, Trust.TYPICAL if wanted else Trust.GUESSED)
        if wanted or fact.operator not in ("true", "present") or self.options.is_switch(path):
            yield from self.samples.of(path)
        elif not default:
            return
        yield from (Setting.of(path, value, Trust.DOUBTFUL) for value in _fallback_values(fact, default))

    def containers(self, path: ValuePath, values: Any) -> list[ValuePath]:
        """Return the empty lists and maps that a path leads through."""
        outer = (path[:end] for end, step in enumerate(path) if step == EACH)
        return [container for container in outer if container and not value_at(values, container)]

    def empty_parents(self, path: ValuePath, values: Any) -> list[ValuePath]:
        """Return the empty maps above a path that templates test, and so expect to be filled in whole."""
        outer = (path[:end] for end in range(1, len(path)) if path[end] != EACH)
        known = self.options.known
        tested = (at for at in outer if at in known and UseKind.TESTED in known[at].kinds)
        return [at for at in tested if not value_at(values, at)]

    def _on(self, fact: Fact, minor: int) -> bool | None:
        if fact.operator == "api":
            declared = self.cluster.api_versions
            return fact.operand in _apis(minor) or fact.operand in declared
        return _meets(self.cluster.version._replace(minor=minor).full, fact.operand)

    def cluster_for(self, values: Any) -> Cluster:
        minor = value_at(values, KUBE_MINOR)
        version = self.cluster.version._replace(minor=minor, patch=0) if minor else self.cluster.version
        apis = (*self.cluster.api_versions, *(value_at(values, API) or ()))
        return replace(self.cluster, version=version, api_versions=apis)


def _fallback_values(fact: Fact, default: Any) -> list[Any]:
    if fact.operator == "holds":
        return [[fact.operand], ["other"]] if isinstance(default, list) else [fact.operand, "other"]
    if fact.operator == "kind":
        return [SAMPLE_OF_KIND.get(fact.operand), "text", {"key": "value"}]
    if fact.operator == "equals":
        return ["other"]
    return [type(default)(), None] if isinstance(default, str | list) else [None]


@cache
def _apis(minor: int) -> frozenset[str]:
    return frozenset(api for r in served(minor) for api in (r.api_version, f"{r.api_version}/{r.kind}"))


@cache
def _meets(version: str, constraint: str) -> bool | None:
    try:
        return satisfies(version, constraint)
    except ValueError:
        return None
