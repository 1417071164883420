"""Defines the lint rules that the engine reports: from `helm lint`, further renders and stale settings."""

from harness.model import Severity, Trait
from harness.rules.rule import Rule

HELM_LINT = Rule(
    "lint/helm",
    Severity.WARNING,
    "`helm lint` complains of something that no other rule reports, and that doesn't stop an install.",
    "fix what `helm lint` names",
    "# Chart.yaml\nappVersion: 1.10   # a number, which must be a string",
)
UNMET_EXPECTATION = Rule(
    "lint/unmet-expectation",
    Severity.ERROR,
    "A case lists a rule under `expect` that was not found.",
    "if the fault is fixed, remove it from `expect`; if not, the case no longer reaches it",
    "cases:\n  broken: {set: {image.tag: ''}, expect: [flag/image]}",
)
STALE_IGNORE = Rule(
    "lint/stale-ignore",
    Severity.WARNING,
    "An `ignore` entry, an ignore annotation or a baseline entry silences nothing.",
    "remove it, or correct what it matches",
    "ignore:\n  - {rule: ref/secret, object: Deployment/gone, reason: created by an operator}",
)

INEFFECTIVE_VALUE = Rule(
    "lint/ineffective-value",
    Severity.WARNING,
    "A case sets a key that the chart knows, but the output is the same without it.",
    "remove the key, or set what it depends on; if it should apply here, correct the template",
    "# the Deployment's template reads replicas\nkind: DaemonSet\nreplicas: 3",
    traits=(Trait.ABOUT_INPUT,),
)
BARE_CAPABILITIES = Rule(
    "lint/bare-capabilities",
    Severity.WARNING,
    "The output is valid when Helm can ask the cluster, but not from plain `helm template`, as kustomize "
    "and some GitOps setups run it.",
    "choose by `.Capabilities.KubeVersion`, or ask for the newest `group/version` first and without a kind",
    '{{ if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}policy/v1\n'
    "{{- else }}policy/v1beta1{{ end }}",
)
