"""Reads the server's answer into causes that each name a field."""

import re
from typing import NamedTuple

from harness.model import Json
from harness.model.paths import dig_list, dig_text
from harness.server.client import Reply

UNKNOWN_FIELD = "UnknownField"
UNDECODABLE = "Undecodable"
NOT_SERVED = "NotServed"

_UNKNOWN = re.compile(r'unknown field "((?:[^"\\]|\\.)*)"')
_GO_FIELD = re.compile(r"into Go struct field \w*\.(\S+) of type")
_OUR_SETTINGS = re.compile(
    r"failed to allocate|not in the valid range|already allocated|not configured on this cluster"
)
# Server-side apply lists what doesn't fit the schema. The value that it quotes after "got" may be a secret.
_UNTYPED = re.compile(r'(?:^  |\): )\.((?:"[^"]*"|[^\s"])+): (.*?)(?:, got .*)?$', re.MULTILINE)
_PREAMBLE = re.compile(r"^.*? cannot be handled as a \w+: ")
# The server quotes whole structs, old ones quote the JSON around a fault, and a patch quotes lists.
_QUOTED_OBJECT = re.compile(
    r"(?<=Invalid value: )(?:[\w.*&()\[\]]*\{.*\}|\[.*\]): "
    r"|(?:\n|, error found in #|, got &|:? ?\[?\bmap\[).*",
    re.DOTALL,
)
_LONGEST_MESSAGE = 500


class Cause(NamedTuple):
    field: str
    """This is the field as the server spells it, or empty if it names none."""
    message: str
    reason: str = ""
    """This is the server's reason, such as `FieldValueRequired`, or a constant of this module."""

    @property
    def depends_on_cluster(self) -> bool:
        """Tell whether the cause lies in our server's address ranges, which the user's need not share."""
        return bool(_OUR_SETTINGS.search(self.message))


class Verdict(NamedTuple):
    causes: tuple[Cause, ...] = ()
    stored: Json | None = None
    """This is the accepted object, with the server's defaults."""
    warnings: tuple[str, ...] = ()

    @property
    def accepted(self) -> bool:
        return not self.causes

    @property
    def fields(self) -> list[str]:
        return [cause.field for cause in self.causes if cause.field]

    @property
    def message(self) -> str:
        return "; ".join(f"{cause.field}: {cause.message}".removeprefix(": ") for cause in self.causes)


def without_quoted_objects(message: str) -> str:
    """Return a message without the parts of objects that it quotes, which may hold secrets."""
    return _QUOTED_OBJECT.sub("", message)[:_LONGEST_MESSAGE]


def read_verdict(reply: Reply) -> Verdict:
    # Validation comes before storage, so an object that "already exists" (the `default` namespace) is valid.
    if reply.ok or reply.body.get("reason") == "AlreadyExists":
        return Verdict((), reply.body if reply.ok else None, reply.warnings)
    message = dig_text(reply.body, "message") or f"HTTP status {reply.status}"
    if "strict decoding error" in message and (unknown := _UNKNOWN.findall(message)):
        return Verdict(tuple(Cause(field, "unknown field", UNKNOWN_FIELD) for field in unknown))
    if "failed to create typed patch object" in message and (untyped := _UNTYPED.findall(message)):
        return Verdict(tuple(Cause(field, text, UNDECODABLE) for field, text in untyped))
    if listed := dig_list(reply.body, "details", "causes"):
        return Verdict(tuple(dict.fromkeys(map(_listed_cause, listed))))
    if preamble := _PREAMBLE.match(message):
        field = _GO_FIELD.search(message)
        return Verdict((Cause(field[1] if field else "", message[preamble.end() :], UNDECODABLE),))
    return Verdict((Cause("", message, dig_text(reply.body, "reason")),))


def _listed_cause(cause: Json) -> Cause:
    field = dig_text(cause, "field")
    return Cause("" if field == "<nil>" else field, dig_text(cause, "message"), dig_text(cause, "reason"))
