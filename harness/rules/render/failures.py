"""Defines the rules for a failed render. The engine reports them, since there is no release to check."""

from harness.model import Severity, Trait
from harness.rules.rule import Rule

TEMPLATE_ERROR = Rule(
    "render/template-error",
    Severity.ERROR,
    "A template does not parse, or stops while it runs.",
    "fix the template, or guard the value that it reads with `with` or `if`",
    "port: {{ .Values.service.port }}   # values.yaml has no `service`",
)
VALUES_REFUSED = Rule(
    "render/values-refused",
    Severity.ERROR,
    "The chart refuses the case's values, through `required`, `fail` or values.schema.json.",
    "give the case the values that the chart asks for, or say in `fails-with` that it must fail",
    'host: {{ required "ingress.host is required" .Values.ingress.host }}',
)
INVALID_YAML = Rule(
    "render/invalid-yaml",
    Severity.ERROR,
    "A template's output is not YAML that Helm can read.",
    "look at indentation, quoting and `{{-` near that line; `helm template --debug` prints the output",
    "labels: {{ toYaml .Values.labels }}   # needs `| nindent 4`",
)
BAD_VALUES_FILE = Rule(
    "render/bad-values-file",
    Severity.ERROR,
    "A values file can't be read as a YAML map.",
    "fix the file",
    "image: {tag: 1.0",
)
MISSING_DEPENDENCY = Rule(
    "render/missing-dependency",
    Severity.ERROR,
    "A dependency is not in `charts/` and could not be fetched or found in the repository, or Helm could not "
    "fetch a URL that values.schema.json refers to.",
    "run with network access, or vendor it with `helm dependency build`",
    "dependencies:\n  - {name: db, version: 1.x, repository: file://../gone}",
)
STOPPED = Rule(
    "render/stopped",
    Severity.ERROR,
    "Helm passed a limit on time, memory or output, or was killed.",
    "look for a loop that is far too long; HELM_HARNESS_TIMEOUT sets the seconds allowed",
    "{{ range until 1000000000 }}x{{ end }}",
)
FAILED = Rule(
    "render/failed",
    Severity.ERROR,
    "Helm can't load or render the chart for another reason, such as a broken Chart.yaml.",
    "fix what Helm's message names",
    "# Chart.yaml\nversion: latest",
)
DID_NOT_FAIL = Rule(
    "render/expected-failure",
    Severity.ERROR,
    "A case says in `fails-with` that its render must fail, and it did not fail so.",
    "make the chart refuse these values with that message, or correct `fails-with`",
    "cases:\n  no-host: {set: {ingress.enabled: true}, fails-with: ingress.host is required}",
)
EMPTY = Rule(
    "render/empty",
    Severity.WARNING,
    "A case renders no object, so nothing was checked.",
    "give the case values that turn something on, or ignore this rule for it",
    "{{ if .Values.enabled }}   # around every template, and false",
    traits=(Trait.ABOUT_INPUT,),
)
VALUES_DROPPED = Rule(
    "render/values-dropped",
    Severity.WARNING,
    "Helm warns that it ignores a value of the wrong shape: a map against a list or scalar, a condition or "
    "tag that is not a boolean, or an import that is not a map.",
    "give the value the shape that values.yaml has, or correct the default there",
    "# values.yaml\nresources: {limits: {cpu: 1}}\n# the case\nresources: []",
    traits=(Trait.ABOUT_INPUT,),
)
HOOK_DROPPED = Rule(
    "render/hook-dropped",
    Severity.WARNING,
    "Helm leaves an object out of the release, because its `helm.sh/hook` names an unknown event.",
    "use pre- or post- with install, upgrade, rollback or delete, or use test; a CRD belongs in `crds/`",
    "annotations: {helm.sh/hook: pre-upgarde}",
)
HELM_WARNING = Rule(
    "render/helm-warning",
    Severity.WARNING,
    "Helm logs a warning about the chart that no other rule reports.",
    "fix what Helm's message names",
    "# requirements.yaml, in a chart with apiVersion: v2\ndependencies: []",
)
