"""Decides whether a finding is the chart's fault, or was caused by a value that we generated."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from harness.commands.explore.settings import KUBE_MINOR, OUTSIDE, SHARED_KEY, Probe, Setting, Trust
from harness.commands.explore.typical import GENERATED_WORD
from harness.kube.catalog import resource_for
from harness.kube.schemas import root_type
from harness.model import Finding, Severity, Trait
from harness.model.cluster import NEWEST_MINOR
from harness.model.paths import dig, leaves
from harness.rules.api.ids import (
    CONFLICT,
    DUPLICATE,
    FORBIDDEN,
    INVALID_ADDRESS,
    INVALID_NAME,
    REQUIRED,
    SELECTOR_MISMATCH,
    UNSUPPORTED_VALUE,
)
from harness.rules.api.versions import NOT_SERVED
from harness.rules.flag.repeats import CONFLICT as FLAG_CONFLICT
from harness.rules.lint.duplicate_keys import DUPLICATE_KEY
from harness.rules.schema.fields import BAD_FORMAT, UNKNOWN_FIELD
from harness.rules.upgrade.renders import RENDER_FAILED
from harness.template.analysis.conditions import EACH

_SHORTEST_WORD = 4
_BRINGS_OBJECT = re.compile(r"(custom|existing|external|own)[_.]?(secret|config|serviceaccount|claim|pvc)")
_OBJECT = "(secret|configmap|serviceaccount|pvc|service)"
_OBJECT_SWITCH = re.compile(rf"(^|\.)({_OBJECT}\.?enabled?|managed?{_OBJECT})$")


def repeats_generated_value(finding: Finding, probe: Iterable[Setting]) -> bool:
    """Return whether a finding is about a generated value that the chart merely copied."""
    values = [setting for setting in probe if setting.path[0] != OUTSIDE]
    if has_shared_key(finding):
        return False
    if finding.rule == DUPLICATE_KEY.id and sum(_has_key(finding, setting) for setting in values) > 1:
        return True
    return any(setting.trust < Trust.LEGAL and _repeats_setting(finding, setting) for setting in values)


def has_shared_key(finding: Finding) -> bool:
    """Return whether a finding is about the key that two options were given on purpose."""
    return finding.rule == DUPLICATE_KEY.id and (finding.path or ())[-1:] == (SHARED_KEY,)


def is_caused_by_generated_input(finding: Finding, needed: Probe) -> bool:
    """Return whether the input is to blame for a finding, given the fewest settings that show it."""
    if needed and Trait.ABOUT_INPUT in finding.traits:
        return True
    if has_shared_key(finding):
        return False
    if _is_contradiction(finding, needed) or any(_is_refused_verbatim(finding, s) for s in needed):
        return True
    chosen = [setting for setting in needed if setting.trust < Trust.SWITCH]
    if any(setting.trust is Trust.DOUBTFUL for setting in chosen):
        return True
    # On a version that nobody asked about, only the chart's own handling of versions is on trial.
    unasked_version = any(setting.path == KUBE_MINOR for setting in chosen)
    if unasked_version and (len(chosen) > 1 or finding.severity != Severity.ERROR or _is_too_new(finding)):
        return True
    if finding.rule.startswith("render/") and any(_breaks_render(finding, setting) for setting in chosen):
        return True
    # A warning about how a release behaves is about the user's numbers and names, or what they switched off.
    is_chosen = chosen or (finding.rule.startswith("runtime/blocked") and not all(s.value for s in needed))
    if finding.rule.startswith("runtime/") and finding.severity is Severity.WARNING and is_chosen:
        return True
    # Helm words `fail` and `required` so. The chart refuses to upgrade with these values on purpose.
    if chosen and finding.rule == RENDER_FAILED.id and "execution error at" in finding.message:
        return True
    is_about_content = finding.rule.startswith("config/") or finding.rule.endswith("/list-key")
    if is_about_content and any(setting.trust is Trust.GUESSED for setting in chosen):
        return True
    if finding.rule.startswith("api/") and any(_conflicts(finding, setting) for setting in chosen):
        return True
    if finding.rule == DUPLICATE_KEY.id and any(_repeats_a_key(finding, setting) for setting in chosen):
        return True
    return _collide(chosen) or repeats_generated_value(finding, needed)


def _is_contradiction(finding: Finding, needed: Probe) -> bool:
    """Return whether the settings ask for things that exclude each other, or leave a part to the user."""
    off = [setting for setting in needed if setting.value is False]
    disabled = [s.path[:-1] for s in off if s.path[1:] and s.path[-1] == "enabled"]
    others = [setting for setting in needed if setting.value and setting.path[0] != OUTSIDE]
    is_warning = finding.severity is Severity.WARNING
    is_reference = finding.rule.startswith("ref/") or (finding.rule.startswith("rbac/") and is_warning)
    # One that switches a component off does not also configure it, or a feature that needs it.
    if is_reference and any(s.path[: len(part)] == part for part in disabled for s in others):
        return True
    is_removed = any("enable" in s.path[-1].lower() or _opts_out(s) for s in off)
    if is_reference and is_removed and any(setting.value is True for setting in others):
        return True
    if is_removed and is_warning and finding.rule == "ref/selector":
        return True
    # An autoscaler, beside a switch that replaces the workload with one that can't be scaled.
    if is_warning and finding.rule == "ref/scale-target" and sum(s.trust is Trust.SWITCH for s in needed) > 1:
        return True
    if is_reference and is_warning and any(map(_opts_out, needed)):
        return True
    # The key of an existing Secret means nothing without that Secret's name.
    if finding.rule == "ref/key" and any(
        _is_about_users_object(s) and s.value == faulty_value(finding) for s in others
    ):
        return True
    if finding.rule == REQUIRED.id and len(off) > 1:
        return True
    # A switch that adds a suffix to the tag makes no sense for an image that is pinned by its digest.
    if finding.rule.startswith("flag/") and others[1:] and any("@sha256:" in s.text for s in others):
        return True
    # Whoever writes a selector by hand also sees to the labels that it needs.
    is_selector = is_reference or finding.rule == SELECTOR_MISMATCH.id
    if is_selector and any(s.path[-1].lower().endswith(("selector", "matchlabels")) for s in others):
        return True
    field = (finding.path or ("",))[-1]
    return finding.rule in (CONFLICT.id, FORBIDDEN.id) and any(
        setting.trust is Trust.SWITCH and setting.path[-1] == field and setting.value == faulty_value(finding)
        for setting in needed
    )


def _is_refused_verbatim(finding: Finding, setting: Setting) -> bool:
    """Return whether a valid generated value was refused only for conflicting with another field."""
    texts = setting.value if isinstance(setting.value, list) else [setting.value]
    if finding.rule == INVALID_NAME.id and isinstance(setting.value, str) and setting.trust < Trust.LEGAL:
        return setting.value != setting.value.lower() and setting.value in str(faulty_value(finding))
    if finding.rule in (DUPLICATE.id, "install/admission"):
        return EACH in setting.path and faulty_value(finding) in texts
    return (
        finding.rule in (UNSUPPORTED_VALUE.id, INVALID_ADDRESS.id, BAD_FORMAT.id)
        and faulty_value(finding) in texts
    )


def _is_about_users_object(setting: Setting) -> bool:
    return bool(_BRINGS_OBJECT.search(".".join(setting.path).lower()))


def faulty_value(finding: Finding) -> Any:
    """Return the value of the field that a finding is about, if it names one."""
    return dig(finding.manifest.body, *finding.path) if finding.manifest and finding.path else None


def _opts_out(setting: Setting) -> bool:
    """Return whether a setting says that the user brings the object, as `create: false` does."""
    if setting.value is True:
        return _is_about_users_object(setting)
    own_switch = _OBJECT_SWITCH.search(".".join(setting.path).lower())
    return setting.value is False and (setting.path[-1].startswith("create") or bool(own_switch))


def _repeats_setting(finding: Finding, setting: Setting) -> bool:
    if setting.trust <= Trust.GUESSED and _is_quoted(setting, finding.message):
        return not finding.rule.startswith(("render/", "yaml/"))
    if finding.object and "metadata" in setting.text and _holds_kind(setting, finding.object.kind):
        return True
    if finding.manifest is None or not finding.path:
        return False
    body, path = finding.manifest.body, finding.path
    parts = list(_parts(setting.value))
    if any(_is_copy(dig(body, *path[:end]), part) for end in range(1, len(path)) for part in parts):
        return True
    found = dig(body, *path)
    if finding.rule.startswith("api/") and any(_is_copy(found, part) for part in parts[1:]):
        return True
    if _is_about_own_item(finding, found, setting):
        return True
    if finding.rule.startswith("api/") and isinstance(found, str) and json.dumps(found) in setting.text:
        return True
    # Where a whole map, list or file is at fault, a guess that happens to lie within it says nothing.
    own_field = (isinstance(found, str) and "\n" not in found) or Trait.WRONG_TYPE in finding.traits
    if setting.trust <= Trust.GUESSED and own_field and _is_quoted(setting, str(found)):
        return True
    is_equal = type(found) is type(setting.value) and found == setting.value
    if not is_equal and not _is_copy(found, setting.value):
        return False
    if finding.rule == UNKNOWN_FIELD.id:
        return _is_newer_field(finding)
    if finding.rule.startswith("ref/") and not isinstance(found, list | dict):
        # An option that is nothing but this reference may well point at what the chart can't know of.
        return finding.severity is Severity.WARNING and any(str(path[-1]) in key for key in setting.path[-2:])
    return Trait.DUPLICATE not in finding.traits


def _is_about_own_item(finding: Finding, found: Any, setting: Setting) -> bool:
    """Return whether a finding is about a name or item in a generated value, and not about its place."""
    is_warning = finding.severity is Severity.WARNING
    if found is None or isinstance(found, list | dict):
        return False
    own = [
        word for path, leaf in leaves(setting.value) for word in (*path, leaf) if type(word) is type(found)
    ]
    is_item = isinstance(setting.value, list) and finding.rule.startswith("ref/")
    if is_warning and (is_item or Trait.MISSING_OBJECT in finding.traits):
        return found in own
    if not isinstance(setting.value, list | dict):
        return False
    if Trait.DUPLICATE in finding.traits or finding.rule in (
        FLAG_CONFLICT.id,
        DUPLICATE.id,
        "install/list-key",
    ):
        # The chart can't know a generated word, so it has written that one twice itself.
        return found in own and (own.count(found) > 1 or not GENERATED_WORD.search(str(found)))
    is_number_item = isinstance(setting.value, list) and not isinstance(found, str) and found in setting.value
    return Trait.WRONG_TYPE in finding.traits and is_number_item


def _parts(value: Any) -> Iterator[Any]:
    """Yield a value and each list or map within it."""
    if isinstance(value, list | dict):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from _parts(item)


def _is_expansion(found: Any, ours: Any) -> bool:
    """Return whether two values are equal, apart from what `tpl` made of a template in ours."""
    if isinstance(ours, dict) and isinstance(found, dict):
        return ours.keys() == found.keys() and all(_is_expansion(found[key], ours[key]) for key in ours)
    if isinstance(ours, list) and isinstance(found, list):
        return len(ours) == len(found) and all(map(_is_expansion, found, ours))
    return bool(found == ours or (isinstance(ours, str) and "{{" in ours))


def _is_copy(found: Any, ours: Any) -> bool:
    """Return whether a field holds a whole generated list or map, or a whole item of one."""
    if not found or not isinstance(found, list | dict):
        return False
    return any(_is_expansion(found, part) for part in (ours, *(ours if isinstance(ours, list) else ())))


def _is_newer_field(finding: Finding) -> bool:
    """Return whether a field is in its right place, but only in a newer Kubernetes."""
    kind = finding.object and root_type(NEWEST_MINOR, finding.object.api_version, finding.object.kind)
    for step in finding.path or ():
        kind = kind and kind.child(step)
    return kind is not None


def _breaks_render(finding: Finding, setting: Setting) -> bool:
    """Return whether a guess has the wrong type, or lacks a field that the chart rightly counts on."""
    misshapen = Trait.WRONG_TYPE in finding.traits or Trait.NIL_POINTER in finding.traits
    # An example that is itself a template may count on other values.
    if setting.trust is Trust.TYPICAL and ".Values" in setting.text:
        return True
    return setting.trust is Trust.GUESSED and (misshapen or _is_quoted(setting, finding.message))


def _conflicts(finding: Finding, setting: Setting) -> bool:
    """Return whether a generated value conflicts with a field that the user would unset too."""
    if finding.manifest is None or setting.trust is Trust.LEGAL:
        return False
    around = dig(finding.manifest.body, *(finding.path or ())[:-1])
    own = setting.value if isinstance(setting.value, dict) else {setting.path[-1]: setting.value}
    places = (around, dig(finding.manifest.body, *(finding.path or ())))
    return any(
        key in finding.message and dig(place, key) == value for key, value in own.items() for place in places
    )


def _holds_kind(setting: Setting, kind: str) -> bool:
    """Return whether a generated value holds a whole object of a kind, as data or as YAML text."""
    return bool(re.search(rf'kind"?: "?{re.escape(kind)}\b', setting.text))


def _is_too_new(finding: Finding) -> bool:
    if finding.rule == NOT_SERVED.id and finding.object:
        return resource_for(NEWEST_MINOR, finding.object.api_version, finding.object.kind) is not None
    return finding.rule == UNKNOWN_FIELD.id and _is_newer_field(finding)


def _repeats_a_key(finding: Finding, setting: Setting) -> bool:
    """Return whether a generated map has a key that the chart writes too, and is not written twice."""
    return _has_key(finding, setting) and not _generated_words(list(finding.path or ())[-1:])


def _has_key(finding: Finding, setting: Setting) -> bool:
    return isinstance(setting.value, dict) and (finding.path or ("",))[-1] in setting.value


def _collide(settings: list[Setting]) -> bool:
    """Return whether two generated values hold the same key or name."""
    seen: set[str] = set()
    for setting in settings:
        value = setting.value
        own = set(value) if isinstance(value, dict) else set()
        own |= {json.dumps(dig(item, "name") or item) for item in value} if isinstance(value, list) else set()
        if seen & own:
            return True
        seen |= own
    return False


def _is_quoted(setting: Setting, text: str) -> bool:
    return any(word in text for word in _generated_words(setting.value))


def _generated_words(value: Any) -> list[str]:
    words = (word for path, leaf in leaves(value) for word in (*path, leaf))
    whole = [value] if isinstance(value, str) and len(value) >= _SHORTEST_WORD else []
    return [word for word in words if isinstance(word, str) and GENERATED_WORD.search(word)] + whole
