"""Puts each mutant to our rules and to the real server."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness.kube.manifests import parse_manifests
from harness.model import Cluster, Finding, HarnessError, Json, KubeVersion, Release, Severity, format_path
from harness.model.paths import dig
from harness.rules.registry import builtin_checks
from harness.server.judge import Judge
from harness.server.verdict import Verdict
from tools.differential.mutations import Mutant
from tools.differential.seeds import Seed
from tools.differential.values import Values

REFUSALS = ("yaml/", "schema/", "api/", "upgrade/")


class Trial(NamedTuple):
    body: Json
    old: Json | None
    change: str
    server: Verdict
    ours: list[Finding]
    crash: str | None = None

    @property
    def outcome(self) -> str:
        if self.crash:
            return "crashed"
        if self.server.accepted == (not self.ours):
            return "agreed"
        return "falsely refused" if self.ours else "missed"

    @property
    def cause(self) -> str:
        """The same for trials that disagree for the same reason."""
        if self.crash:
            return self.crash
        if self.ours:
            return f"{self.ours[0].rule} at {_last_steps(format_path(self.ours[0].path or ()))}"
        cause = self.server.causes[0]
        words = re.sub(r'"(?:[^"\\]|\\.)*"|\{.*\}|\[.*\]|-?\d+', "_", cause.message, flags=re.DOTALL)
        return f"{_last_steps(cause.field)}: {words[:70]}"


def valid_seeds(judge: Judge, seeds: list[Seed]) -> list[Seed]:
    """Without those that need a feature which this version lacks."""
    return [seed for seed in seeds if judge.create(seed.body, [crd.body for crd in seed.crds]).accepted]


def trials(
    judge: Judge, mutants: Iterable[Mutant], values: Values, *, updates: bool = False
) -> Iterator[Trial]:
    """Never the same mutant twice. With `updates`, the old object is one that the server stores."""
    random = values.random
    asked: set[int] = set()
    for seed, body, change in mutants:
        old = seed.body if updates else None
        mutant, crds = body, [crd.body for crd in seed.crds]
        if old and random.random() < 0.4:
            old, body, change = body, old, f"back from {change}"
        if (key := hash(json.dumps([old, body], sort_keys=True))) in asked:
            continue
        asked.add(key)
        try:
            verdict: Verdict | None = judge.create(mutant, crds)
        except HarnessError:
            # A few mutants make the server's handler panic. If the server itself has ended, this raises.
            judge.create(seed.body, crds)
            continue
        assert verdict
        values.learn(verdict)
        if old:
            verdict = judge.update(old, body, crds) if _same_object(old, body) else None
        if verdict is None or any(cause.depends_on_cluster for cause in verdict.causes):
            continue
        try:
            found = _findings(body, old, seed, judge.client.address.minor)
        except Exception as error:
            yield Trial(body, old, change, verdict, [], repr(error)[:120])
            continue
        errors = [finding for finding in found if finding.severity is Severity.ERROR]
        # That rule only warns where the verdict depends on what else the cluster holds.
        if errors or all(finding.rule != "upgrade/immutable" for finding in found):
            yield Trial(body, old, change, verdict, errors)


def _same_object(old: Json, new: Json) -> bool:
    return dig(old, "metadata", "namespace") == dig(new, "metadata", "namespace")


def _findings(body: Json, old: Json | None, seed: Seed, minor: int) -> list[Finding]:
    cluster = Cluster(KubeVersion(minor), crds=seed.crds)

    def release(of: Json, previous: Release | None = None) -> Release:
        parsed = parse_manifests(json.dumps(of, ensure_ascii=False))
        return Release(parsed.manifests, cluster, unreadable=parsed.unreadable, previous=previous)

    subject = release(body, release(old) if old else None)
    checks = [
        check for check in builtin_checks() if any(rule.id.startswith(REFUSALS) for rule in check.rules)
    ]
    found = (finding for check in checks for finding in check.run(subject))
    return [finding for finding in found if finding.rule.startswith(REFUSALS)]


def _last_steps(field: str) -> str:
    return ".".join(re.sub(r"\[.*?\]", "", field).split(".")[-2:])
