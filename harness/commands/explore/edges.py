"""Derives awkward but legal values for an option from the fields that its value lands in."""

import ipaddress
from collections.abc import Iterator
from typing import Any

from harness.commands.explore.options import OptionIndex
from harness.commands.explore.settings import SHARED_KEY, Setting, Trust
from harness.commands.explore.typical import word_for
from harness.template.analysis.conditions import EACH, ValuePath
from harness.template.analysis.evaluation import value_at
from harness.template.analysis.records import Use, UseKind

# `toYaml` folds a line at 80 columns.
_LONG_LINE = " ".join(["these words go on for more than one line"] * 4)
_FREE_TEXT_MAPS = ("annotations", "data", "stringData")
_OBJECT_NAMES = ("secretName", "claimName")


def edge_samples(options: OptionIndex, path: ValuePath, ordinary: list[Setting]) -> Iterator[Setting]:
    """Yield the awkward samples for an option, given its ordinary ones."""
    default = value_at(options.defaults, path)
    likely = [setting.value for setting in ordinary if setting.trust > Trust.DOUBTFUL]
    usual = next(iter(likely), default)
    for derive in (_ipv6, _long_line, _template):
        if value := derive(options, path, default or usual):
            yield Setting.of(path, value, Trust.LEGAL)


def shared_key_samples(options: OptionIndex) -> list[Setting]:
    """Return settings that put one key in each map of labels or annotations, as an override would."""
    return [
        Setting.of(path, {SHARED_KEY: word_for(path)}, Trust.LEGAL)
        for path in list(options.known)
        if path and EACH not in path and isinstance(value_at(options.defaults, path), dict)
        if not set(options.known[path].children) - {EACH}
        if {fields[-1] for fields in options.landings(path)} & {"labels", "annotations"}
    ]


def node_port_samples(options: OptionIndex) -> Iterator[Setting]:
    """Yield each list of ports that is copied into a Service, with a node port and the type for it."""
    for path in list(options.known):
        ports, service = value_at(options.defaults, path), value_at(options.defaults, path[:-1])
        is_typed = isinstance(service, dict) and service.get("type") in (
            "ClusterIP",
            "NodePort",
            "LoadBalancer",
        )
        if path[1:] and is_typed and isinstance(ports, list) and ("spec", "ports") in options.landings(path):
            port = ports[0] if ports else {"name": "extra", "port": 20_080}
            if isinstance(port, dict) and UseKind.DUMPED in options.known[path].kinds:
                value = {"type": "NodePort", path[-1]: [port | {"nodePort": 30_080}, *ports[1:]]}
                yield Setting.of(path[:-1], value, Trust.LEGAL)


def _ipv6(options: OptionIndex, path: ValuePath, usual: Any) -> Any:
    # A Service's own address has to match its `ipFamilies`.
    if any(fields[-1].startswith("clusterIP") for fields in options.landings(path)):
        return None
    if isinstance(usual, list):
        return [address] if usual and (address := _as_ipv6(usual[0])) else None
    return _as_ipv6(usual)


def _as_ipv6(value: Any) -> str | None:
    try:
        network = ipaddress.IPv4Network(value if isinstance(value, str) else "", strict=False)
    except ValueError:
        return None
    is_any = network.network_address.is_unspecified
    if "/" in value:
        return "::/0" if is_any else "2001:db8::/32"
    return "::" if is_any else "::1" if network.is_loopback else "2001:db8::10"


def _long_line(options: OptionIndex, path: ValuePath, usual: Any) -> Any:
    landings = options.landings(path)
    text = f"{word_for(path)} {_LONG_LINE}"
    if isinstance(usual, dict):
        # Folding does no harm to a map that is written whole.
        item = options.known.get((*path, EACH))
        is_free = any(fields[-1] in (*_FREE_TEXT_MAPS, "value") for fields in landings)
        key = next(iter(usual), None)
        is_dumped = item and UseKind.DUMPED in item.kinds and not item.children
        return {key: text} if is_free and is_dumped and isinstance(usual.get(key), str) else None
    is_free = all(
        fields[-1] in ("value", "args", "command") or set(fields[-2:-1]) & {*_FREE_TEXT_MAPS}
        for fields in landings
    )
    is_text = isinstance(value_at(options.defaults, path), str)
    return text if is_text and landings and is_free and UseKind.DUMPED in options.known[path].kinds else None


def _template(options: OptionIndex, path: ValuePath, usual: Any) -> Any:
    """Return a value that holds a template, if the chart expands it in some places and not in others."""
    printed = [use for use in options.written(path) if use.site.guard is not False]
    expanded = {_place(use) for use in printed if _is_tpl(use)}
    if all(_place(use) in expanded for use in printed):
        return None
    # An object's name mostly depends on the release, so it counts if the rest of its list item is expanded.
    if not expanded and not (_names_an_object(options, path) and _item_is_expanded(options, path)):
        return None
    text = "{{ .Chart.Name }}-" + word_for(path)
    if isinstance(usual, dict):
        return {key: text for key, leaf in list(usual.items())[:1] if isinstance(leaf, str)}
    is_name = isinstance(usual, str) and any(map(str.isalpha, usual[:1])) and not {*"/: "} & {*usual}
    return text if is_name else None


def _names_an_object(options: OptionIndex, path: ValuePath) -> bool:
    return any(fields[-1] in _OBJECT_NAMES for fields in options.landings(path))


def _item_is_expanded(options: OptionIndex, path: ValuePath) -> bool:
    item = path[:-1]
    beside = (option for other, option in options.known.items() if other[: len(item)] == item)
    return item[-1:] == (EACH,) and any(_is_tpl(use) for option in beside for use in option.uses)


def _is_tpl(use: Use) -> bool:
    return "tpl" in use.site.tag.code.replace("(", " ").split()


def _place(use: Use) -> object:
    """Return the tag of a use or, in a named template, the whole call, which may choose whether to expand."""
    return use.site.frame if use.site.frame.callers else use.site.tag
