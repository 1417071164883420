"""Renders the cases of a plan, and checks nothing."""

from collections.abc import Iterator

from harness.engine.session import Session
from harness.engine.workers import Workers
from harness.model import Case, RenderResult


def render_cases(session: Session) -> Iterator[tuple[Case, RenderResult]]:
    cases = session.plan.cases
    session.prepare(checking=False)
    with Workers(session, session.options.jobs) as workers:
        yield from zip(cases, workers.map(_render, range(len(cases))), strict=True)


def _render(session: Session, index: int) -> RenderResult:
    rendered = session.renderer.render(session.plan.cases[index])
    return RenderResult(outputs=rendered.outputs, failure=rendered.failure)
