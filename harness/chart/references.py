"""Reads the references that name a chart outside the repository: `oci://`, a URL, or a name with `--repo`."""

import re
from pathlib import Path

from harness.model import Chart, ChartReference
from harness.system.files import label

_URL = re.compile(r"(?:oci|https?)://")
_ARCHIVE = re.compile(r"(.+?)-(v?\d+\.\d+\.\d+.*)\.(?:tgz|tar\.gz)")


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def without_password(text: str) -> str:
    """Return the text without the user and password of any URL in it."""
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


def parse_reference(text: str, repository: str = "", version: str = "") -> ChartReference:
    """Return the reference that Helm would read from `TEXT --repo REPOSITORY --version VERSION`."""
    if not is_url(text):
        return ChartReference(text, repository, version)
    if text.startswith("oci://"):
        registry, _, last = text.rstrip("/").rpartition("/")
        name, _, tag = last.partition(":")
        return ChartReference(name, registry, version or tag.replace("_", "+"))
    file = text.partition("?")[0].rpartition("/")[2]
    # A mirror knows charts by name and version, which `helm package` puts in the file's name.
    named = _ARCHIVE.fullmatch(file)
    return ChartReference(named[1] if named else file.partition(".")[0], "", named[2] if named else "", text)


def remote_chart(origin: ChartReference, home: Path, name: str) -> Chart:
    """Return a chart that is downloaded when it is rendered. `home` is the file that asks for it."""
    path = Path(f"{home}#" + re.sub(r"[/#]", "-", name))
    return Chart(path, ChartReference(label(path)), {"name": origin.name, "version": origin.version}, origin)
