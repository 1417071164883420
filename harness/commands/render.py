"""Implements `render`, which renders the cases of a plan and checks nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.engine.session import Session
from harness.engine.steps import Step
from harness.model import Case
from harness.model.render import Output
from harness.snapshot.redaction import redactor


class RenderedCase(NamedTuple):
    id: str
    outputs: tuple[Output, ...]
    failure: str | None
    skipped: str | None


def render_cases(session: Session) -> Iterator[RenderedCase]:
    _ = session.runner  # Helm is installed once, and not by each worker.
    with session.workers() as workers:
        yield from workers.map(_render, session.plan.cases)


def _render(session: Session, case: Case) -> RenderedCase:
    rendered, release, result, _ = session.runner.run_case(case, Step.NONE)
    failure = redactor(release)(str(rendered.failure)) if rendered.failure and not result.skipped else None
    return RenderedCase(case.id, rendered.outputs, failure, result.skipped)
