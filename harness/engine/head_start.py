"""Keeps the cores busy with Helm while the cases wait for something. The results wait in the store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from harness.engine.repository_crds import CrdIndex, index_chart
from harness.engine.session import Session
from harness.engine.workers import FORKING, Workers
from harness.model import Case, HarnessError
from harness.system.processes import ProcessStopped

# Loading the rules takes about as long as this many runs of Helm.
_STEPS_A_WORKER = 3


class _Step(NamedTuple):
    job: str
    case_id: str


def index_crds(session: Session, leads: list[Case]) -> Iterator[CrdIndex]:
    """Every case needs the repository's CRDs, so `helm lint` fills the cores that are idle meanwhile."""
    selected = set(session.plan.cases)
    steps = [_Step("crds", case.id) for case in leads]
    steps += [_Step("lint", case.id) for case in session.plan.leads.values() if case in selected]
    session.prepare(checking=False)
    with Workers(session, session.options.jobs) as workers:
        done = list(workers.map(_take, [[step] for step in steps]))
    return iter(done[: len(leads)])


def render_ahead(session: Session, cases: Iterable[Case], meanwhile: Callable[[], None]) -> None:
    """Most of the wait after an edit to one chart is Helm and loading the rules, so they overlap."""
    jobs = session.options.jobs
    if jobs < 2 or not FORKING:
        meanwhile()
        return
    steps: list[_Step] = []
    # The versions of one variant mostly share a render.
    for case in {(case.chart, case.variant): case for case in cases}.values():
        steps.append(_Step("render", case.id))
        # Lint takes longest, so it goes second: the first worker is the one that gets a step more.
        steps += [_Step("lint", case.id)] * (session.plan.leads.get(case.chart.path) is case)
    batches = [steps[start::jobs][:_STEPS_A_WORKER] for start in range(min(jobs, len(steps)))]
    session.prepare(checking=False)
    with Workers(session, session.options.jobs) as workers:
        list(workers.as_completed(_take, batches, meanwhile))


def load_for_checking(session: Session) -> None:
    """Once, while Helm runs, or else in every worker after it."""
    from harness.kube.schemas import root_type

    session.prepare()
    for module in ("engine.case", "template.sourcemap.locate", "template.analysis.unused"):
        import_module(f"harness.{module}")
    root_type(session.plan.cases[0].cluster.minor, "v1", "Pod")


def _take(session: Session, steps: list[_Step]) -> CrdIndex:
    plan, index = session.plan, CrdIndex()
    for job, case_id in steps:
        case = next(case for case in (*plan.leads.values(), *plan.cases) if case.id == case_id)
        if job == "crds":
            index |= index_chart(session, case)
            continue
        with suppress(HarnessError, ProcessStopped):  # The case itself reports these.
            session.renderer.lint(case) if job == "lint" else session.renderer.render(case)
    return index
