"""Finds the Services that a container is told to call."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.kube.flags import command_line, environment
from harness.kube.pods import Container, Pod
from harness.model import FieldPath, Manifest, Release
from harness.model.paths import dig_map, dig_text, select
from harness.rules.index.inventory import Inventory

_HOST = re.compile(r"(?<![\w.$-])([a-z][a-z0-9.-]{0,252}+)(?::(\d{1,5}+))?(?![\w=])", re.ASCII)
_NAMES_A_HOST = re.compile(r"(?:host(?:name)?|addr(?:ess)?|server|endpoint|url|uri)(?:e?s)?$", re.IGNORECASE)
_NAMES_ITSELF = re.compile(r"advertis|announce|external|public|listen|bind|proxy$", re.IGNORECASE)
_CLIENT = re.compile(
    r"nc|ncat|netcat|nslookup|dig|getent|ping|curl|wget|telnet|psql|pg_isready|mysql(?:admin)?|mariadb"
    r"|(?:redis|valkey)-cli|mongo(?:sh)?|wait-for(?:-it|-port)?(?:\.sh)?"
)
_CLUSTER_SUFFIX = re.compile(r"\.svc(?:\.cluster\.local)?\.?$")


class Call(NamedTuple):
    container: Container
    path: FieldPath
    host: str
    port: int | None
    service: Manifest | None
    """This is None for a name in the cluster's domain that is no Service of the release."""


class _Text(NamedTuple):
    path: FieldPath
    text: str
    holds_host: bool
    """The text's place, such as a variable `DB_HOST`, shows that a bare name in it is a host."""


def calls_of(release: Release, pod: Pod) -> list[Call]:
    """Return the cluster's host names in a pod's commands and variables, those from ConfigMaps included."""
    namespace = release.namespace_of(pod.owner)
    calls = []
    for container in pod.containers:
        for path, text, holds_host in (*_arguments(container), *_variables(release, namespace, container)):
            for match in _HOST.finditer(text):
                host, port = match[1], int(match[2]) if match[2] else None
                before = text[max(match.start() - 2, 0) : match.start()]
                in_url = before == "//" or before.endswith("@")
                qualified = bool(_CLUSTER_SUFFIX.search(host))
                in_path = before.endswith("/") and not in_url
                if (holds_host or in_url or port or qualified) and not in_path:
                    service = _service(release, namespace, host)
                    if service or qualified:
                        calls.append(Call(container, path, host, port, service))
    return calls


def _arguments(container: Container) -> Iterator[_Text]:
    line = command_line(container)
    for words in line.commands:
        is_client = False
        for word in words:
            if not _NAMES_ITSELF.search(word.text.partition("=")[0]):
                yield _Text(word.path, word.text, is_client)
            is_client = is_client or bool(_CLIENT.fullmatch(word.text.rpartition("/")[2]))
    for flag in line.flags:
        if flag.value and _NAMES_A_HOST.search(flag.name) and not _NAMES_ITSELF.search(flag.name):
            yield _Text(flag.path, flag.value, True)


def _variables(release: Release, namespace: str, container: Container) -> Iterator[_Text]:
    def data_of(name: str) -> dict[str, object]:
        config = release.derived(Inventory).find("ConfigMap", namespace, name)
        return dig_map(config and config.body, "data")

    variables: dict[str, tuple[FieldPath, object]] = {}
    for path, name in select(container.body, "envFrom", "*", "configMapRef", "name", at=container.path):
        variables |= {key: (path, value) for key, value in data_of(str(name)).items()}
    expanded = environment(container)
    for path, entry in select(container.body, "env", "*", at=container.path):
        name, source = dig_text(entry, "name"), dig_map(entry, "valueFrom", "configMapKeyRef")
        stored = data_of(dig_text(source, "name")).get(dig_text(source, "key"))
        variables[name] = path, stored or expanded.get(name) or dig_text(entry, "value")
    for name, (path, value) in variables.items():
        if isinstance(value, str) and not _NAMES_ITSELF.search(name):
            yield _Text(path, value, bool(_NAMES_A_HOST.search(name)))


def _service(release: Release, namespace: str, host: str) -> Manifest | None:
    """Return the Service of `name`, `name.namespace`, `pod.name` or `pod.name.namespace`."""
    find = release.derived(Inventory).find
    match _CLUSTER_SUFFIX.sub("", host).split("."):
        case [name]:
            return find("Service", namespace, name)
        case [first, second]:
            of_pod = first.rpartition("-")[2].isdigit()
            return find("Service", second, first) or (find("Service", namespace, second) if of_pod else None)
        case [_, name, place]:
            return find("Service", place, name)
    return None
