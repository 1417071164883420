"""Makes the output of `toYaml $` repeatable. Helm lists the APIs that it discovers in a random order."""

import json
import re
from collections.abc import Iterable

from harness.helm.actions import MARK, rewrite_actions, with_prelude
from harness.helm.capabilities import SERIALISER_CALL
from harness.model import ChartSource, Json
from harness.model.paths import leaves

_SERIALISES = re.compile("Yaml|Json")
LIST_REFUSED = f"{MARK}: the list of APIs was serialised"
_DROP_LIST = r'''$text = regexReplaceAll `(APIVersions"?:)(?:\s*\[[^\]]*\]|(?:\n *- \S+)+)` $text "$1 []"'''
_WRAPPER = """
{{- define "MARK.NAME" }}
  {{- $text := NAME . }}
  {{- if and (contains "HelmVersion" $text) (contains "APIVersions" $text) }}{{ ACTION }}{{ end }}
  {{- $text }}
{{- end }}
""".replace("MARK", MARK)


def refusing_api_list(source: ChartSource) -> ChartSource:
    """Return a copy that fails with LIST_REFUSED if it serialises `.Capabilities`."""
    return _on_api_list(source, f'fail "{LIST_REFUSED}"')


def without_api_list(source: ChartSource) -> ChartSource:
    """Return a copy in which a serialised `.Capabilities` lists no API."""
    return _on_api_list(source, _DROP_LIST)


def _on_api_list(source: ChartSource, action: str) -> ChartSource:
    names = set()

    def wrapped(match: re.Match[str]) -> str:
        if not _SERIALISES.search(match[1] or ""):
            return match[0]
        names.add(match[1])
        return f'include "{MARK}.{match[1]}"'

    copy = rewrite_actions(source, _SERIALISES, lambda each, _: SERIALISER_CALL.sub(wrapped, each[0]))
    wrapper = _WRAPPER.replace("ACTION", action)
    return with_prelude(copy, "".join(wrapper.replace("NAME", name) for name in sorted(names)))


def refusing_apis(source: ChartSource, apis: Iterable[str]) -> ChartSource:
    """Return a copy that fails if Helm believes in one of these APIs, as it may with no cluster to ask."""
    tests = (f".Capabilities.APIVersions.Has {json.dumps(api)}" for api in apis)
    return with_prelude(
        source, "".join(f'{{{{ if {test} }}}}{{{{ fail "" }}}}{{{{ end }}}}' for test in tests)
    )


def values_ask_cluster(source: ChartSource, values: Json) -> bool:
    """Tell whether template code in a value, or in a file that is no template, may ask the cluster."""
    texts = [str(leaf) for _, leaf in leaves([values, *(chart.values for chart in source.family())])]
    for chart in source.family():
        own = ("templates/", "values.yaml", "README")
        texts += (chart.text(name) for name in chart.files if not name.startswith(own))
    return any(re.search(r"\{\{[^}]*\b(?:Capabilities|lookup)\b", text) for text in texts)
