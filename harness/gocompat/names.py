"""Defines the forms that Kubernetes demands of names, keys and label values."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Syntax:
    """A syntax is one form of name. Call it to ask whether a value has that form."""

    title: str
    pattern: str
    advice: str
    """This describes the pattern in words."""
    max_length: int | None = None

    def __call__(self, value: object) -> bool:
        return isinstance(value, str) and self.problem(value) is None

    def problem(self, text: str) -> str | None:
        """Return why `text` lacks this form, as words to put after it in a message, or None."""
        if self.max_length is not None and len(text) > self.max_length:
            return f"is {len(text)} characters long, and {self.title} may have at most {self.max_length}"
        matches = re.fullmatch(self.pattern, text, re.DOTALL)
        return None if matches else f"is not {self.title}: {self.advice}"


_ENDS = "starting and ending with a letter or digit"
_LABEL = r"(?!-)[a-z0-9-]+(?<!-)"
_SUBDOMAIN = rf"{_LABEL}(?:\.{_LABEL})*"
_WORD = r"(?![-_.])[-A-Za-z0-9_.]{1,63}(?<![-_.])"
_PREFIX = rf"(?=[^/]{{1,253}}/){_SUBDOMAIN}/"
_KEY_ADVICE = f"a name of up to 63 letters, digits, '-', '_' and '.', {_ENDS}"

is_dns_label = Syntax("a DNS label", _LABEL, f"use lower-case letters, digits and '-', {_ENDS}", 63)
is_dns1035_label = Syntax(
    "an RFC 1035 DNS label",
    rf"(?=[a-z]){_LABEL}",
    "use lower-case letters, digits and '-', starting with a letter and ending with a letter or digit",
    63,
)
is_dns_subdomain = Syntax(
    "a DNS subdomain",
    _SUBDOMAIN,
    f"use lower-case letters, digits, '-' and '.', each part between dots {_ENDS}",
    253,
)
is_wildcard_subdomain = Syntax(
    "a wildcard host", rf"\*\.{_SUBDOMAIN}", "write '*.' and then a lower-case DNS name: *.example.com", 253
)
is_qualified_name = Syntax(
    "a qualified name",
    rf"(?:{_PREFIX})?{_WORD}",
    f"use an optional lower-case DNS prefix and '/', then {_KEY_ADVICE}",
)
is_label_value = Syntax(
    "a label value", rf"(?:{_WORD})?", f"use letters, digits, '-', '_' and '.', {_ENDS}", 63
)
is_config_key = Syntax(
    "a ConfigMap or Secret key",
    r"(?!\.\Z|\.\.)[-._a-zA-Z0-9]+",
    "use letters, digits, '-', '_' and '.', and don't start with '..'",
    253,
)
is_port_name = Syntax(
    "a port name",
    rf"(?=.*[a-z])(?!.*--){_LABEL}",
    "use lower-case letters, digits and single '-' between them, with at least one letter",
    15,
)
is_path_segment = Syntax(
    "usable in a URL path", r"(?!\.\.?\Z)[^/%]*", "it may not hold '/' or '%', nor be '.' or '..'"
)


def generated_name(prefix: str) -> str:
    """Return a name like those that the server makes from a `generateName`."""
    return prefix[:58] + "x" * 5


def as_prefix(name: str) -> str:
    """Return a name prefix as the server validates it, which overlooks a final dash and the letter before."""
    return name[:-2] + "a" if len(name) > 1 and name.endswith("-") else name
