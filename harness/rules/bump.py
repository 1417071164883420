"""Rules that `diff` reports when it compares two versions of a chart."""

from harness.model import Severity
from harness.rules.rule import Rule

LOST_VALUE = Rule(
    "bump/lost-value",
    Severity.ERROR,
    "A key that you set had an effect with the chart's old version, and has none with the new one. It is a "
    "warning if the key only repeated a default, if you already set its successor, or if it needs an API.",
    "move the setting to the key that replaces it, or remove it; the chart's upgrade notes may say which",
    "# version 6 reads configs.cm instead\nserver:\n  config: {url: https://cd.example.com}",
)
REMOVED_VALUE = Rule(
    "bump/removed-value",
    Severity.WARNING,
    "A change removes or renames a value of the chart without a new major version, so its users lose "
    "their setting unawares.",
    "keep reading the old key, or raise the major version (the minor one below 1.0.0)",
    "# version 1.4.0 to 1.5.0\n-replicaCount: 1\n+replicas: 1",
)
VERSION_NOT_RAISED = Rule(
    "bump/version-not-raised",
    Severity.WARNING,
    "A chart changes but its version is no higher, and chart-testing's configuration asks for a higher one.",
    "raise `version` in Chart.yaml, or set `check-version-increment: false` in ct.yaml",
    "# ct.yaml\ncheck-version-increment: true",
)
