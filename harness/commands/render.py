"""Renders the cases of a plan, and checks nothing."""

from collections.abc import Iterator

from harness.engine.session import Session
from harness.engine.workers import Workers
from harness.helm.output import Rendered
from harness.model import Case, HarnessError


def render_cases(session: Session) -> Iterator[tuple[Case, Rendered]]:
    cases = session.plan.cases
    session.prepare(checking=False)
    with Workers(session, session.options.jobs) as workers:
        yield from zip(cases, workers.map(_render, range(len(cases))), strict=True)


def _render(session: Session, index: int) -> Rendered:
    try:
        return session.renderer.render(session.plan.cases[index])
    except HarnessError as error:
        return Rendered(failure=str(error))
