"""Small releases, each with what the rules must say under Helm 3 and under Helm 4.

A verdict is the one finding's rule, with `?` after it for a warning, or empty. Without `old` the objects are
installed; with it, `old` is installed and then upgraded. The real Helm fails exactly where there is an error.
"""

from typing import NamedTuple

from harness.gocompat.yaml import load
from harness.model.paths import merged

VERSIONS = {
    **dict.fromkeys(("Deployment", "StatefulSet"), "apps/v1"),
    "ClusterRole": "rbac.authorization.k8s.io/v1",
    "CustomResourceDefinition": "apiextensions.k8s.io/v1",
    "Job": "batch/v1",
    "PriorityClass": "scheduling.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
    "StorageClass": "storage.k8s.io/v1",
    "Widget": "example.com/v1",
}


class Scenario(NamedTuple):
    helm3: str
    helm4: str
    new: list
    old: list | None = None
    declared: list | tuple = ()


def flow(text):
    return load(f"{{{text}}}")


def make(kind, name, fields="", meta=""):
    head = {"apiVersion": VERSIONS.get(kind, "v1"), "kind": kind}
    return {**head, "metadata": {**({"name": name} if name else {}), **flow(meta)}, **flow(fields)}


def annotated(body, **annotations):
    named = {
        f"helm.sh/{key.replace('_', '-')}": value for key, value in annotations.items() if value is not None
    }
    return merged(body, {"metadata": {"annotations": named}})


def hook(body, events="pre-install", weight=None, policy=None):
    return annotated(body, hook=events, hook_weight=weight, hook_delete_policy=policy)


def static(body):
    """The object goes into crds/."""
    return {**body, "folder": "crds"}


def pod_spec(spec, container):
    return {"containers": [{"name": "c", "image": "app:1", **flow(container)}], **flow(spec)}


def pod(spec="", container="", name="p", meta=""):
    return make("Pod", name, meta=meta) | {"spec": pod_spec(f"restartPolicy: Never, {spec}", container)}


def job(spec="", container="", fields="", name="j", meta=""):
    template = {"spec": pod_spec(f"restartPolicy: Never, {spec}", container)}
    return make("Job", name, meta=meta) | {"spec": {"template": template, **flow(fields)}}


def web(spec="", container="", fields="", kind="Deployment"):
    template = {"metadata": {"labels": {"a": "b"}}, "spec": pod_spec(spec, container)}
    selector = {"matchLabels": {"a": "b"}}
    return make(kind, "web") | {"spec": {"selector": selector, "template": template, **flow(fields)}}


def service(*ports, spec="", name="s"):
    return make("Service", name, f"spec: {{ports: [{', '.join(ports or ['{port: 80}'])}], {spec}}}")


def on_node_port(name):
    return service("{port: 80, nodePort: 30080}", spec="type: NodePort", name=name)


def env(*pairs):
    return web(container=f"env: [{', '.join(f'{{name: {pair[0]}, value: v{pair[1]}}}' for pair in pairs)}]")


def claim(size="1Gi", spec="", name="data"):
    fields = f"spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}, {spec}}}"
    return make("PersistentVolumeClaim", name, fields)


def crd(fields="size: {type: integer}", versions=("v1",)):
    schema = flow(f"type: object, properties: {{spec: {{type: object, properties: {{{fields}}}}}}}")
    listed = [
        {"name": name, "served": True, "storage": name == "v1", "schema": {"openAPIV3Schema": schema}}
        for name in versions
    ]
    spec = flow("group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}")
    return make("CustomResourceDefinition", "widgets.example.com") | {"spec": {**spec, "versions": listed}}


def widget(spec="size: 1", version="v1"):
    return make("Widget", "w", f"spec: {{{spec}}}") | {"apiVersion": f"example.com/{version}"}


def limits(item):
    return make("LimitRange", "l", f"spec: {{limits: [{{{item}}}]}}")


def quota(hard, spec=""):
    return make("ResourceQuota", "q", f"spec: {{hard: {{{hard}}}, {spec}}}")


def secured(level, subject):
    """A namespace of that level, and in it a hook with an account of its own."""
    there = {"metadata": {"namespace": "safe"}}
    labels = f"labels: {{pod-security.kubernetes.io/enforce: {level}}}"
    account = merged(ACCOUNT, there)
    return [make("Namespace", "safe", meta=labels), account, hook(merged(subject, there), "post-install")]


def aggregated(label, fields=""):
    rule = f"aggregationRule: {{clusterRoleSelectors: [{{matchLabels: {{{label}: 'true'}}}}]}}"
    return make("ClusterRole", "all", f"{rule}, {fields}")


def both(verdict, new, old=None, declared=()):
    return Scenario(verdict, verdict, new, old, declared)


def only3(rule, new, old=None):
    return Scenario(rule, f"{rule.rstrip('?')}?", new, old)


def only4(rule, new, old=None):
    return Scenario(f"{rule}?", rule, new, old)


CONFIG, OTHER = make("ConfigMap", "cfg", "data: {a: b}"), make("ConfigMap", "other")
MORE_CONFIG = make("ConfigMap", "cfg", "data: {a: b, c: d}")
ACCOUNT = make("ServiceAccount", "acct")
AS_ACCOUNT = "serviceAccountName: acct"
READS = "env: [{name: A, valueFrom: {configMapKeyRef: {name: cfg, key: c}}}]"
VOLUME, MOUNT = "volumes: [{name: v, configMap: {name: cfg}}]", "volumeMounts: [{name: v, mountPath: /v}]"
BOTH = "pre-install,pre-upgrade"
HIGH = make("PriorityClass", "high", "value: 100")
TCP, UDP = "{name: tcp, port: 53}", "{name: udp, port: 53, protocol: UDP}"
OURS = (
    "labels: {app.kubernetes.io/managed-by: Helm}, "
    "annotations: {meta.helm.sh/release-name: r, meta.helm.sh/release-namespace: ns}"
)
RESTRICTED = (
    f"{AS_ACCOUNT}, securityContext: {{runAsNonRoot: true, seccompProfile: {{type: RuntimeDefault}}}}"
)
DROPS = "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}"
PART = make(
    "ClusterRole",
    "part",
    "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]",
    "labels: {mine: 'true'}",
)
GENERATED = job(name="", meta="generateName: j-")
COLOURED = "size: {type: integer}, colour: {type: string}"
EXPORTED = make("ConfigMap", "a", meta="resourceVersion: '5'")

SCENARIOS = {
    # Kinds and crds/
    "crd and resource in templates": both("install/crd-not-ready", [crd(), widget()]),
    "crd in its folder": both("", [static(crd()), widget()]),
    "resource in the file of its crd": both(
        "install/crd-not-ready",
        [static({"apiVersion": "v1", "kind": "List", "items": [crd(), widget()]}), OTHER],
    ),
    "crd as a hook": both("install/crd-not-ready", [hook(crd()), widget()]),
    "resource after the crd": both(
        "", [crd(), hook(pod(), "post-install"), hook(widget(), "post-install", "1")]
    ),
    "crd shipped a release earlier": both("", [crd(), widget()], [crd()]),
    "crd added with its resource": both("upgrade/crd-not-ready", [crd(), widget()], [OTHER]),
    "version added with its resource": both(
        "upgrade/crd-not-ready", [crd(versions=("v1", "v2")), widget(version="v2")], [crd()]
    ),
    "field added with its resource": both("", [crd(COLOURED), OTHER], [crd(), OTHER]),
    "crds folder changes": both(
        "upgrade/crd-not-upgraded?", [static(crd(COLOURED)), OTHER], [static(crd()), OTHER]
    ),
    "crds folder is dropped": both("", [widget("size: 2")], [static(crd()), widget()]),
    "resource breaks the crd that stays": both(
        "upgrade/needs-new-crd", [widget("size: a")], [static(crd()), OTHER]
    ),
    "resource has a field that the crd lacks": only4(
        "upgrade/needs-new-crd", [widget("colour: red")], [static(crd()), widget()]
    ),
    "crd hook runs again": only3(
        "upgrade/already-exists", [hook(crd(), BOTH), OTHER], [hook(crd(), BOTH), OTHER]
    ),
    # Names
    "generated name": both("install/generate-name", [GENERATED]),
    "generated name beside a name": only4("install/generate-name", [job(meta="generateName: j-")]),
    "generated name of a hook": both("install/generate-name", [hook(GENERATED)]),
    "generated name of a hook deleted later": both(
        "install/generate-name", [hook(GENERATED, policy="hook-succeeded")]
    ),
    "generated name of a hook that stays": only4(
        "install/generate-name", [hook(GENERATED, policy="hook-failed")]
    ),
    "generated name of a test": both("", [OTHER, hook(GENERATED, "test")]),
    # Hooks
    "hook needs an ordinary account": both("ref/hook-order", [ACCOUNT, hook(job(AS_ACCOUNT))]),
    "hook needs a lighter hook": both("", [hook(ACCOUNT, weight="-1"), hook(job(AS_ACCOUNT, name="a"))]),
    "hooks of one weight go by name": both(
        "ref/hook-order", [hook(ACCOUNT), hook(pod(AS_ACCOUNT, name="a"))]
    ),
    "hooks of one name go by kind": both("", [hook(pod(AS_ACCOUNT, name="acct")), hook(ACCOUNT)]),
    "weight with a space is zero": both(
        "ref/hook-order", [hook(ACCOUNT, weight=" -1"), hook(pod(AS_ACCOUNT, name="a"))]
    ),
    "events are read in any case": both("ref/hook-order", [ACCOUNT, hook(pod(AS_ACCOUNT), "Pre-Install")]),
    "hook needs a deleted hook": both(
        "ref/hook-order", [hook(ACCOUNT, policy="hook-succeeded"), hook(pod(AS_ACCOUNT), "post-install")]
    ),
    "hook mounts an ordinary object": both("ref/hook-order", [CONFIG, hook(pod(VOLUME, MOUNT))]),
    "hook has a volume that it never mounts": both("", [CONFIG, hook(pod(VOLUME))]),
    "hook needs an account that nothing makes": both("install/missing-object", [hook(job(AS_ACCOUNT))]),
    "hook needs a declared account": both("", [hook(job(AS_ACCOUNT))], declared=[ACCOUNT]),
    "hook needs a new key": both(
        "upgrade/missing-object", [MORE_CONFIG, hook(job("", READS), "pre-upgrade")], [CONFIG]
    ),
    "hook needs an old key": both("", [MORE_CONFIG, hook(job("", READS), "pre-upgrade")], [MORE_CONFIG]),
    "hook needs what the upgrade deleted": both(
        "upgrade/missing-object", [OTHER, hook(pod(AS_ACCOUNT), "post-upgrade")], [ACCOUNT]
    ),
    "hook needs what the upgrade kept": both(
        "", [OTHER, hook(pod(AS_ACCOUNT), "post-upgrade")], [annotated(ACCOUNT, resource_policy="keep")]
    ),
    "only the exact policy keeps": both(
        "upgrade/missing-object",
        [OTHER, hook(pod(AS_ACCOUNT), "post-upgrade")],
        [annotated(ACCOUNT, resource_policy="Keep")],
    ),
    "hook is suspended": both("install/hook-hangs", [hook(job(fields="suspend: true"))]),
    "hook restarts for ever": both(
        "install/hook-hangs?", [hook(merged(pod(), {"spec": {"restartPolicy": "Always"}}))]
    ),
    "hook is left behind": only3(
        "upgrade/already-exists", [hook(CONFIG, BOTH, policy="hook-failed")], [hook(CONFIG, BOTH)]
    ),
    "hook is left for the next upgrade": only3(
        "upgrade/already-exists?", *[[hook(CONFIG, "pre-upgrade", policy="hook-failed"), OTHER]] * 2
    ),
    "hook has a misspelt policy": only3(
        "install/already-exists", [hook(CONFIG, "pre-install,post-install", policy="hook-success")]
    ),
    "hook that is left behind changes": Scenario(
        "upgrade/already-exists",
        "upgrade/immutable",
        [hook(job("", "args: [b]"), BOTH, policy="hook-failed")],
        [hook(job("", "args: [a]"), BOTH)],
    ),
    "hook is made anew": both("", [hook(job("", "args: [b]"), BOTH)], [hook(job("", "args: [a]"), BOTH)]),
    "hook deletes a built-in namespace": both("install/admission", [hook(make("Namespace", "kube-public"))]),
    # Ownership
    "hook becomes ordinary": both("upgrade/not-owned", [CONFIG], [hook(CONFIG), OTHER]),
    "deleted hook becomes ordinary": both("", [CONFIG], [hook(CONFIG, policy="hook-succeeded"), OTHER]),
    "labelled hook becomes ordinary": both("", [CONFIG], [hook(make("ConfigMap", "cfg", meta=OURS)), OTHER]),
    "ordinary object becomes a hook": both("upgrade/hook-deletes?", [hook(CONFIG, BOTH), OTHER], [CONFIG]),
    "hook and ordinary object share a name": only3("install/already-exists", [hook(CONFIG), CONFIG]),
    "hook and ordinary job share a name": both("install/already-exists", [hook(job()), job("", "args: [b]")]),
    "crd moves to templates": both("upgrade/not-owned", [crd()], [static(crd()), OTHER]),
    "the release's namespace": both("install/not-owned", [make("Namespace", "ns")]),
    "a role of kubernetes": both("install/not-owned", [make("ClusterRole", "system:auth-delegator")]),
    "a role that only sounds built in": both("", [make("ClusterRole", "system:metrics-server")]),
    "another release's object": both(
        "install/not-owned", [CONFIG], declared=[make("ConfigMap", "cfg", meta=OURS.replace(": r,", ": x,"))]
    ),
    "this release's object": both("", [CONFIG], declared=[make("ConfigMap", "cfg", meta=OURS)]),
    # The order of kinds, and admission
    "namespace that nothing makes": both(
        "install/missing-object", [make("ConfigMap", "a", meta="namespace: extra")]
    ),
    "namespace of the release": both(
        "", [make("ConfigMap", "a", meta="namespace: extra"), make("Namespace", "extra")]
    ),
    "pod before its runtime class": both(
        "install/missing-object", [pod("runtimeClassName: box"), make("RuntimeClass", "box", "handler: box")]
    ),
    "pod after its priority class": both("", [pod("priorityClassName: high, priority: 100"), HIGH]),
    "pod with its own priority": both(
        "install/admission", [pod("priorityClassName: high, priority: 1"), HIGH]
    ),
    "pod with its own preemption policy": both("install/admission", [pod("preemptionPolicy: Never")]),
    "pod with its own overhead": both("install/admission", [pod("overhead: {cpu: 1}")]),
    "second default priority": both(
        "upgrade/admission",
        [{**HIGH, "globalDefault": True}, make("PriorityClass", "low", "value: 1, globalDefault: true")],
        [{**HIGH, "globalDefault": True}],
    ),
    "limit over the maximum": both(
        "install/admission",
        [limits("type: Container, max: {cpu: 1}"), pod("", "resources: {limits: {cpu: 2}}")],
    ),
    "limit from the maximum": both("", [limits("type: Container, max: {cpu: 1}"), pod()]),
    "request over the default limit": both(
        "install/admission",
        [limits("type: Container, default: {cpu: 1}"), pod("", "resources: {requests: {cpu: 2}}")],
    ),
    "pod without a limit": both("install/admission", [limits("type: Pod, max: {cpu: 1}"), pod()]),
    "limit far over the request": both(
        "install/admission",
        [
            limits("type: Container, maxLimitRequestRatio: {cpu: 2}"),
            pod("", "resources: {requests: {cpu: 1}, limits: {cpu: 3}}"),
        ],
    ),
    "claim over the maximum": both(
        "install/admission", [limits("type: PersistentVolumeClaim, max: {storage: 1Gi}"), claim("2Gi")]
    ),
    "workload over the maximum": both(
        "", [limits("type: Container, max: {cpu: 1}"), web("", "resources: {limits: {cpu: 2}}")]
    ),
    "quota exceeded": both(
        "upgrade/admission", [service(), service(name="t")], [service()], [quota("services: 1")]
    ),
    "quota met": both("", [service(), service(name="t")], [service()], [quota("services: 2")]),
    "quota counts what is replaced": both(
        "upgrade/admission", [service(name="t")], [service()], [quota("services: 1")]
    ),
    "quota counts helm's secrets": both("upgrade/admission", [OTHER], [OTHER], [quota("secrets: 1")]),
    "unchanged claim over a new maximum": only4(
        "upgrade/admission",
        [limits("type: PersistentVolumeClaim, max: {storage: 1Gi}"), claim("2Gi")],
        [claim("2Gi")],
    ),
    "quota demands limits": both(
        "upgrade/admission", [quota("limits.cpu: 4"), pod()], [quota("limits.cpu: 4")]
    ),
    "quota of another scope": both("", [pod()], declared=[quota("limits.cpu: 4", "scopes: [Terminating]")]),
    "quota of the cluster": both(
        "install/admission", [claim("2Gi")], declared=[quota("requests.storage: 1Gi")]
    ),
    "baseline broken": both("install/admission", secured("baseline", job(f"{AS_ACCOUNT}, hostPID: true"))),
    "baseline met": both("", secured("baseline", job(AS_ACCOUNT))),
    "restricted broken": both("install/admission", secured("restricted", pod(RESTRICTED))),
    "restricted met": both("", secured("restricted", pod(RESTRICTED, DROPS))),
    "unknown level": both("install/admission", secured("Baseline", pod(AS_ACCOUNT))),
    "node port taken": both("install/admission", [on_node_port("s"), on_node_port("t")]),
    "node port of a renamed service": both("upgrade/admission", [on_node_port("t")], [on_node_port("s")]),
    "node port kept": both("", [on_node_port("s"), OTHER], [on_node_port("s")]),
    # Patch and apply
    "exported uid": only4("install/field-conflict", [make("ConfigMap", "a", meta="uid: 7df8dbac")]),
    "exported version": both("upgrade/field-conflict", [EXPORTED], [EXPORTED]),
    "pull secret with a null name is added": both(
        "", [web("imagePullSecrets: [{name: null}]")], [web("imagePullSecrets: [{name: a}]")]
    ),
    "empty pull secret": both("", [web("imagePullSecrets: [{}]")]),
    "null pull secret": only4("install/list-key", [web("imagePullSecrets: [null]")]),
    "empty secret of an account": only4("install/list-key", [make("ServiceAccount", "a", "secrets: [{}]")]),
    "repeated variable": only4("install/list-key", [env("A1", "A2")]),
    "repeated finalizer": only4(
        "install/list-key", [make("ConfigMap", "a", meta="finalizers: [a.io/b, a.io/b]")]
    ),
    "one port for two protocols": both("", [service(TCP, UDP)]),
    "second protocol added": only3("upgrade/merge-loss?", [service(TCP, UDP)], [service(TCP)]),
    "first protocol removed": only3("upgrade/merge-invalid", [service(UDP)], [service(TCP, UDP)]),
    "port added beside two protocols": both(
        "", [service(TCP, UDP, "{name: b, port: 80}")], [service(TCP, UDP)]
    ),
    "protocols apart are changed": only3(
        "upgrade/list-key",
        [service(*(each.replace("}", ", targetPort: 1}") for each in (TCP, "{name: b, port: 80}", UDP)))],
        [service(TCP, "{name: b, port: 80}", UDP)],
    ),
    "pull secret without a name": only3(
        "upgrade/list-key", [web("imagePullSecrets: [{name: ''}]")], [web("imagePullSecrets: [{name: ''}]")]
    ),
    "strategy leaves its default": only4(
        "upgrade/merge-invalid", [web(fields="strategy: {type: Recreate}")], [web()]
    ),
    "strategy with a null": only4(
        "upgrade/merge-invalid", [web(fields="strategy: {type: Recreate, rollingUpdate: null}")], [web()]
    ),
    "strategy that was written out": both(
        "",
        [web(fields="strategy: {type: Recreate}")],
        [web(fields="strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}")],
    ),
    "strategy that was half written out": both(
        "",
        [web(fields="strategy: {type: Recreate}")],
        [web(fields="strategy: {rollingUpdate: {maxSurge: 1}}")],
    ),
    "stateful set leaves rolling updates": both(
        "upgrade/merge-invalid",
        [web(fields="updateStrategy: {type: OnDelete}", kind="StatefulSet")],
        [web(kind="StatefulSet")],
    ),
    "volume gets a source": only4(
        "upgrade/merge-invalid", [CONFIG, web(VOLUME)], [CONFIG, web("volumes: [{name: v}]")]
    ),
    "service stops being a node port": both("", [service()], [service(spec="type: NodePort")]),
    "aggregated rules": only4(
        "upgrade/field-conflict",
        [PART, aggregated("mine", "rules: []")],
        [PART, aggregated("mine", "rules: []")],
    ),
    "aggregated rules as null": only4(
        "upgrade/field-conflict",
        [PART, aggregated("mine", "rules: null")],
        [PART, aggregated("mine", "rules: null")],
    ),
    "aggregated rules left out": both("", [PART, aggregated("mine")], [PART, aggregated("mine")]),
    "nothing to aggregate": both("", [aggregated("mine", "rules: []")], [aggregated("mine", "rules: []")]),
}
