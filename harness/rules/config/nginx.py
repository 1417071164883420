"""Checks the nginx configuration files in ConfigMaps and Secrets."""

import posixpath
import re
from collections.abc import Iterator

from harness.kube.embedded import EmbeddedFile, embedded_files, mounts_of
from harness.languages.fault import describe
from harness.model import Finding, Release, Severity
from harness.rules.rule import Rule, check

NGINX = Rule(
    "config/nginx",
    Severity.WARNING,
    "An nginx configuration file in a ConfigMap or Secret does not parse, so nginx exits at its start.",
    "check that line and the one before it for a missing `;` or brace, and for a value that is not set",
    "data:\n  nginx.conf: |\n    http { client_max_body_size 4m }",
)

_OWN_DIRECTIVE = re.compile(
    r"^[ \t]*+(?:(?:proxy_pass|fastcgi_pass|try_files|worker_processes|worker_connections)[ \t]++[^\s=:]"
    r"|location[ \t]++[/~=^@][^\n{]{0,200}+\{)",
    re.MULTILINE,
)
_DIRECTIVE = re.compile(r"[;{][ \t]*+$", re.MULTILINE)
# nginx's own variables are in lower case, and those for envsubst in capitals.
_PLACEHOLDER = re.compile(
    r"\{\{|\{%|<%|\$\{?[A-Z_]{2}|\$\(|@\w{1,99}@|%%?[A-Z_]{2,99}%|__[A-Z]|<[A-Z_-]{2,99}>"
)
_FILE_NAME = re.compile(r"\.conf$|^[^.]*$")


@check(NGINX)
def nginx_files(release: Release) -> Iterator[Finding]:
    for file in release.derived(embedded_files):
        if not _FILE_NAME.search(file.key) or not (names := _nginx_names(file, release)):
            continue
        if _PLACEHOLDER.search(file.text) or any(name.endswith(".template") for name in names):
            continue
        from harness.languages.nginx import nginx_fault

        if fault := nginx_fault(file.text, is_main="/etc/nginx/nginx.conf" in names):
            message = describe(f"{file.key} is not valid for nginx", file.text, fault, secret=file.secret)
            yield NGINX.finding(file.owner, file.path, message, output_line=file.output_line(fault.line))


def _nginx_names(file: EmbeddedFile, release: Release) -> list[str]:
    """Return the file's key and the paths where it is mounted, if they or its text show it to be nginx's."""
    if file.key != "nginx.conf" and not _DIRECTIVE.search(file.text):
        return []
    names = [file.key, *(mount.location for mount in mounts_of(file, release))]
    configs = [name for name in names if name.endswith(".conf")]
    named = any(posixpath.basename(name) == "nginx.conf" or "/nginx/" in name for name in configs)
    return names if named or (configs and _OWN_DIRECTIVE.search(file.text)) else []
