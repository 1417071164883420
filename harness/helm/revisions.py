"""Lets a render see what an upgrade sees: its revision, and the objects of the previous release."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from harness.helm.actions import QUOTED, rewrite_actions, with_files
from harness.lifecycle.ownership import ownership_metadata
from harness.lifecycle.revision import SUCCEEDED, sort_render
from harness.model import ChartSource, Manifest, RenderRequest
from harness.model.paths import merged

_DEPLOY_EVENTS = {"pre-install", "post-install", "pre-upgrade", "post-upgrade"}
_NOW = re.compile(rf"{QUOTED}|(?<![\w.$])(now)\b")
_DAY_AND_A_BIT = 25 * 3600 + 61


class Revision(NamedTuple):
    """Holds what `.Release` says about the release's history. The defaults describe a first install."""

    is_upgrade: bool = False
    number: int = 1

    @classmethod
    def of(cls, request: RenderRequest) -> "Revision":
        """Return a request's revision, which is at least 2 for an upgrade."""
        is_upgrade = request.previous is not None
        return cls(is_upgrade, max(request.revision, 1 + is_upgrade)) if request.sees_cluster else cls()

    @property
    def fields(self) -> dict[str, int]:
        """Return the entries that this adds to `.Release`."""
        return {"IsInstall": not self.is_upgrade, "IsUpgrade": self.is_upgrade, "Revision": self.number}

    @property
    def prelude(self) -> str:
        """Return template code that sets these in `.Release`, which `helm template` has no flag for."""
        return "".join(
            f'{{{{ $_ := set .Release "{key}" {str(value).lower()} }}}}' for key, value in self.fields.items()
        )


def with_version(source: ChartSource, version: str) -> ChartSource:
    """Return a copy of the chart with another version. Its subcharts keep theirs."""
    metadata = {**source.metadata, "version": version}
    text = json.dumps(metadata, ensure_ascii=False)
    return with_files(replace(source, metadata=metadata), {"Chart.yaml": text.encode()})


def with_later_clock(source: ChartSource, days: int) -> ChartSource:
    """Return a copy in which `now` is ahead, since no real upgrade shares its install's second."""
    later = f'(dateModify "{days * _DAY_AND_A_BIT}s" now)'

    def rewrite(action: re.Match[str], _file: str) -> str:
        return _NOW.sub(lambda match: later if match[1] else match[0], action[0])

    return rewrite_actions(source, re.compile(r"\bnow\b"), rewrite)


def stored_objects(request: RenderRequest) -> Iterator[Manifest]:
    """Yield the objects that the previous release left in the cluster, with the metadata that Helm adds."""
    ownership = {"metadata": ownership_metadata(request.release_name, request.namespace)}
    render = sort_render((request.previous or ()) if request.sees_cluster else (), None)
    yield from render.crds
    for hook in render.hooks:
        if _DEPLOY_EVENTS.intersection(hook.events) and SUCCEEDED not in hook.policies:
            yield hook.manifest
    yield from (replace(each, body=merged(each.body, ownership)) for each in render.objects)
