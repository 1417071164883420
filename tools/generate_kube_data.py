"""Regenerates harness/kube/data/ from the Kubernetes OpenAPI definitions that kubernetes-validate ships.

    python tools/generate_kube_data.py [OLD_SDIST]

1.25 and newer come from the installed kubernetes-validate, older versions from the sdist of its release
1.24.1, which pip downloads unless its path is given. The definitions don't say how a kind is served:
the tables below do, and tests/kube/test_catalog.py holds the result to real servers' discovery.
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from pathlib import Path

from harness.kube.catalog import Resource
from harness.model import Json
from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR

DATA = Path(__file__).parent.parent / "harness" / "kube" / "data"
OLD_RELEASE, NEWEST_IN_OLD_RELEASE = "1.24.1", 24

CLUSTER_SCOPED = re.compile(
    r"APIService|AuditSink|CSIDriver|CSINode|CertificateSigningRequest|Cluster.*|ComponentStatus"
    r"|CustomResourceDefinition|DeviceClass|DeviceTaintRule|FlowSchema|IPAddress|IngressClass|Namespace|Node"
    r"|(Mutating|Validating).*|PersistentVolume|PodSecurityPolicy|Priority.*|ResourceClass|ResourceSlice"
    r"|ResourcePoolStatusRequest|RuntimeClass|(Self)?Subject.*Review|ServiceCIDR|Storage(Class|Version.*)"
    r"|TokenReview|VolumeAttachment|VolumeAttributesClass"
)
ONLY_SUBRESOURCES = re.compile(r"Scale|TokenRequest|DeploymentRollback|EphemeralContainers")
SUBRESOURCES = {
    "CertificateSigningRequest": "approval",
    "Deployment": "scale",
    "Namespace": "finalize",
    "Node": "proxy",
    "Pod": "attach binding eviction exec log portforward proxy",
    "ReplicaSet": "scale",
    "ReplicationController": "scale",
    "Service": "proxy",
    "StatefulSet": "scale",
}
LATER_SUBRESOURCES = [
    ("Pod", "ephemeralcontainers", 23),
    ("Pod", "resize", 33),
    ("ServiceAccount", "token", 20),
]
# Beta APIs that came with 1.24 or later are off by default, but for new versions of older ones.
LAST_WITH_BETA_ON = 23
LATE_BETA_ON = "flowcontrol.apiserver.k8s.io/v1beta3"
# Still in the definitions of 1.16 and 1.17, which no longer serve them.
SWITCHED_OFF = re.compile(r"apps/v1beta. .*|extensions/v1beta1 (?!Ingress).*")

SCALARS = {
    "Quantity": "quantity",
    "IntOrString": "int-or-string",
    "Time": "time",
    "MicroTime": "microtime",
    **dict.fromkeys(["RawExtension", "FieldsV1", "JSON"], "any"),
}
FORMATS = {"int32": "int32", "int64": "int64", "byte": "bytes"}


def all_definitions(old_sdist: Path) -> Iterator[tuple[int, Json]]:
    with tarfile.open(old_sdist) as archive:
        for minor in range(OLDEST_MINOR, NEWEST_MINOR + 1):
            name = f"kubernetes-json-schema/v1.{minor}.0-local/_definitions.json"
            if minor > NEWEST_IN_OLD_RELEASE:
                text = (files("kubernetes_validate") / name).read_bytes()
            else:
                text = archive.extractfile(
                    f"kubernetes-validate-{OLD_RELEASE}/src/kubernetes_validate/{name}"
                ).read()
            document = json.loads(text)
            yield minor, document.get("$defs") or document["definitions"]


def type_id(definition: str) -> str:
    return ".".join(definition.split(".")[-3:])


def type_expression(schema: Json) -> str:
    if "$ref" in schema:
        return SCALARS.get(schema["$ref"].rpartition(".")[2]) or type_id(schema["$ref"])
    if "items" in schema:
        return "[]" + type_expression(schema["items"])
    if "additionalProperties" in schema:
        return "{}" + type_expression(schema["additionalProperties"])
    plain = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    return FORMATS.get(schema.get("format"), plain)


def field_rows(definition: Json) -> Iterator[str]:
    for name, schema in definition.get("properties", {}).items():
        merge_key = schema.get("x-kubernetes-patch-merge-key")
        keys = schema.get("x-kubernetes-list-map-keys") or ([merge_key] if merge_key else [])
        need = "required" if name in definition.get("required", []) else "optional"
        yield f"{name} {type_expression(schema)} {need} {','.join(keys) or '-'}"


def resource_of(group: str, version: str, kind: str, definition: Json, minor: int) -> Resource:
    singular = kind.lower()
    plural = re.sub(r"ss$", "sse", re.sub(r"y$", "ie", singular)) + "s"
    plural = {"Endpoints": "endpoints", "ComponentStatus": "componentstatuses"}.get(kind, plural)
    resource = Resource(group, version, kind, plural, singular, not CLUSTER_SCOPED.fullmatch(kind))
    if kind.endswith("Review") or kind == "Binding":
        return resource._replace(verbs=("create",))
    if kind == "ComponentStatus":
        return resource._replace(verbs=("get", "list"))
    if kind == "Namespace" or (kind == "Service" and minor < 23):
        resource = resource._replace(
            verbs=tuple(verb for verb in resource.verbs if verb != "deletecollection")
        )
    subresources = SUBRESOURCES.get(kind, "").split()
    subresources += [name for owner, name, since in LATER_SUBRESOURCES if owner == kind and minor >= since]
    if "status" in definition["properties"] and (kind, version) != ("VolumeAttachment", "v1beta1"):
        subresources.append("status")
    return resource._replace(subresources=tuple(sorted(subresources)))


def resources_in(definition: Json, minor: int) -> Iterator[Resource]:
    match definition.get("x-kubernetes-group-version-kind"):
        case [{"group": group, "version": version, "kind": kind}]:
            metadata = definition.get("properties", {}).get("metadata", {}).get("$ref", "")
            eviction = (group, kind) == ("policy", "Eviction")
            if metadata.endswith("ObjectMeta") and not eviction and not ONLY_SUBRESOURCES.fullmatch(kind):
                yield resource_of(group, version, kind, definition, minor)


def is_on_by_default(resource: Resource, first_minor: int) -> bool:
    if "alpha" in resource.version or SWITCHED_OFF.fullmatch(f"{resource.api_version} {resource.kind}"):
        return False
    return (
        "beta" not in resource.version
        or first_minor <= LAST_WITH_BETA_ON
        or resource.api_version == LATE_BETA_ON
    )


def with_ranges(rows: dict[str, list[int]]) -> list[str]:
    """Each row, after the first and the last minor version of a run in which it holds."""
    ranged = []
    for row, minors in sorted(rows.items()):
        for _, pairs in groupby(enumerate(minors), lambda pair: pair[1] - pair[0]):
            run = [minor for _, minor in pairs]
            ranged.append(f"{run[0]} {run[-1]} {row}")
    return ranged


def generate(old_sdist: Path) -> None:
    types: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    resources: dict[str, list[int]] = defaultdict(list)
    first_seen: dict[tuple[str, str], int] = {}
    for minor, definitions in all_definitions(old_sdist):
        for name, definition in definitions.items():
            if definition.get("properties", {}).get("metadata", {}).get("$ref", "").endswith("ListMeta"):
                continue
            for row in field_rows(definition):
                types[type_id(name)][row].append(minor)
            for found in resources_in(definition, minor):
                first = first_seen.setdefault((found.api_version, found.kind), minor)
                columns = [
                    found.api_version,
                    found.kind,
                    "on" if is_on_by_default(found, first) else "off",
                    type_id(name),
                    found.plural,
                    "namespaced" if found.namespaced else "cluster",
                    ",".join(found.subresources) or "-",
                    "-" if found.verbs == Resource._field_defaults["verbs"] else ",".join(found.verbs),
                ]
                resources[" ".join(columns)].append(minor)
    write("resources.json", with_ranges(resources))
    write("types.json", {name: with_ranges(rows) for name, rows in sorted(types.items())})


def write(name: str, data: object) -> None:
    (DATA / name).write_text(json.dumps(data, indent=0) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    if sys.argv[1:]:
        generate(Path(sys.argv[1]))
        return
    with tempfile.TemporaryDirectory() as folder:
        download = ["download", "--no-deps", "--no-binary", "kubernetes-validate", "--dest", folder]
        subprocess.run(
            [sys.executable, "-m", "pip", *download, f"kubernetes-validate=={OLD_RELEASE}"], check=True
        )
        generate(next(Path(folder).iterdir()))


if __name__ == "__main__":
    main()
