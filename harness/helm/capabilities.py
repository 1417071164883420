"""Copies a chart with its `.Capabilities` lookups hard-coded, so that clusters can share a render.

Reading the templates only gives a guess at what they ask. In the copy, `.Capabilities` is a marker, so
Helm fails or prints the marker on any use that the guess missed. A clean render of the copy therefore
holds for every cluster that gives the same answers, and the same replies to `lookup`. Unless the templates
appear to read the revision, it is hidden in the same way, and the render also holds for an upgrade.
"""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from harness.gocompat.semver import satisfies
from harness.helm.actions import (
    MARK,
    QUOTED,
    actions,
    filter_first_argument,
    rewrite_actions,
    with_prelude,
)
from harness.helm.revisions import Revision
from harness.helm.target import TargetCluster
from harness.helm.upgrade_usage import REVISION
from harness.model import ChartSource, KubeVersion

Answers = dict[str, str | bool]

_CAPABILITIES = r"(?<![\w.$)])(?:\$\w*)?(?:\.\w+)*?\.Capabilities"
_END = r"(?=\s*(?:\)|-?\}\}|\|))"
_QUESTION = re.compile(
    rf"""{QUOTED}
    | (?P<of_api>{_CAPABILITIES})\.APIVersions\.Has\ +"(?P<api>[\w./-]+)"{_END}
    | (?<![\w.$])semverCompare\ +"(?P<bound>[<>]=?\ ?v?1\.\d+(?:\.\d+)?(?:-0)?)"
      \ +(?P<of_bound>{_CAPABILITIES})\.KubeVersion\.(?:Git)?Version{_END}
    | (?P<of_field>{_CAPABILITIES})\.KubeVersion\.(?P<field>Version|GitVersion|Major|Minor)(?![\w.])""",
    re.VERBOSE,
)
_CLUSTER = r"\b(?:Capabilities|lookup)\b"
_SERIALISER = r"(?:to|mustTo)(?:Yaml|YamlPretty|Json|PrettyJson|RawJson|Toml|String)\b"
_ASKS = re.compile("Capabilities|lookup|Release|IsUpgrade|IsInstall|Revision")
_CHANGES = re.compile("Capabilities|tpl|Yaml|Json|Toml|toString")
_CLUSTER_USE = re.compile(rf'"Capabilities"|{QUOTED}|\.Capabilities\b|(?<![\w.$])lookup\b')
SERIALISER_CALL = re.compile(rf"{QUOTED}|(?<![\w.$])({_SERIALISER})")

# Each chart has its own `$`, and all share one `.Release`.
_PRELUDE = """
{{- define "MARK.hide" }}
  {{- $_ := set . "Capabilities" "MARK" }}
  {{- range .Subcharts }}{{ template "MARK.hide" . }}{{ end }}
{{- end }}
{{- template "MARK.hide" . }}
# The prelude ran.
""".replace("MARK", MARK)
_HIDE_REVISION = f'{{{{ $_ := set (set .Release "IsInstall" "{MARK}") "Revision" "{MARK}" }}}}'
# Text that reaches `tpl` may not use what we rewrite, except for a `toYaml` that opens an action, which is
# rewritten here. Values hold no marker.
_TPL_GUARD = r"""
{{- define "MARK.tpl" }}
  {{- if contains "{{" . }}
    {{- $own := regexReplaceAll `(\{\{-? *)toYaml ` . `${1}include "MARK.toYaml" ` }}
    {{- $text := regexReplaceAll `to\w+ \$?\.Values\b` (replace `include "MARK.toYaml"` "MARK" $own) "" }}
    {{- $code := `\{\{(?:[^"\x60'}]|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|'(?:[^'\\]|\\.)*')*"?` }}
    {{- if regexMatch (print $code `(?:%s)`) $text }}{{ fail "MARK" }}{{ end }}
    {{- $own }}
  {{- else }}{{ . }}{{ end }}
{{- end }}
""".replace("MARK", MARK)
# A checksum or a comparison would hide the marker in the output of `toYaml $`.
_SERIALISER_GUARD = """
{{- define "MARK.NAME" }}
  {{- $text := NAME . }}
  {{- if contains "MARK" $text }}{{ fail "MARK" }}{{ end }}
  {{- $text }}
{{- end }}
""".replace("MARK", MARK)


class CapabilityUsage(NamedTuple):
    """Describes what a chart's templates appear to read about the cluster and the release."""

    questions: frozenset[tuple[str, str]]
    """Each is `("api", name)`, `("bound", version constraint)` or `("field", field of KubeVersion)`."""
    asks_more: bool
    """This is true if templates use `.Capabilities` in a way we can't hard-code."""
    calls_lookup: bool
    reads_revision: bool
    """This is true if templates can tell an upgrade from an install."""
    kube_version: str
    """This is the `kubeVersion` constraint in Chart.yaml. Helm ignores those of subcharts."""

    def can_be_answered(self, version: KubeVersion) -> bool:
        """Tell whether the copy is worth trying for a cluster of this version."""
        if version.suffix and (self.kube_version or any(kind == "bound" for kind, _ in self.questions)):
            return False  # How a suffix compares is left to Helm, which gets it whole only from a server.
        try:
            return not self.asks_more and satisfies(version.full, self.kube_version or ">=0-0")
        except ValueError:
            return False

    def answers(self, version: KubeVersion, target: Callable[[], TargetCluster]) -> Answers:
        """Return a cluster's answer to each question. `target` is called only if an API is asked for."""
        fields = {"Major": "1", "Minor": str(version.minor)}
        answers: Answers = {}
        for kind, text in sorted(self.questions):
            if kind == "field":
                answers[text] = fields.get(text, version.full)
            else:
                answers[text] = target().has(text) if kind == "api" else satisfies(version.full, text)
        return answers


def capability_usage(source: ChartSource) -> CapabilityUsage:
    """Guess what a chart asks. A wrong guess costs a render, and never changes a result."""
    code = "\n".join(actions(source, _ASKS))
    questions = frozenset(filter(None, map(_question, _QUESTION.finditer(code))))
    rest = _QUESTION.sub(lambda match: "" if _question(match) else match[0], code)
    uses = set(_CLUSTER_USE.findall(rest))
    asks_more = bool(uses & {".Capabilities", '"Capabilities"', "`Capabilities`"})
    constraint = str(source.metadata.get("kubeVersion") or "")
    return CapabilityUsage(
        questions, asks_more, "lookup" in uses, bool(re.search(REVISION, code)), constraint
    )


def with_answers(
    source: ChartSource, usage: CapabilityUsage, answers: Answers, revision: Revision
) -> ChartSource:
    """Return a copy of the chart with the answers hard-coded. It fails on any other question."""
    serialisers = {"toYaml"}

    def answer(match: re.Match[str]) -> str:
        if not (question := _question(match)):
            return match[0]
        kind, text = question
        # Like the original, this fails where the context has no `.Capabilities`.
        call = f'index (dict "{MARK}" (list {json.dumps(answers[text])})) {match[f"of_{kind}"]} 0'
        return f"({call})" if kind == "field" else call

    def guard(match: re.Match[str]) -> str:
        serialisers.add(match[1])
        return f'include "{MARK}.{match[1]}"' if match[1] else match[0]

    def rewrite(action: re.Match[str], _file: str) -> str:
        code = SERIALISER_CALL.sub(guard, _QUESTION.sub(answer, action[0]))
        return filter_first_argument(code, ["tpl"], lambda _: f'include "{MARK}.tpl"')

    copy = rewrite_actions(source, _CHANGES, rewrite)
    # In a raw string, the rewritten call would be text.
    refused = [_CLUSTER, rf"\btpl\b|\b{_SERIALISER}", rf"\x60[^\x60]*{MARK}"]
    prelude = revision.prelude
    if not usage.reads_revision:
        refused.append(REVISION)
        prelude = _HIDE_REVISION
    guards = [_SERIALISER_GUARD.replace("NAME", name) for name in sorted(filter(None, serialisers))]
    return with_prelude(copy, "".join([*guards, _TPL_GUARD % "|".join(refused), prelude, _PRELUDE]))


def proven_outputs(outputs: dict[str, str]) -> dict[str, str] | None:
    """Return the chart's own outputs from a render of the copy, or None if it needed more answers."""
    own = {name: text for name, text in outputs.items() if not name.endswith(f"/{MARK}.yaml")}
    prelude_ran = len(own) < len(outputs)
    return own if prelude_ran and not any(MARK in text for text in own.values()) else None


def _question(match: re.Match[str]) -> tuple[str, str] | None:
    return next(((kind, match[kind]) for kind in ("api", "bound", "field") if match[kind]), None)
