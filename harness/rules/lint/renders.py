"""Rules that the engine reports after it has rendered a case again with other inputs."""

from harness.model import Severity, Trait
from harness.rules.rule import Rule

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
