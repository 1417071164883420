"""Runs a check once for a case's Kubernetes versions, if they render alike and the check asks for none.

The evidence is a run of the check on a release whose version can't be read.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from harness.engine.renders import parse_release
from harness.model import Case, Finding, Release, RenderResult
from harness.rules.rule import Check


class _VersionRead(BaseException):
    """This is no Exception, so that no handler in a check takes it."""


class _HiddenVersion:
    def _read(self, *_: object) -> NoReturn:
        raise _VersionRead

    __getattribute__ = __getitem__ = __bool__ = __eq__ = __hash__ = __lt__ = __le__ = __gt__ = __ge__ = _read
    __repr__ = __str__ = __format__ = _read


_HIDDEN: Any = _HiddenVersion()


@dataclass
class _Install:
    inputs: tuple[object, ...]
    """These are all that the release is made from, but for its version."""
    release: Release
    hidden: Release | None = None
    stand_ins: dict[Check, Check] = field(default_factory=dict)


class AcrossVersions:
    """Remembers the last install, since the versions of a case run one after another."""

    def __init__(self, older: frozenset[str]) -> None:
        """`older` has the ids of the cases that a newer version follows."""
        self._older = older
        self._last: _Install | None = None

    def parse(self, case: Case, rendered: RenderResult) -> Release:
        """Return the release, with the very objects of the last one if only their versions differ."""
        own = vars(case) | {"id": "", "alternatives": (), "cluster": vars(case.cluster) | {"version": None}}
        inputs = own, rendered.source, rendered.outputs, rendered.notes_text
        if (last := self._last) and last.inputs == inputs:
            return replace(last.release, case=case, cluster=case.cluster)
        release = parse_release(case, rendered)
        is_followed = case.id in self._older and not case.cluster.schema_locations
        self._last = _Install(inputs, release) if is_followed else None
        return release

    def checks(self, install: Release, checks: Iterable[Check]) -> Iterable[Check]:
        """Return the checks, with its findings in place of each that doesn't read the version."""
        last = self._last
        if (
            not (last and install.case and install.manifests)
            or last.release.manifests is not install.manifests
        ):
            return checks
        if not last.hidden:
            cluster = replace(install.cluster, version=_HIDDEN)
            last.hidden = replace(install, cluster=cluster, case=replace(install.case, cluster=cluster))
        known = last.stand_ins
        return [known.get(each) or known.setdefault(each, _stand_in(each, last.hidden)) for each in checks]


def _stand_in(check: Check, hidden: Release) -> Check:
    try:
        findings: list[Finding] = list(check.run(hidden))
    except (_VersionRead, Exception):  # The ordinary run reports a crash.
        return check
    return replace(check, run=lambda _: findings)
