"""Gives a case's findings their lines, whether or not it rendered."""

from collections.abc import Sequence

from harness.engine.session import Session
from harness.model import Case, Finding, Release


def located(session: Session, case: Case, findings: Sequence[Finding], release: Release) -> list[Finding]:
    if not findings:
        return []
    from harness.template.sourcemap.locate import locate

    return locate(findings, case, release, session.renderer)[0]
