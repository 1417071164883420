"""Finds the Services that a container is told to call."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.kube.embedded import EmbeddedFile, files_of
from harness.kube.flags import command_line, environment
from harness.kube.pods import Container, Pod
from harness.model import FieldPath, Manifest, Release
from harness.model.paths import dig, dig_text, select
from harness.rules.index.inventory import Inventory
from harness.rules.index.references import resolved

_HOST = re.compile(r"(?<![\w.$-])([a-z][a-z0-9.-]{0,252}+)(?::(\d{1,5}+))?(?![\w=])", re.ASCII)
_NAMES_A_HOST = re.compile(r"(?:host(?:name)?|addr(?:ess)?|server|endpoint|url|uri)(?:e?s)?$", re.IGNORECASE)
_NAMES_ITSELF = re.compile(r"advertis|announce|external|public|listen|bind|proxy$", re.IGNORECASE)
_CLIENT = re.compile(
    r"nc|ncat|netcat|nslookup|dig|getent|ping|curl|wget|telnet|psql|pg_isready|mysql(?:admin)?|mariadb"
    r"|(?:redis|valkey)-cli|mongo(?:sh)?|wait-for(?:-it|-port)?(?:\.sh)?"
)
_SOURCES = {"ConfigMap": "configMap", "Secret": "secret"}
_CLUSTER_SUFFIX = re.compile(r"\.svc(?:\.cluster\.local)?\.?$")


class ServiceCall(NamedTuple):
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
    secret: bool = False


def calls_of(release: Release, pod: Pod, *, in_files: bool = False) -> list[ServiceCall]:
    """Return the cluster's host names in a pod's commands and variables and, if asked, its mounted files."""
    namespace = release.namespace_of(pod.owner)
    calls = []
    for container in pod.containers:
        texts = [*_arguments(container), *_variables(release, namespace, container)]
        texts += _files(release, pod, container) if in_files else ()
        for text in texts:
            for host, port in _hosts(text):
                service = _service(release, namespace, host)
                if service or (_CLUSTER_SUFFIX.search(host) and not text.secret):
                    calls.append(ServiceCall(container, text.path, host, port, service))
    return calls


def _hosts(text: _Text) -> Iterator[tuple[str, int | None]]:
    """Yield each name that is written as an address, with its port."""
    for match in _HOST.finditer(text.text):
        before = text.text[max(match.start() - 2, 0) : match.start()]
        in_url = before == "//" or before.endswith("@")
        is_address = text.holds_host or match[2] or _CLUSTER_SUFFIX.search(match[1])
        if in_url or (is_address and not before.endswith("/")):
            yield match[1], int(match[2]) if match[2] else None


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
    def entries(kind: str, source: object) -> list[EmbeddedFile]:
        holder = release.derived(Inventory).find(kind, namespace, dig_text(source, "name"))
        return files_of(holder) if holder else []

    variables: dict[str, tuple[FieldPath, str, bool]] = {}
    for path, source in select(container.body, "envFrom", "*", at=container.path):
        for kind, field in _SOURCES.items():
            files = entries(kind, dig(source, f"{field}Ref"))
            variables |= {file.key: (path, file.text, file.secret) for file in files}
    expanded = environment(container)
    for path, entry in select(container.body, "env", "*", at=container.path):
        name = dig_text(entry, "name")
        variables[name] = path, expanded.get(name) or dig_text(entry, "value"), False
        for kind, field in _SOURCES.items():
            source = dig(entry, "valueFrom", f"{field}KeyRef")
            for file in entries(kind, source):
                if file.key == dig(source, "key"):
                    variables[name] = path, file.text, file.secret
    for name, (path, value, secret) in variables.items():
        if not _NAMES_ITSELF.search(name):
            yield _Text(path, value, bool(_NAMES_A_HOST.search(name)), secret)


def _files(release: Release, pod: Pod, container: Container) -> Iterator[_Text]:
    """Yield the lines of the files that the container mounts, less comments."""
    mounted = [name for _, name in select(container.body, "volumeMounts", "*", "name")]
    for reference, holder in release.derived(resolved):
        if reference.source is not pod.owner or "volumes" not in reference.path:
            continue
        volume = reference.path[: reference.path.index("volumes") + 2]
        for file in files_of(holder) if dig(pod.owner.body, *volume, "name") in mounted else ():
            for line in file.text.splitlines():
                setting = "".join(line.replace("=", " ").split()[:1]).strip("\"':")
                if not setting.startswith(("#", "//", ";")) and not _NAMES_ITSELF.search(setting):
                    yield _Text(reference.path, line, bool(_NAMES_A_HOST.search(setting)), file.secret)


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
