"""Lets a render see what an upgrade sees: its revision, and the objects of the previous release."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from harness.kube.upgrades import in_crds_folder
from harness.model import Manifest, RenderRequest
from harness.model.paths import dig_text, merged

_DEPLOY_EVENTS = {"pre-install", "post-install", "pre-upgrade", "post-upgrade"}


class Revision(NamedTuple):
    """What `.Release` says about the release's history. The defaults are those of a first install."""

    is_upgrade: bool = False
    number: int = 1

    @classmethod
    def of(cls, request: RenderRequest) -> "Revision":
        """Return a request's revision, which is at least 2 for an upgrade."""
        is_upgrade = request.previous is not None
        return cls(is_upgrade, max(request.revision, 1 + is_upgrade))

    @property
    def prelude(self) -> str:
        """The template code that puts this in `.Release`. `helm template` has no flag for the number."""
        fields = {"IsInstall": not self.is_upgrade, "IsUpgrade": self.is_upgrade, "Revision": self.number}
        return "".join(
            f'{{{{ $_ := set .Release "{key}" {str(value).lower()} }}}}' for key, value in fields.items()
        )


def stored_objects(request: RenderRequest) -> Iterator[Manifest]:
    """Yield the objects that the previous release left in the cluster, with the metadata that Helm adds."""
    ownership = {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {
            "meta.helm.sh/release-name": request.release_name,
            "meta.helm.sh/release-namespace": request.namespace,
        },
    }
    for manifest in request.previous or ():
        if manifest.hooks:
            policy = dig_text(manifest.annotations, "helm.sh/hook-delete-policy")
            if _DEPLOY_EVENTS.intersection(manifest.hooks) and "hook-succeeded" not in policy:
                yield manifest
        elif in_crds_folder(manifest):
            yield manifest
        else:
            yield replace(manifest, body=merged(manifest.body, {"metadata": ownership}))
