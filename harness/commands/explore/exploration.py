"""Puts together the parts that explore one chart, and turns probes into cases."""

from dataclasses import replace

from harness.chart.values import load_values
from harness.commands.explore.causes import CauseRanker
from harness.commands.explore.charts import ExploredChart
from harness.commands.explore.companions import CompanionFinder
from harness.commands.explore.omissions import OmissionFinder
from harness.commands.explore.options import OptionIndex
from harness.commands.explore.planner import ProbePlanner
from harness.commands.explore.runner import ProbeRunner, SearchLimits
from harness.commands.explore.search import Search
from harness.commands.explore.settings import (
    NAMESPACE,
    RELEASE_NAME,
    Probe,
    ordered,
    overrides_of,
    settings_in,
    with_value,
)
from harness.commands.explore.solver import ConditionSolver
from harness.engine.session import Session
from harness.engine.suppressions import Suppressions
from harness.model import Case, Json
from harness.model.paths import merged
from harness.model.values import Override, Values
from harness.plan.cases import allowed_version
from harness.template.analysis.evaluation import value_at
from harness.template.analysis.usage import analyse


class Exploration:
    def __init__(self, session: Session, subject: ExploredChart, limits: SearchLimits, seed: int) -> None:
        self.subject = subject
        self.source = session.renderer.source(subject.start.chart)
        usage = analyse(self.source)
        self._defaults = merged(usage.defaults, load_values(subject.start.values).merged)
        samples = subject.sample_values()
        options = OptionIndex(usage, self._defaults, samples)
        self._solver = ConditionSolver(options, subject.start.cluster, subject.allowed)
        self._workers = session.workers()
        suppressions = Suppressions(session.plan, session.rules, use_baseline=False)
        self.runner = ProbeRunner(self._workers, suppressions, self.case_for, limits)
        self.planner = ProbePlanner(usage, self._solver, subject.asked, seed)
        ranker = CauseRanker(usage)
        self.search = Search(
            self.planner,
            ranker,
            OmissionFinder(usage, self._solver),
            CompanionFinder(usage, self._solver, ranker),
            self.runner,
            [frozenset(settings_in(values, self._defaults)) for values in samples],
        )

    def run(self) -> None:
        with self._workers, self._solver.limited(self.runner.budget, self.runner.check_time):
            self.search.run()

    def values_of(self, probe: Probe) -> Json:
        return overrides_of(probe, self._defaults)

    def case_for(self, probe: Probe) -> Case:
        start = self.subject.start
        chosen: Json = {}
        for setting in ordered(probe):
            chosen = with_value(chosen, setting.path, setting.value)
        cluster = self._solver.cluster_for(chosen)
        version = allowed_version(start.chart, cluster.version) or cluster.version
        return replace(
            start,
            alternatives=(),
            values=start.values + Values(overrides=(Override((), self.values_of(probe)),)),
            cluster=replace(cluster, version=version),
            release_name=value_at(chosen, RELEASE_NAME) or start.release_name,
            namespace=value_at(chosen, NAMESPACE) or start.namespace,
        )

    def entry_for(self, probe: Probe) -> Json:
        """Return a probe as harness.yaml spells a case."""
        start, case = self.subject.start, self.case_for(probe)
        values = {_escaped(key): value for key, value in self.values_of(probe).items()}
        entry = {
            "set": values,
            "kube-versions": [str(case.cluster.version)] if case.cluster.minor != start.cluster.minor else [],
            "api-versions": list(case.cluster.api_versions[len(start.cluster.api_versions) :]),
            "release-name": case.release_name if case.release_name != start.release_name else None,
            "namespace": case.namespace if case.namespace != start.namespace else None,
        }
        return {key: value for key, value in entry.items() if value}


def _escaped(key: str) -> str:
    return "".join(f"\\{mark}" if mark in ".[\\" else mark for mark in key)
