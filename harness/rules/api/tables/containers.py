"""Checks containers, their ports, probes and lifecycle hooks."""

from collections.abc import Iterator

from harness.gocompat.names import Syntax
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import exactly_one, needs, only_when, unique
from harness.rules.api.table import Condition, at, before, has, in_pods, is_, of, since, when
from harness.rules.api.values import (
    at_most,
    between,
    dns_label,
    forbidden,
    form,
    not_negative,
    one_of,
    port_name,
    port_number,
    port_number_or_name,
    positive,
    protocol,
    required,
    trimmed,
)

# 1.34 drops what it does not support; 1.35 supports it.
_ANY_RESTART_POLICY_SINCE = 34
_RESTART_RULES_SINCE = 35
_HEADER_NAME = Syntax("an HTTP header name", "[-A-Za-z0-9]+", "use letters, digits and '-'")
_IS_INIT = Condition(lambda container: container.up.step == "initContainers", "it is an init container")
_IS_ORDINARY = Condition(lambda container: container.up.step == "containers", "it is no init container")
_IS_SIDECAR = Condition(
    lambda container: container.get("restartPolicy") == "Always",
    "the init container is a sidecar (restartPolicy: Always, from 1.29)",
)

pull_policy = one_of("Always", "IfNotPresent", "Never")
_one_success = between(1, 1, "remove it: only a readinessProbe can wait for several successes")


def _sleep(action: Node) -> Iterator[FieldFault]:
    pod = action.up.up.up.up.up
    shortest, longest = 0 if action.minor >= 33 else 1, pod.get("terminationGracePeriodSeconds", 0)
    hint = "a sleep may not outlast the pod's terminationGracePeriodSeconds"
    yield from between(shortest, longest, hint)(action["seconds"].holding(action.get("seconds", 0)))


TABLE = (
    of(
        "core.Container",
        when(
            _IS_INIT,
            only_when(_IS_SIDECAR, "lifecycle", "livenessProbe", "readinessProbe", "startupProbe"),
            before(_ANY_RESTART_POLICY_SINCE, at("restartPolicy", one_of("Always"))),
            at("ports", unique("*.hostPort", per=("protocol", "hostIP"))),
        ),
        when(
            _IS_ORDINARY,
            before(_ANY_RESTART_POLICY_SINCE, at("restartPolicy", forbidden("outside initContainers"))),
        ),
        needs("restartPolicy", has("restartPolicyRules")),
        name=(required, dns_label),
        image=(required, in_pods(trimmed)),
        imagePullPolicy=pull_policy,
        terminationMessagePolicy=one_of("File", "FallbackToLogsOnError"),
        restartPolicy=since(_RESTART_RULES_SINCE, one_of("Always", "OnFailure", "Never")),
        restartPolicyRules=at_most(20),
        resizePolicy=unique("*.resourceName"),
        ports=unique("*.name"),
        livenessProbe=at("successThreshold", _one_success),
        startupProbe=at("successThreshold", _one_success),
        readinessProbe=at("terminationGracePeriodSeconds", forbidden("in a readinessProbe")),
    ),
    of(
        "core.ContainerPort",
        name=port_name,
        containerPort=(required, port_number),
        hostPort=port_number,
        protocol=protocol,
    ),
    of(
        "core.ContainerResizePolicy",
        resourceName=(required, one_of("cpu", "memory")),
        restartPolicy=(required, one_of("NotRequired", "RestartContainer")),
    ),
    of(
        "core.PodSpec",
        when(
            is_("restartPolicy", "Never"),
            *(
                at(
                    f"{field}.*.resizePolicy.*.restartPolicy",
                    one_of("NotRequired", where="in a pod that never restarts"),
                )
                for field in ("containers", "initContainers")
            ),
        ),
    ),
    of(
        "core.ContainerRestartRule",
        action=(required, one_of("Restart", "RestartAllContainers"), before(36, one_of("Restart"))),
        exitCodes=required,
    ),
    of(
        "core.ContainerRestartRuleOnExitCodes",
        operator=(required, one_of("In", "NotIn")),
        values=at_most(255),
    ),
    of(
        "core.Probe",
        exactly_one("exec", "httpGet", "tcpSocket", "grpc"),
        initialDelaySeconds=not_negative,
        timeoutSeconds=not_negative,
        periodSeconds=not_negative,
        successThreshold=not_negative,
        failureThreshold=not_negative,
        terminationGracePeriodSeconds=positive,
    ),
    of("core.LifecycleHandler core.Handler", exactly_one("exec", "httpGet", "tcpSocket", "sleep")),
    of("core.ExecAction", command=required),
    of("core.HTTPGetAction", port=(required, port_number_or_name), scheme=one_of("HTTP", "HTTPS")),
    of("core.HTTPHeader", name=(required, form(_HEADER_NAME))),
    of("core.TCPSocketAction", port=(required, port_number_or_name)),
    of("core.GRPCAction", port=(required, port_number)),
    of("core.SleepAction", _sleep),
)
