"""Defines the rules for what fails only when the chart is rendered as an upgrade."""

from harness.model import Severity
from harness.rules.rule import Rule

RENDER_FAILED = Rule(
    "upgrade/render-failed",
    Severity.ERROR,
    "The chart fails to render as an upgrade, though not in that way as an install. It is a warning where "
    "`lookup` missed an object that a real cluster may hold.",
    "make the branch for upgrades work with the values of the install; to keep a generated value, read it "
    "back with `lookup`",
    '{{ if .Release.IsUpgrade }}{{ required "give the password" .Values.password }}{{ end }}',
)
INVALID_OBJECT = Rule(
    "upgrade/invalid-object",
    Severity.ERROR,
    "An object is refused only as an upgrade renders it. The message names the rule that it breaks.",
    "correct what the template writes on an upgrade",
    "{{- if .Release.IsUpgrade }}\nkind: Job\nmetadata:\n  name: Migrate_DB",
)
UNSTABLE_OUTPUT = Rule(
    "install/unstable-output",
    Severity.WARNING,
    "A field of an Argo CD application differs on every render, so the application never gets in sync. "
    "`lookup` can't keep it, since it finds nothing there.",
    "give the value in the application's values or in an existing Secret, or list the field under "
    "`ignoreDifferences`",
    "password: {{ randAlphaNum 16 | b64enc }}",
)
