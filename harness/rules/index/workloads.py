"""Indexes the pods of a release by their labels, and reads their containers' ports and arguments."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from harness.kube.pods import Container, Pod, custom_pod_of, pod_of
from harness.kube.selectors import LabelIndex, Selector, map_selector
from harness.model import FieldPath, Json, Manifest, Release
from harness.model.paths import dig, dig_list, dig_text, select
from harness.rules.index.inventory import Inventory
from harness.rules.index.known import CONTROLLER_LABELS
from harness.rules.names import MAX_CANDIDATES, listing, words_in

HANDLERS = (
    ("livenessProbe",),
    ("readinessProbe",),
    ("startupProbe",),
    ("lifecycle", "postStart"),
    ("lifecycle", "preStop"),
)
"""These fields of a container hold an action: a command, or a request to a port."""
NAMESPACE_LABEL = "(namespace)"
"""An index holds the namespace as this label, so that one look-up covers labels and namespace."""


def within(selector: Selector, namespace: str) -> Selector:
    return Selector((*selector.requirements, *map_selector({NAMESPACE_LABEL: namespace}).requirements))


def without_controller_labels(selector: Selector) -> Selector:
    return Selector(tuple(item for item in selector.requirements if item.key not in CONTROLLER_LABELS))


def is_long_running(pod: Pod) -> bool:
    return pod.owner.kind not in ("Job", "CronJob") and not pod.owner.hooks


def runs_on_install(pod: Pod) -> bool:
    return not pod.owner.hooks or any(event.endswith("-install") for event in pod.owner.hooks)


def containers_of(manifest: Manifest) -> list[Container]:
    return [container for pod in _pods((manifest,)) for container in pod.containers]


def container_texts(container: Container) -> Iterator[tuple[FieldPath, str]]:
    """Yield the container's command, arguments and plain environment values, each with its path."""
    for pattern in (("command", "*"), ("args", "*"), ("env", "*", "value")):
        for path, value in select(container.body, *pattern, at=container.path):
            if isinstance(value, str | int):
                yield path, str(value)


def command_lines(container: Container) -> Iterator[Container]:
    """Yield all that has a `command` in a container: itself, and the `exec` of its probes and hooks."""
    yield container
    for handler in HANDLERS:
        for path, action in select(container.body, *handler, "exec", at=container.path):
            if isinstance(action, dict):
                yield Container(path, action)


def declared_ports(pod: Pod) -> list[Json]:
    ports = (port for container in pod.containers for port in dig_list(container.body, "ports"))
    return [port for port in ports if isinstance(port, dict)]


def has_port(pod: Pod, wanted: Any, protocol: str | None = None) -> bool:
    """Tell whether a container of the pod declares the port with that name or number."""
    field = "name" if isinstance(wanted, str) else "containerPort"
    return any(
        port.get(field) == wanted and protocol in (None, port.get("protocol") or "TCP")
        for port in declared_ports(pod)
    )


def is_headless(service: Manifest) -> bool:
    return bool(dig(service.body, "spec", "clusterIP") == "None")


def target_of(service_port: Any) -> Any:
    """Return the name or number of the container port that a Service's port leads to."""
    return dig(service_port, "targetPort") or dig(service_port, "port")


def port_listing(pods: Iterable[Pod]) -> str:
    ports = (port for pod in pods for port in declared_ports(pod))
    return listing(dict.fromkeys(describe_port(port, "containerPort") for port in ports))


def describe_port(port: Any, number_field: str) -> str:
    protocol = dig_text(port, "protocol")
    number = str(dig(port, number_field)) + ("" if protocol in ("", "TCP") else f"/{protocol}")
    return f"{name} ({number})" if (name := dig_text(port, "name")) else number


def account_of(pod: Pod) -> str:
    return dig_text(pod.spec, "serviceAccountName") or dig_text(pod.spec, "serviceAccount") or "default"


class Workloads:
    def __init__(self, release: Release) -> None:
        self._release = release
        self.pods = _pods(release.manifests)
        self.by_owner = {pod.owner: pod for pod in self.pods}
        self.index = LabelIndex(
            ({**pod.labels, NAMESPACE_LABEL: release.namespace_of(pod.owner)}, pod)
            for pod in (*self.pods, *_pods(release.cluster.objects))
        )

    def selected(self, selector: Selector, namespace: str) -> list[Pod]:
        return self.index.matching(within(without_controller_labels(selector), namespace))

    def behind(self, service: Manifest) -> list[Pod]:
        """Return the pods that a Service sends traffic to."""
        selector = without_controller_labels(map_selector(dig(service.body, "spec", "selector")))
        if not selector.requirements or dig(service.body, "spec", "type") == "ExternalName":
            return []
        return self.selected(selector, self._release.namespace_of(service))

    @cached_property
    def services(self) -> dict[Manifest, list[Manifest]]:
        """Return the Services in front of each workload."""
        found: dict[Manifest, list[Manifest]] = {}
        for service in self._release.derived(Inventory).rendered("Service"):
            for pod in self.behind(service)[:MAX_CANDIDATES]:
                found.setdefault(pod.owner, []).append(service)
        return found

    @cached_property
    def long_running(self) -> list[Pod]:
        return [pod for pod in self.pods if is_long_running(pod)]

    @cached_property
    def namespaces(self) -> frozenset[str]:
        return frozenset(self._release.namespace_of(pod.owner) for pod in self.long_running)

    @cached_property
    def words(self) -> frozenset[str]:
        """Return the words in the containers' commands, arguments and environment."""
        containers = (container for pod in self.pods for container in pod.containers)
        texts = (text for container in containers for _, text in container_texts(container))
        return frozenset(word for text in texts for word in words_in(text))


def _pods(manifests: tuple[Manifest, ...]) -> list[Pod]:
    found = (pod_of(manifest) or custom_pod_of(manifest) for manifest in manifests)
    return [pod for pod in found if pod and pod.owner.kind != "PodTemplate"]
