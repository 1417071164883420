"""Generates small charts, and pairs of versions, that try what Helm does between rendering and the server.

A chart is a few objects with fixed names, so that they refer to each other. Each object has options; an
option's first value is the ordinary one. A second version changes options, or adds or drops an object.
"""

import json
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from harness.model import Json

Options = dict[str, list[Any]]
Version = dict[str, Json]
"""The chosen options of each object, by its kind."""

_UNUSUAL = 0.14
_RANDOM, _CHART_VERSION = "{{ randAlpha 8 | lower }}", "{{ .Chart.Version }}"
_CONFIG, _SECRET = {"name": "cfg"}, {"name": "sec"}
_EVENTS = ("pre-install", "post-install", "pre-upgrade", "post-upgrade", "test")

_LIFECYCLE: Options = {
    "hook": [None, *_EVENTS, "pre-install,pre-upgrade", "post-install,post-upgrade"],
    "weight": [None, "-5", "5", "0", "1.5"],
    "policy": [None, "hook-succeeded", "hook-failed", "before-hook-creation,hook-succeeded"],
    "keep": [None, None, "keep"],
    "when": [None, None, None, ".Release.IsInstall", ".Release.IsUpgrade"],
    "suffix": ["", "", "", "-{{ .Release.Revision }}"],
    "copies": [1, 1, 1, 1, 2],
    "subchart": [False, True],
}
_PORT, _VARIABLE = {"containerPort": 80}, {"name": "A", "value": "a"}
_POD: Options = {
    "image": ["app:1", "app:2"],
    "label": ["a", "b", _CHART_VERSION, _RANDOM],
    "account": [None, "acct", "acct"],
    "priority": [None, "high"],
    "runtime": [None, "sandbox"],
    "namespace": [None, "extra"],
    "hostNetwork": [None, True],
    "memory": [None, "32Mi", "1Gi"],
    "ports": [None, [_PORT], [_PORT, _PORT], [_PORT, {**_PORT, "protocol": "UDP"}]],
    "env": [
        None,
        [_VARIABLE],
        [_VARIABLE, _VARIABLE],
        *([{"name": "A", "valueFrom": {"secretKeyRef": {**_SECRET, "key": key}}}] for key in "ab"),
        [{"name": "A", "valueFrom": {"configMapKeyRef": {**_CONFIG, "key": "b", "optional": True}}}],
    ],
    "volume": [
        None,
        {},
        {"emptyDir": {}},
        {"configMap": _CONFIG},
        {"secret": {"secretName": "sec", "items": [{"key": "a", "path": "a"}]}},
        {"persistentVolumeClaim": {"claimName": "claim"}},
    ],
}
# What an object needs is mostly added to its chart. It is known by a word in the object's options.
_NEEDS = {
    "acct": "ServiceAccount",
    "high": "PriorityClass",
    "sandbox": "RuntimeClass",
    "extra": "Namespace",
    "cfg": "ConfigMap",
    "sec": "Secret",
    "claim": "PersistentVolumeClaim",
    "widget": "CustomResourceDefinition",
}


class Kind(NamedTuple):
    api_version: str
    name: str
    options: Options
    fields: Callable[[Json], Json]
    """Builds the object's own fields from its chosen options."""


def _pod_spec(chosen: Json, restart: str) -> Json:
    has_volume = chosen["volume"] is not None
    container = {
        "name": "main",
        "image": chosen["image"],
        "env": chosen["env"],
        "ports": chosen["ports"],
        "resources": chosen["memory"] and {"limits": {"memory": chosen["memory"]}},
        "volumeMounts": [{"name": "v", "mountPath": "/v"}] if has_volume else None,
    }
    return {
        "restartPolicy": restart,
        "serviceAccountName": chosen["account"],
        "priorityClassName": chosen["priority"],
        "runtimeClassName": chosen["runtime"],
        "hostNetwork": chosen["hostNetwork"],
        "containers": [container],
        "volumes": [{"name": "v", **chosen["volume"]}] if has_volume else None,
    }


def _template(chosen: Json, restart: str = "Always") -> Json:
    return {"metadata": {"labels": {"app": chosen["label"]}}, "spec": _pod_spec(chosen, restart)}


def _controller(chosen: Json, **fields: Any) -> Json:
    label = chosen["label"].replace(_RANDOM, "r")  # Two calls would give a selector that matches nothing.
    template = _template({**chosen, "label": label})
    return {"spec": {"selector": {"matchLabels": {"app": label}}, "template": template, **fields}}


def _claim(chosen: Json) -> Json:
    return {"accessModes": [chosen["mode"]], "resources": {"requests": {"storage": "1Gi"}}}


def _crd(chosen: Json) -> Json:
    spec = {"type": "object", "properties": {field: {"type": "string"} for field in chosen["fields"]}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    versions = [
        {"name": name, "served": True, "storage": name == chosen["versions"][-1], "schema": schema}
        for name in chosen["versions"]
    ]
    names = {"kind": "Widget", "plural": "widgets"}
    return {"spec": {"group": "GROUP", "scope": "Namespaced", "names": names, "versions": versions}}


_DATA: Options = {
    "data": [{"a": "1"}, {"a": "2"}, {"a": "1", "b": "1"}, {"a": _RANDOM}, {"a": _CHART_VERSION}],
    "immutable": [None, True],
}
_MODES: Options = {"mode": ["ReadWriteOnce", "ReadWriteMany"]}
_ROLLING = {"type": "RollingUpdate"}
_TCP = {"name": "a", "port": 53}
_KINDS = {
    "Pod": Kind("v1", "pod", _POD, lambda c: {"spec": _pod_spec(c, "Never")}),
    "Job": Kind("batch/v1", "job", _POD, lambda c: {"spec": {"template": _template(c, "Never")}}),
    "Deployment": Kind(
        "apps/v1",
        "web",
        {**_POD, "strategy": [None, {"type": "Recreate"}, _ROLLING, {"rollingUpdate": {"maxSurge": 1}}]},
        lambda c: _controller(c, strategy=c["strategy"]),
    ),
    "StatefulSet": Kind(
        "apps/v1",
        "db",
        {**_POD, **_MODES, "order": [None, "OrderedReady", "Parallel"]},
        lambda c: _controller(
            c,
            serviceName="web",
            podManagementPolicy=c["order"],
            volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": _claim(c)}],
        ),
    ),
    "Service": Kind(
        "v1",
        "web",
        {
            "form": [{}, {"type": "NodePort"}, {"clusterIP": "None"}, {"clusterIP": ""}],
            "ports": [[_TCP], [_TCP, {"name": "b", "port": 53, "protocol": "UDP"}], [{**_TCP, "port": 54}]],
        },
        lambda c: {"spec": {**c["form"], "ports": c["ports"]}},
    ),
    "ConfigMap": Kind("v1", "cfg", _DATA, lambda c: {"data": c["data"], "immutable": c["immutable"]}),
    "Secret": Kind("v1", "sec", _DATA, lambda c: {"stringData": c["data"], "immutable": c["immutable"]}),
    "ServiceAccount": Kind("v1", "acct", {"name": ["acct", "acct", "default"]}, lambda c: {}),
    "PersistentVolumeClaim": Kind("v1", "claim", _MODES, lambda c: {"spec": _claim(c)}),
    "PriorityClass": Kind("scheduling.k8s.io/v1", "high", {"value": [1, 2]}, lambda c: {"value": c["value"]}),
    "RuntimeClass": Kind("node.k8s.io/v1", "sandbox", {"by": ["a", "b"]}, lambda c: {"handler": c["by"]}),
    "Namespace": Kind(
        "v1",
        "extra",
        {"labels": [None, {"pod-security.kubernetes.io/enforce": "baseline"}], "hook": [None, "pre-install"]},
        lambda c: {},
    ),
    "LimitRange": Kind(
        "v1",
        "limits",
        {"max": ["64Mi", "2Gi"]},
        lambda c: {"spec": {"limits": [{"type": "Container", "max": {"memory": c["max"]}}]}},
    ),
    "ClusterRole": Kind(
        "rbac.authorization.k8s.io/v1",
        "role",
        {"name": ["role", "view"], "rules": [None, []], "selects": [None, "view"]},
        lambda c: {
            "rules": c["rules"],
            "aggregationRule": c["selects"]
            and {
                "clusterRoleSelectors": [
                    {"matchLabels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}
                ]
            },
        },
    ),
    "CustomResourceDefinition": Kind(
        "apiextensions.k8s.io/v1",
        "widgets.GROUP",
        {
            "folder": ["crds", "templates", "templates"],
            "versions": [["v1"], ["v1", "v2"], ["v2"]],
            "fields": [["size"], ["size", "colour"]],
        },
        _crd,
    ),
    "Widget": Kind(
        "GROUP/v1",
        "widget",
        {"name": ["widget"], "apiVersion": ["GROUP/v1", "GROUP/v2"], "field": ["size", "colour"]},
        lambda c: {"spec": {c["field"]: "a"}},
    ),
}
_MOSTLY_HOOKS = ("Pod", "Job")
_DRAWN_KINDS = [*_KINDS, *_MOSTLY_HOOKS * 3, "Deployment", "Widget"]


class Generated(NamedTuple):
    name: str
    old: dict[str, str]
    """The files of the version to install."""
    new: dict[str, str]
    is_pair: bool
    """If not, `new` is the same chart with its version raised."""


def generate(seed: int, number: int) -> Generated:
    """Return a chart, or a pair of versions, which depends on nothing but the two numbers."""
    random, name = Random(f"{seed}/{number}"), f"chart-{seed}-{number}"
    old: Version = {}
    for kind in random.choices(_DRAWN_KINDS, k=random.randint(1, 3)):
        old[kind] = _draw(kind, random)
    _add_needed(old, random)
    is_pair = random.random() < 0.6
    new = _changed(old, random) if is_pair else old
    return Generated(name, _files(name, old, "1.0.0"), _files(name, new, "1.0.1"), is_pair)


def _options(kind: str) -> Options:
    return _LIFECYCLE | _KINDS[kind].options


def _draw(kind: str, random: Random) -> Json:
    chosen = {
        option: random.choice(values) if random.random() < _UNUSUAL else values[0]
        for option, values in _options(kind).items()
    }
    if random.random() < (0.6 if kind in _MOSTLY_HOOKS else 0.1):
        chosen |= {option: random.choice(_options(kind)[option]) for option in ("hook", "weight", "policy")}
    if kind in _MOSTLY_HOOKS:
        option = random.choice(["account", "env", "volume"])
        chosen[option] = random.choice(_POD[option])
    return chosen


def _add_needed(version: Version, random: Random) -> None:
    for user in list(version.values()):
        for word, kind in _NEEDS.items():
            if kind not in version and f'"{word}"' in json.dumps(user) and random.random() < 0.93:
                version[kind] = _draw(kind, random)
                if user["hook"] in _options(kind)["hook"] and random.random() < 0.6:
                    version[kind] |= {"hook": user["hook"], "weight": random.choice(_LIFECYCLE["weight"])}


def _changed(old: Version, random: Random) -> Version:
    new = {kind: dict(chosen) for kind, chosen in old.items()}
    for _ in range(random.randint(1, 3)):
        kind, action = random.choice(list(new)), random.random()
        if action < 0.1 and len(new) > 1:
            del new[kind]
        elif action < 0.2:
            kind = random.choice(_DRAWN_KINDS)
            new[kind] = _draw(kind, random)
        else:
            option = random.choice(list(_LIFECYCLE if action < 0.45 else _KINDS[kind].options))
            values = _options(kind)[option]
            new[kind][option] = random.choice(
                [each for each in values if each != new[kind][option]] or values
            )
    _add_needed(new, random)
    return new


def _files(name: str, version: Version, number: str) -> dict[str, str]:
    files = {"Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: {number}\n"}
    for kind, chosen in version.items():
        folder = chosen.get("folder", "templates")
        if folder == "crds":
            chosen = chosen | {
                option: values[0] for option, values in _LIFECYCLE.items() if option != "subchart"
            }
        # Each chart has an API group of its own, since charts of one repository share their CRDs' schemas.
        text = json.dumps(_without_nulls(_object(kind, chosen)), indent=1).replace(
            "GROUP", f"{name}.example.com"
        )
        text = "\n---\n".join([text] * chosen["copies"])
        if chosen["when"]:
            text = f"{{{{ if {chosen['when']} }}}}\n{text}\n{{{{ end }}}}"
        if chosen["subchart"]:
            files["charts/sub/Chart.yaml"] = "apiVersion: v2\nname: sub\nversion: 1.0.0\n"
            folder = f"charts/sub/{folder}"
        files[f"{folder}/{kind.lower()}.yaml"] = text + "\n"
    return files


def _object(kind: str, chosen: Json) -> Json:
    annotations = {
        "helm.sh/hook": chosen["hook"],
        "helm.sh/hook-weight": chosen["hook"] and chosen["weight"],
        "helm.sh/hook-delete-policy": chosen["hook"] and chosen["policy"],
        "helm.sh/resource-policy": chosen["keep"],
    }
    suffix = "" if kind == "CustomResourceDefinition" else chosen["suffix"]
    metadata = {
        "name": chosen.get("name", _KINDS[kind].name) + suffix,
        "namespace": chosen.get("namespace"),
        "labels": chosen.get("labels"),
        "annotations": _without_nulls(annotations) or None,
    }
    api_version = chosen.get("apiVersion", _KINDS[kind].api_version)
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **_KINDS[kind].fields(chosen)}


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
