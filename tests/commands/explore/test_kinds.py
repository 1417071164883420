"""A small chart for each kind of input that the search must try, and for each that it must not blame."""

from textwrap import dedent, indent

import pytest


def pod(container="", spec="", labels=""):
    head = """
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels:
            app: web
    """
    parts = [(head, 0), (labels, 8), ("spec:", 4), (spec, 6), ("containers:\n- name: web", 6), (container, 8)]
    image = [] if "image:" in container else [("image: example.com/web:1.0", 8)]
    return "".join(indent(dedent(text).strip("\n"), " " * n) + "\n" for text, n in parts + image if text)


def service(spec="ports: [{port: 80}]", metadata="name: web"):
    metadata, spec = (indent(dedent(text).strip("\n"), "  ") for text in (metadata, spec))
    return f"apiVersion: v1\nkind: Service\nmetadata:\n{metadata}\nspec:\n{spec}\n"


def config(data, metadata="name: web"):
    data, metadata = (indent(dedent(text).strip("\n"), "  ") for text in (data, metadata))
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n{metadata}\ndata:\n{data}\n"


def explore(workspace, values, templates, *flags):
    files = {f"templates/{n}.yaml": text for n, text in enumerate(templates)}
    workspace.chart("web", {"values.yaml": values, **files})
    return workspace.report("explore", "web", "--offline", "--kube-version=1.34", *flags)


def monitored(switch):
    port = f"{{{{- if .Values.{switch} }}}}\n- containerPort: 9090\n  name: metrics\n{{{{- end }}}}"
    monitor = """{{ if .Values.monitor }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  podMetricsEndpoints: [{port: metrics}]
{{ end }}"""
    return [pod(f"ports:\n- containerPort: 80\n{port}"), monitor]


COMMON = "name: NAME\nlabels:\n  a: b\n  {{- with .Values.commonLabels }}{{ toYaml . | nindent 4 }}{{ end }}"
SECRET = "{{ if not .Values.existingSecret }}\napiVersion: v1\nkind: Secret\nmetadata: {name: own}\n{{ end }}"
PORTS = "ports:\n  {{- toYaml .Values.service.ports | nindent 4 }}"
SHARED = "nodeSelector: {{ toJson .Values.a }}\naffinity: {{ toJson .Values.b }}\ndnsConfig: {{ toJson .Values.c }}\n"
ALIASES = "hostAliases: {{ toJson .Values.hostAliases }}"

FAULTS = {
    "two items that get one name": (
        "targets: []\n#  - {name: a, url: b}",
        [service(), "{{ range .Values.targets }}\n---\n" + config("url: {{ quote .url }}") + "{{ end }}"],
        "ref/duplicate",
        lambda values: len(values["targets"]) == 2,
    ),
    "a node port that a feature makes headless": (
        "{sharded: false, type: ClusterIP}",
        [
            service(
                "type: {{ .Values.type }}\nports: [{port: 80}]\n{{ if .Values.sharded }}clusterIP: None{{ end }}"
            )
        ],
        "api/conflicting-fields",
        lambda values: values["sharded"] and values["type"] != "ClusterIP",
    ),
    "a port behind a switch that values.yaml lacks": (
        "monitor: false",
        monitored("stats"),
        "ref/monitor-port",
        lambda values: values == {"monitor": True},
    ),
    "a misspelt field that is also required": (
        "tls: false",
        [
            pod(
                "volumeMounts: [{name: a, mountPath: /a}]",
                "volumes:\n- name: a\n  {{- if .Values.tls }}\n  hostPath:\n    pth: /a\n  {{- end }}",
            )
        ],
        "schema/unknown-field",
        lambda values: values == {"tls": True},
    ),
    "a certificate that is not indented": (
        "tls: false",
        [
            config(
                "a: b\n{{- if .Values.tls }}\nca: |\n  {{ (genSignedCert `a` nil nil 1 (genCA `b` 1)).Cert }}\n{{- end }}"
            )
        ],
        "render/invalid-yaml",
        lambda values: values == {"tls": True},
    ),
    "two items": (
        "ranges: []",
        [service("type: LoadBalancer\nports: [{port: 80}]\nloadBalancerSourceRanges: {{ .Values.ranges }}")],
        "api/invalid-address",
        lambda values: len(values["ranges"]) == 2,
    ),
    "a long line": (
        "note: short",
        [config("note: {{ toYaml .Values.note }}")],
        "render/invalid-yaml",
        lambda values: len(values["note"]) > 80,
    ),
    "an IPv6 address": (
        "bind: 0.0.0.0",
        [config("bind: {{ .Values.bind }}")],
        "render/invalid-yaml",
        lambda values: values == {"bind": "::"},
    ),
    "a template in a value": (
        "claim: ''",
        [
            config("claim: {{ tpl .Values.claim . | quote }}"),
            pod(
                spec="{{ with .Values.claim }}volumes:\n- name: a\n  persistentVolumeClaim:\n"
                "    claimName: {{ quote . }}{{ end }}"
            ),
        ],
        "flag/unrendered-template",
        lambda values: "{{" in values["claim"],
    ),
    "a list beside the chart's own": (
        "own: false\nthings: []",
        [
            "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: web}\nthings:\n"
            "{{- with .Values.things }}{{ toYaml . | nindent 2 }}{{ end }}\n{{ if .Values.own }}- own{{ end }}"
        ],
        "render/invalid-yaml",
        lambda values: values["own"] and values["things"],
    ),
    "an existing Secret": (
        "existingSecret: ''\nmore: false",
        [
            SECRET,
            pod(
                "envFrom:\n- secretRef:\n    name: {{ .Values.existingSecret | default `own` }}\n"
                "{{ if .Values.more }}- secretRef: {name: own}{{ end }}"
            ),
        ],
        "ref/secret",
        lambda values: values["existingSecret"] and values["more"],
    ),
    "a second namespace": (
        "global: {place: ''}\nconfig: false",
        [
            pod("{{ if .Values.config }}envFrom: [{configMapRef: {name: web}}]{{ end }}"),
            config("a: b", "name: web\nnamespace: {{ .Values.global.place | default .Release.Namespace }}"),
        ],
        "ref/namespace",
        lambda values: values["global"]["place"],
    ),
    "one key from two sources": (
        "commonLabels: {}\nlabels: {}",
        [
            config("a: b", COMMON.replace("NAME", "a")),
            config(
                "a: b",
                COMMON.replace("NAME", "b")
                + "\n  {{- with .Values.labels }}{{ toYaml . | nindent 4 }}{{ end }}",
            ),
        ],
        "lint/duplicate-key",
        lambda values: values["commonLabels"].keys() == values["labels"].keys(),
    ),
    "a node port in a headless Service": (
        "service: {type: ClusterIP, ports: [{port: 80}]}",
        [
            service("type: {{ .Values.service.type }}\n" + PORTS),
            service("clusterIP: None\n" + PORTS, "name: b"),
        ],
        "api/conflicting-fields",
        lambda values: values["service"]["type"] == "NodePort",
    ),
    "a switch that can't be turned off": (
        "debug: true\ngated: {enabled: false, note: ''}",
        [
            config(
                "a: {{ .Values.debug | default true | quote }}\n{{ if .Values.gated.enabled }}b: x{{ .Values.gated.note }}{{ end }}"
            )
        ],
        "lint/ineffective-value",
        lambda values: values == {"debug": False},
    ),
    "a value that only an uncalled template reads": (
        "podLabels: {}",
        [config("a: b") + "{{ define `spare` }}{{ toYaml .Values.podLabels }}{{ end }}"],
        "lint/ineffective-value",
        lambda values: values["podLabels"],
    ),
    "a setting that only the other kind of workload reads": (
        "kind: Deployment\nhostAliases: []\na: {}\nb: {}\nc: {}",
        [
            "{{ if eq .Values.kind `Deployment` }}\n" + pod(spec=SHARED + ALIASES) + "{{ end }}",
            "{{ if eq .Values.kind `DaemonSet` }}\n"
            + pod(spec=SHARED).replace("Deployment", "DaemonSet")
            + "{{ end }}",
        ],
        "lint/alternative-workload",
        lambda values: values["kind"] == "DaemonSet" and values["hostAliases"],
    ),
    "a value whose content does not matter": (
        "script: ''",
        [
            config("a: |\n{{ .Values.script | indent 4 }}"),
            pod(spec="{{ if .Values.script }}volumes: none{{ end }}"),
        ],
        "schema/type",
        lambda values: values["script"],
    ),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_that_needs_a_particular_input(workspace, kind):
    values, templates, rule, is_right = FAULTS[kind]
    (found,) = explore(workspace, values, templates)["findings"]
    assert found["rule"] == rule
    assert is_right(found["values"])


ARGS = "args:\n- --level=info\n{{- with .Values.more }}{{ toYaml . | nindent 8 }}{{ end }}"
TYPED = "type: {{ .Values.type }}\nports: [{port: 80}]\n"

NO_FAULTS = {
    "the key of a Secret in an example's item": (
        "secrets: []\n#  - {secretName: a, secretKey: b}",
        [
            config(
                "a: b\n{{- range .Values.secrets }}\nname: {{ quote .secretName }}\nfile: {{ .secretKey }}\n{{- break }}{{ end }}"
            )
        ],
    ),
    "a backup with no destination": (
        "backup: {enabled: false, bucket: {} }",
        [
            service(),
            "{{ if .Values.backup.enabled }}\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n"
            "  {{- if .Values.backup.bucket }}\n  - {name: a, image: example.com/a:1}\n  {{- end }}\n{{ end }}",
        ],
    ),
    "a text for an undeclared block": (
        "",
        [
            service(),
            "{{ if .Values.schedule }}\napiVersion: a.example.com/v1\nkind: A\nmetadata: {name: a}\nspec:\n  schedule: {{- toYaml .Values.schedule | nindent 2 }}\n{{ end }}",
        ],
    ),
    "an upgrade that the chart refuses for a tag": (
        "image: {tag: v1}",
        [
            config(
                "tag: {{ quote .Values.image.tag }}{{ if and .Release.IsUpgrade (hasPrefix `v9` .Values.image.tag) }}{{ fail `migrate first` }}{{ end }}"
            )
        ],
    ),
    "a probe that is the user's to write": (
        "{custom: false, customProbe: {} }",
        [
            pod(
                "livenessProbe:\n  {{- if .Values.custom }}\n  {{- toYaml .Values.customProbe | nindent 10 }}\n  {{- else }}\n  tcpSocket: {port: 80}\n  {{- end }}"
            )
        ],
    ),
    "the key of an existing Secret": (
        "existingSecretKey: ''",
        [config("a: x{{ if .Values.existingSecretKey }}\nb: {{ .Values.existingSecretKey }}{{ end }}")],
    ),
    "a list for an undeclared option whose keys are used": (
        "",
        [
            pod(
                spec="{{- range $name, $value := .Values.extraVolumes }}\nvolumes:\n- name: {{ $name }}\n  {{ toYaml $value }}\n{{- break }}{{ end }}"
            )
        ],
    ),
    "a placeholder for a path": (
        "{nfs: false, path: example/path}",
        [
            pod(
                "volumeMounts: [{name: a, mountPath: /a}]",
                "volumes:\n- name: a\n  {{- if .Values.nfs }}\n  nfs: {server: a, path: {{ quote .Values.path }} }\n  {{- end }}",
            )
        ],
    ),
    "a probe beside the default one": (
        "probe: {tcpSocket: {port: 80}, command: []}",
        [
            pod(
                "livenessProbe:\n  {{- with .Values.probe.tcpSocket }}\n  tcpSocket: {port: {{ .port }} }\n  {{- end }}\n  {{- if .Values.probe.command }}\n  exec: {command: [ls]}\n  {{- end }}"
            )
        ],
    ),
    "a headless node port": (
        "{headless: false, type: ClusterIP}",
        [
            service(
                "type: {{ .Values.type }}\nports: [{port: 80}]\n{{ if .Values.headless }}clusterIP: None{{ end }}"
            )
        ],
    ),
    "a workload's selector by hand": (
        "selector: {}",
        [
            pod().replace(
                "matchLabels: {app: web}",
                "matchLabels: {{ toJson (default (dict `app` `web`) .Values.selector) }}",
            )
        ],
    ),
    "a second port that the user's container would open": (
        "ports: [{port: 80, targetPort: 80}]",
        [
            pod("ports: [{containerPort: 80}]"),
            service(
                "selector: {app: web}\nports:\n{{- range .Values.ports }}\n- {name: p{{ .port }}, port: {{ .port }}, targetPort: {{ .targetPort }} }\n{{- end }}"
            ),
        ],
    ),
    "a password where a key is written": ("secretKey: file", [config("{{ .Values.secretKey }}: a")]),
    "a Secret that another mode makes": (
        "{auth: false, mode: none}",
        [
            "{{ if eq .Values.mode `own` }}\napiVersion: v1\nkind: Secret\nmetadata: {name: own}\n{{ end }}",
            pod("{{ if .Values.auth }}envFrom: [{secretRef: {name: own}}]{{ end }}"),
        ],
    ),
    "an account that the chart is not to manage": (
        "managedServiceAccount: true",
        [
            "{{ if .Values.managedServiceAccount }}\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: own} }\n{{ end }}",
            pod(spec="serviceAccountName: own"),
        ],
    ),
    "a claim whose size is the user's to give": (
        "{keep: false, resources: {} }",
        [
            service(),
            "{{ if .Values.keep }}\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: a}\nspec:\n"
            "  accessModes: [ReadWriteOnce]\n  resources: {{ toJson .Values.resources }}\n{{ end }}",
        ],
    ),
    "a placeholder for base64": (
        "{cloud: false, file: base64-encoded-file}",
        [
            service(),
            "{{ if .Values.cloud }}\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {a: {{ quote .Values.file }} }\n{{ end }}",
        ],
    ),
    "the example of the key above": (
        "className:\n# - maxSkew: 1\n#   topologyKey: zone",
        [pod(spec="{{ if .Values.className }}priorityClassName: {{ .Values.className }}{{ end }}")],
    ),
    "a second default among the chart's items": (
        "classes: [{name: a, globalDefault: false}, {name: b, globalDefault: true}]",
        [
            "{{ range .Values.classes }}\n---\napiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\n"
            "metadata: {name: {{ .name }} }\nvalue: 1\nglobalDefault: {{ .globalDefault }}\n{{ end }}"
        ],
    ),
    "a port that another switch opens": ("{monitor: false, metrics: false}", monitored("metrics")),
    "a Secret that the user's password makes": (
        "{auth: false, password: ''}",
        [
            "{{ if .Values.password }}\napiVersion: v1\nkind: Secret\nmetadata: {name: own}\n{{ end }}",
            pod("{{ if .Values.auth }}envFrom: [{secretRef: {name: own}}]{{ end }}"),
        ],
    ),
    "a list of objects with no example": (
        "others: []",
        [service(), "{{ range .Values.others }}\n---\n{{ toYaml . }}\n{{ end }}"],
    ),
    "an example whose items differ by an id": (
        "users: []\n#  - {userId: ann, role: admin}",
        [
            service(
                "ports:\n- {port: 80, name: web}\n{{- range $n, $u := .Values.users }}\n- {port: {{ add 81 $n }}, name: {{ $u.userId }} }\n{{- end }}"
            )
        ],
    ),
    "a port that stands in for another while it is 0": (
        "{containerPort: 0, service: {targetPort: 4141}}",
        [
            pod("ports:\n- containerPort: {{ .Values.containerPort | default .Values.service.targetPort }}"),
            service(
                "selector: {app: web}\nports:\n- port: 80\n  targetPort: {{ .Values.service.targetPort }}"
            ),
        ],
    ),
    "prose in a list": (
        "names: []\n# - the names of all the ports\n# - or else leave it empty",
        [
            service(
                "ports:\n- port: 80\n{{- range .Values.names }}\n  name: {{ . | upper | lower | trunc 9 }}\n{{- break }}{{ end }}"
            )
        ],
    ),
    "a digest twice": (
        "tag: '1.0'\ndigest: sha256:" + "ab" * 32,
        [pod("image: example.com/web:{{ .Values.tag }}@{{ .Values.digest }}")],
    ),
    "a password as a key's name": (
        "secretKey: token",
        [
            pod(
                "env:\n- name: A\n  valueFrom:\n    secretKeyRef:\n      name: a\n      optional: true\n      key: {{ .Values.secretKey }}"
            )
        ],
    ),
    "an example that repeats a flag": ("more: []\n# - --level=debug\n# - --port\n# - 80", [pod(ARGS)]),
    "options that contradict each other": (
        "type: LoadBalancer\n# allocateLoadBalancerNodePorts: true",
        [
            service(
                TYPED
                + "{{ with .Values.allocateLoadBalancerNodePorts }}allocateLoadBalancerNodePorts: {{ . }}{{ end }}"
            )
        ],
    ),
    "every port switched off": (
        "a: true\nb: true",
        [
            service(
                "ports:\n{{ if .Values.a }}- {name: a, port: 1}{{ end }}\n{{ if .Values.b }}- {name: b, port: 2}{{ end }}"
            )
        ],
    ),
    "a feature of a component that is off": (
        "web: {enabled: true, hpa: false}",
        [
            "{{ if .Values.web.enabled }}\n" + pod("resources: {requests: {cpu: 1}}") + "{{ end }}",
            config("a: b"),
            "{{ if .Values.web.hpa }}\napiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\n"
            "spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}\n{{ end }}",
        ],
    ),
    "two kinds of workload at once": (
        "deployment: {enabled: true}\ndaemonset: {enabled: false}",
        [
            "{{ if .Values.deployment.enabled }}\n" + pod() + "{{ end }}",
            "{{ if .Values.daemonset.enabled }}\n" + pod().replace("Deployment", "DaemonSet") + "{{ end }}",
        ],
    ),
    "a map that continues a list item": (
        "more: {}",
        [pod("image: example.com/web:1.0\n{{- with .Values.more }}{{ toYaml . | nindent 8 }}{{ end }}")],
    ),
    "an example that is nested too shallowly": (
        "apps: {}\n#  project: mine",
        ["{{ range .Values.apps }}\n" + config("a: {{ quote .project }}") + "{{ end }}"],
    ),
    "an input that values.yaml does not list": (
        "external: false",
        [
            config("a: b"),
            "{{ if .Values.external }}\n"
            + service("type: ExternalName\nexternalName: {{ .Values.host }}")
            + "{{ end }}",
        ],
    ),
    "a map in place of a text": (
        "image: ''",
        [
            pod(
                "image: {{ .Values.image | default `web:1.0` }}\n{{ if .Values.image }}{{ if .Values.image.tag }}{{ end }}{{ end }}"
            )
        ],
    ),
    "a duration for an option of unknown type": (
        "",
        [config('a.json: |\n  {"every": {{ .Values.interval | default 60 }}}')],
    ),
    "an unlisted option for an older shape of the values": (
        "hosts: [{host: a.example.com}]",
        [
            "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: web}\nspec:\n  rules:\n"
            "  {{- range .Values.hosts }}\n  {{- if $.Values.path }}\n  - host: {{ . }} # {{ $.Values.path }}\n"
            "  {{- else }}\n  - host: {{ .host }}\n  {{- end }}\n  {{- end }}"
        ],
    ),
    "a unit that a helper looks for": (
        "memory: 1Gi",
        [
            pod(
                'resources: {limits: {memory: {{ .Values.memory }}}}\n{{ if eq (trimPrefix "1" .Values.memory) "Ei" }}# big{{ end }}'
            )
        ],
    ),
    "a port that only its Ingress names": (
        "ingress: {port: 80}",
        [
            service(),
            "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: web}\nspec:\n"
            "  defaultBackend:\n    service:\n      name: web\n      port:\n        number: {{ .Values.ingress.port }}",
        ],
    ),
    "a Secret that the user brings": (
        "customSecret: false",
        [SECRET.replace("existingSecret", "customSecret"), pod("envFrom: [{secretRef: {name: own}}]")],
    ),
    "an item that is only asked for by name": (
        "maps: {}",
        [
            "{{ if .Values.maps.old }}# deprecated\n{{ end }}" + config("a: b"),
            "{{ range $name, $map := .Values.maps }}\n---\n"
            + config("a: {{ quote $map.text }}", "name: {{ $name }}")
            + "{{ end }}",
        ],
    ),
    "a number for an empty text": ("hostport: ''", [config("a: '{{ .Values.hostport | b64enc }}'")]),
    "the key of an existing Secret that is not named": (
        "existingSecret: ''\nexistingSecretKey: ''",
        [
            SECRET.replace("own}", "own}\nstringData: {password: a}"),
            pod(
                "env:\n- name: A\n  valueFrom:\n    secretKeyRef:\n      name: {{ .Values.existingSecret | default `own` }}\n"
                "      key: {{ .Values.existingSecretKey | default `password` }}"
            ),
        ],
    ),
    "a list where the template reads fields": (
        "",
        [
            config(
                "a: b\n{{ if .Values.volumes }}{{ if .Values.volumes.data }}c: {{ toJson .Values.volumes | quote }}{{ end }}{{ end }}"
            )
        ],
    ),
    "a list that the template takes for a map": (
        "names: []",
        [
            pod(
                "env:\n{{- range $name, $value := .Values.names }}\n- {name: {{ $name }}, value: {{ quote $value }} }\n{{- end }}"
            )
        ],
    ),
    "a volume that waits for the user's files": (
        "own: false",
        [
            "{{ if .Values.own }}\n" + config("{}") + "{{ end }}",
            pod(
                "{{ if .Values.own }}args: [/etc/web/web.conf]\nvolumeMounts: [{name: a, mountPath: /etc/web}]{{ end }}",
                "{{ if .Values.own }}volumes: [{name: a, configMap: {name: web}}]{{ end }}",
            ),
        ],
    ),
    "a stale example that is copied": (
        "from: {}\n#  A:\n#    secretRef: {name: '{{ .Release.Name }}'}",
        [
            pod(
                "env:\n{{- range $name, $from := .Values.from }}\n- name: {{ $name }}\n  valueFrom: {{ tpl (toJson $from) $ }}\n{{- end }}"
            )
        ],
    ),
}


@pytest.mark.parametrize("kind", NO_FAULTS)
def test_an_input_that_proves_no_fault(workspace, kind):
    assert explore(workspace, *NO_FAULTS[kind])["findings"] == []


def test_the_long_release_name_is_one_finding(workspace):
    templates = [
        service(metadata=f"name: {{{{ .Release.Name }}}}-{word}") for word in ("the-metrics", "the-headless")
    ]
    (found,) = explore(workspace, "", templates)["findings"]
    assert "also in:\n  web/templates/1.yaml:4" in found["details"]


def test_objects_that_one_value_misses_are_one_finding(workspace):
    reached = [config("a: b", COMMON.replace("NAME", f"c{n}")) for n in range(6)]
    missed = [service(), config("a: b")]
    (found,) = explore(workspace, "commonLabels: {}", reached + missed)["findings"]
    assert found["rule"] == "lint/missed-sibling"
    assert "also in:\n  web/templates/7.yaml" in found["details"]


def test_values_that_only_uncalled_templates_read_are_one_finding(workspace):
    helpers = "\n".join(
        f'{{{{ define "{key}" }}}}{{{{ .Values.{key} }}}}{{{{ end }}}}'
        for key in ("nameOverride", "fullnameOverride")
    )
    (found,) = explore(workspace, "{nameOverride: '', fullnameOverride: ''}", [service(), helpers])[
        "findings"
    ]
    assert found["rule"] == "lint/ineffective-value"
    assert "also in:" in found["details"]


def test_a_slip_that_is_copied_from_line_to_line_is_one_finding(workspace):
    lines = "".join(
        f"\n{{{{ if .Values.{key} }}}}{key}: {{{{ include `absent` . }}}}{{{{ end }}}}" for key in "bc"
    )
    (found,) = explore(workspace, "{b: false, c: false}", [config("a: b" + lines)])["findings"]
    assert "also in:\n  web/templates/0.yaml:" in found["details"]


def test_tokens_that_one_template_leaves_unquoted_are_one_finding(workspace):
    template = config("a: x\nb: {{ .Values.oneToken }}\nc: {{ .Values.otherToken }}")
    report = explore(workspace, "{oneToken: a, otherToken: b}", [template])
    (found,) = [each for each in report["findings"] if each["rule"] == "render/invalid-yaml"]
    assert "also in:\n  web/templates/0.yaml:" in found["details"]


@pytest.mark.parametrize("fault", ["tpye: x", "{{ .Values.absent.key }}"])
def test_values_that_a_limit_left_unshrunk_say_so(workspace, fault):
    switches = "".join(f"{{{{ if .Values.{key} }}}}# on\n{{{{ end }}}}" for key in "bcd")
    template = service() + f"  {{{{ if .Values.a }}}}{fault}{{{{ end }}}}\n" + switches
    report = explore(workspace, "{a: false, b: false, c: false, d: false}", [template], "--budget=2")
    (found,) = report["findings"]
    assert "the search stopped before it had shrunk this" in found["details"]
    assert "the values of 1 fault were not shrunk" in report["notes"][0]
