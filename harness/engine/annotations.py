"""Silences the findings that an object's ignore annotation names."""

from collections.abc import Iterable
from dataclasses import replace

from harness.model import Finding, Key, Manifest
from harness.model.paths import dig_text
from harness.model.patterns import matches
from harness.model.results import CaseResult
from harness.rules.lint.run import STALE_IGNORE

ANNOTATION = "helm-harness/ignore"
_PATH = ("metadata", "annotations", Key(ANNOTATION))


def apply_annotations(result: CaseResult, manifests: Iterable[Manifest]) -> CaseResult:
    """Silence the findings that their object's annotation lists, one `RULE: REASON` on each line."""
    findings, idle, used, silenced = list(result.findings), [], set(), 0
    for manifest in manifests:
        for line in filter(str.strip, dig_text(manifest.body, *_PATH).splitlines()):
            pattern, _, reason = (part.strip() for part in line.partition(":"))
            if not reason:
                message = f"the annotation for {pattern} gives no reason, so it has no effect"
                unreasoned = STALE_IGNORE.finding(manifest, _PATH, message, hint=f"write `{pattern}: why`")
                if unreasoned not in findings:
                    findings.append(unreasoned)
                continue
            kept = [found for found in findings if not _excuses(manifest, pattern, found)]
            stale = STALE_IGNORE.finding(manifest, _PATH, f"the annotation for {pattern} silences nothing")
            if len(kept) == len(findings):
                idle.append(stale)
            else:
                used.add(annotation_id(stale))
            silenced += len(findings) - len(kept)
            findings = kept
    return replace(
        result,
        findings=tuple(findings),
        silenced=silenced,
        used_silencers=frozenset(used),
        idle_annotations=tuple(idle),
    )


def annotation_id(stale: Finding) -> object:
    """Return an id for an annotation's line that is the same in every case, whatever the object's name."""
    return stale.file, stale.object and stale.object.kind, stale.message


def _excuses(manifest: Manifest, pattern: str, finding: Finding) -> bool:
    return finding.manifest is manifest and not finding.is_crash and matches(pattern, finding.rule)
