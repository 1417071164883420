"""Gives a case's findings their lines, whether or not it rendered."""

from collections.abc import Sequence

from harness.model import Case, Finding, Release
from harness.render.output import Rendered
from harness.run.session import Session


def located(
    session: Session, case: Case, findings: Sequence[Finding], release: Release | None
) -> list[Finding]:
    if not findings:
        return []
    from harness.render.lines.locate import locate

    return locate(findings, case, release or session.release(case, Rendered()), session.renderer)
