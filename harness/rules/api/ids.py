"""Defines the rules that the tables report. One id stands for one sort of fault, in whichever field."""

from harness.model import Severity
from harness.rules.rule import Rule


def _refusal(name: str, summary: str, remedy: str, example: str) -> Rule:
    return Rule(f"api/{name}", Severity.ERROR, summary, remedy, example)


REQUIRED = _refusal(
    "required",
    "A field that the API server needs is missing or empty.",
    "set the field; if a template fills it, its value is probably empty in this case",
    "containers:\n  - name: web\n    image:",
)
UNSUPPORTED_VALUE = _refusal(
    "unsupported-value",
    "A field takes one of a fixed set of values, and this is none of them.",
    "use one of the listed values, with the same upper and lower case",
    "imagePullPolicy: always",
)
INVALID_NAME = _refusal(
    "invalid-name",
    "A name, or a reference to one, is too long or holds characters that its kind doesn't allow.",
    'change the name; in a template, `lower | trunc 63 | trimSuffix "-"` keeps most names valid',
    "kind: Service\nmetadata:\n  name: 1st-web",
)
INVALID_LABEL = _refusal(
    "invalid-label",
    "The key or value of a label, or of a selector on labels, is not valid.",
    'change it, or move it to an annotation; in a template, try `replace "+" "_" | trunc 63`',
    "labels:\n  version: 1.2.3+build.4",
)
INVALID_ANNOTATION = _refusal(
    "invalid-annotation",
    "An annotation's key is not valid, or the API server reads its value and can't use it.",
    "correct the annotation or remove it",
    "annotations:\n  checksum/config/main: 0a1b",
)
INVALID_PATH = _refusal(
    "invalid-path",
    "A file or URL path is absolute where it must be relative, or the reverse, or leaves its folder.",
    "correct the path",
    "volumeMounts:\n  - {name: data, mountPath: /data, subPath: ../other}",
)
INVALID_ADDRESS = _refusal(
    "invalid-address",
    "An IP address, CIDR range, host name or URL is malformed, or may not be used in this field.",
    "correct the address",
    "ipBlock:\n  cidr: 10.0.0.1",
)
INVALID_VALUE = _refusal(
    "invalid-value",
    "A value is not in the form that its field takes.",
    "write the value in that form",
    'maxUnavailable: "1"',
)
INVALID_RESOURCE = _refusal(
    "invalid-resource",
    "A resource in requests, limits or a quota has an unknown name or an amount that it can't have.",
    "use cpu, memory, ephemeral-storage, hugepages-SIZE, or whole units of a name like example.com/gpu",
    "limits:\n  gpu: 1",
)
REQUEST_OVER_LIMIT = _refusal(
    "request-over-limit",
    "A request, minimum or default is greater than its limit.",
    "lower the one or raise the other; note that 1Gi is more than 1G",
    "requests: {memory: 1Gi}\nlimits: {memory: 512Mi}",
)
INVALID_SCHEDULE = _refusal(
    "invalid-schedule",
    "A CronJob's schedule or time zone can't be read.",
    "write five fields (minute, hour, day, month, weekday 0-6), or @hourly, @daily or `@every 1h30m`",
    'schedule: "0 24 * * *"',
)
INVALID_EXPRESSION = _refusal(
    "invalid-expression",
    "A CEL expression of a webhook, an admission policy or a device selector does not compile.",
    "correct the expression",
    "matchConditions:\n  - {name: named, expression: object.metadata.name = 'web'}",
)
OUT_OF_RANGE = _refusal(
    "out-of-range",
    "A number is outside the range of its field.",
    "use a number in that range",
    "containerPort: 80800",
)
TOO_LARGE = _refusal(
    "too-large",
    "A list has too many items, or a text or an object's data too many bytes.",
    "make it smaller, or split it over several objects",
    "dnsConfig:\n  nameservers: [10.0.0.1, 10.0.0.2, 10.0.0.3, 10.0.0.4]",
)
DUPLICATE = _refusal(
    "duplicate",
    "Two items of a list share a name, port or path that must be unique.",
    "rename or remove one of them",
    "ports:\n  - {name: http, port: 80}\n  - {name: http, port: 8080}",
)
CONFLICT = _refusal(
    "conflicting-fields",
    "Two fields exclude each other, or their values contradict each other.",
    "keep one of them; to drop one that the chart's default values set, set it to null",
    "strategy:\n  type: Recreate\n  rollingUpdate: {maxSurge: 1}",
)
FORBIDDEN = _refusal(
    "forbidden",
    "A field is in the schema, but may not be set in this place.",
    "remove the field",
    "kind: Deployment\nspec:\n  template:\n    spec:\n      activeDeadlineSeconds: 60",
)
SELECTOR_MISMATCH = _refusal(
    "selector-mismatch",
    "A workload's selector does not select the pods of its own template.",
    "give the pod template every label that the selector asks for, best from one shared helper",
    "selector:\n  matchLabels: {app: web}\ntemplate:\n  metadata:\n    labels: {app: api}",
)
UNDECLARED_VOLUME = _refusal(
    "undeclared-volume",
    "A container mounts a volume that the pod does not declare.",
    "add the volume to `volumes`, under the same condition as the mount",
    "volumeMounts:\n  - {name: config, mountPath: /etc/web}\nvolumes: []",
)
REFUSED_LATER = Rule(
    "api/refused-later",
    Severity.WARNING,
    "The API server accepts the workload, and then refuses the pods, jobs or claims that it creates.",
    "correct the template: the install succeeds, and the fault shows only in the workload's events",
    "kind: StatefulSet\nmetadata:\n  name: a-name-of-more-than-52-characters-leaves-no-room-for-a-hash",
)

ALL = tuple(rule for rule in dict(globals()).values() if isinstance(rule, Rule))
