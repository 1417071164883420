"""Defines rules, and the decorators that turn a function into a check."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from harness.kube.manifests import memoize_by_content
from harness.model import FieldPath, Finding, Manifest, Release, Severity, Trait

ReleaseFunction = Callable[[Release], Iterable[Finding]]
ObjectFunction = Callable[[Manifest, int], Iterable[Finding]]


@dataclass(frozen=True)
class Rule:
    """A rule is one kind of finding, as `helm-harness rules` and the rule reference describe it."""

    id: str
    severity: Severity
    summary: str
    """This says what is wrong, in one sentence."""
    remedy: str
    """This says what to do. It is the hint of a finding that has no better one."""
    example: str = ""
    """These few lines show the fault."""
    traits: tuple[Trait, ...] = ()

    def finding(
        self,
        manifest: Manifest | None,
        path: FieldPath | None,
        message: str,
        *,
        hint: str | None = None,
        severity: Severity | None = None,
        file: str | None = None,
        line: int | None = None,
        output_line: int | None = None,
    ) -> Finding:
        """Return a finding about a field of an object or, with `file` and `line`, about a file."""
        return Finding(
            rule=self.id,
            severity=severity or self.severity,
            message=message,
            hint=hint or self.remedy,
            object=manifest.ref if manifest else None,
            path=path,
            file=file or (manifest.file if manifest else None),
            line=line,
            traits=self.traits,
            manifest=manifest,
            output_line=output_line,
        )


@dataclass(frozen=True, eq=False)
class Check:
    """A check is a pure function of a release, with the rules that it can report."""

    rules: tuple[Rule, ...]
    run: ReleaseFunction
    reads_previous: bool = False
    """It compares with the previous release. A check with an `upgrade/` rule need not say so."""


def check(*rules: Rule, reads_previous: bool = False) -> Callable[[ReleaseFunction], Check]:
    """Declare a function of the whole release. The registry finds it in any module under `rules/`."""
    return lambda function: Check(rules, function, reads_previous)


def object_check(*rules: Rule) -> Callable[[ObjectFunction], Check]:
    """Declare a function of one object and the cluster's minor version; equal objects are checked once.

    Its findings must be placed by `path`, since equal objects may stand on different lines.
    """
    return lambda function: _each_object(rules, function, lambda release: release.cluster.minor)


def unversioned_check(*rules: Rule) -> Callable[[Callable[[Manifest], Iterable[Finding]]], Check]:
    """Declare an `object_check` that needs no version, and so runs once for all of them."""
    return lambda function: _each_object(rules, lambda manifest, _: function(manifest), lambda _: 0)


def _each_object(
    rules: tuple[Rule, ...], function: ObjectFunction, minor_of: Callable[[Release], int]
) -> Check:
    @memoize_by_content
    def collect(manifest: Manifest, minor: int) -> list[Finding]:
        return [replace(finding, manifest=None) for finding in function(manifest, minor)]

    def run(release: Release) -> Iterable[Finding]:
        minor = minor_of(release)
        for manifest in release.manifests:
            for finding in (collect if manifest.text else function)(manifest, minor):
                yield replace(finding, manifest=manifest, file=manifest.file)

    return Check(rules, run)
