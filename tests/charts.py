"""Small charts that many tests of the pipeline share."""

from tests.support import write_chart

CONFIG_MAP = """
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Release.Name }}-settings
    data:
      level: {{ .Values.level }}
"""


def settings_chart(folder, files=None):
    """Sound by default; a `level` that YAML reads as a number or a bool gives a `schema/` error."""
    return write_chart(
        folder, {"values.yaml": "level: info\n", "templates/settings.yaml": CONFIG_MAP, **(files or {})}
    )


def rules_of(report):
    return [finding["rule"] for finding in report["findings"]]
