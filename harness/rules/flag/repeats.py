"""Finds flags and feature gates that are set twice, to different values."""

import re
from collections.abc import Iterator

from harness.kube.flags import CommandLine, Flag, comma_items, command_line, feature_gates
from harness.model import Finding, Manifest, Severity
from harness.rules.index.workloads import containers_of
from harness.rules.rule import Rule, unversioned_check

CONFLICT = Rule(
    "flag/conflict",
    Severity.WARNING,
    "A flag that takes one value, or a feature gate, is set twice to different values: the program uses "
    "the last, or refuses to start.",
    "set it once; let the value that adds the second replace the first",
    "args:\n  - --log-level=info\n  - --log-level=debug",
)
FEATURE_GATE = Rule(
    "flag/feature-gate",
    Severity.ERROR,
    "An item of `--feature-gates` is not of the form `Name=true` or `Name=false`.",
    "write --feature-gates=First=true,Second=false",
    "args:\n  - --feature-gates=Autoscaling=off",
)

# Many flags are meant to repeat, so only a switch, a duration or a name like these takes one value.
_SINGLE_NAME = re.compile(
    r"(?:.*[._-])?(?:(?:log)?level|(?:log)?format|mode|policy|timeout|interval|period|replicas|workers|qps|burst)"
    r"|(?:(?:secure|metrics|http|https|grpc|health|server|listen)[._-])?port|v|kubeconfig"
    r"|.*(?:bind-address|policy-name|retention(?:\.time)?)",
    re.IGNORECASE,
)
_SINGLE_VALUE = re.compile(r"true|false|(?:\d{1,9}(?:ms|[smh]))+")


@unversioned_check(CONFLICT, FEATURE_GATE)
def repeats(manifest: Manifest) -> Iterator[Finding]:
    for line in map(command_line, containers_of(manifest)):
        yield from _conflicts(manifest, line)
        yield from _gates(manifest, line)


def _conflicts(manifest: Manifest, line: CommandLine) -> Iterator[Finding]:
    earlier: dict[tuple[int, str], str] = {}
    for flag in line.flags:
        value = "true" if flag.value is None else flag.value
        # A one-letter flag with a separate word, as in `-v a:b`, is usually a list.
        if not flag.known or (len(flag.name) == 1 and not flag.joined):
            continue
        first = earlier.setdefault((flag.command, flag.name), value)
        if first != value and (
            _SINGLE_NAME.fullmatch(flag.name)
            or (_SINGLE_VALUE.fullmatch(first) and _SINGLE_VALUE.fullmatch(value))
        ):
            message = f"--{flag.name} is set to {first!r} and then to {value!r}"
            yield CONFLICT.finding(manifest, flag.path, message)


def _gates(manifest: Manifest, line: CommandLine) -> Iterator[Finding]:
    earlier: dict[tuple[int, str], bool] = {}
    for flag in line.named("feature-gates"):
        items = comma_items([flag.value or ""]) if flag.known and not _is_quoted(flag) else []
        # The OpenTelemetry Collector's flag of this name takes `+gate` and `-gate`.
        for item in items if any("=" in item for item in items) else ():
            gates = feature_gates([item])
            if not gates:
                message = f"--feature-gates has {item!r}, which sets no gate"
                yield FEATURE_GATE.finding(manifest, flag.path, message)
            for name, on in gates.items():
                if earlier.setdefault((flag.command, name), on) != on:
                    message = f"the feature gate {name} is set both on and off"
                    yield CONFLICT.finding(manifest, flag.path, message)


def _is_quoted(flag: Flag) -> bool:
    return (flag.value or "")[:1] in ("'", '"')
