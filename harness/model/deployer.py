"""Defines how a release reaches its cluster: by Helm, by Flux or by Argo CD."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from harness.model.paths import Json


class Tool(StrEnum):
    HELM = "Helm"
    FLUX = "Flux"
    """Flux runs Helm's own install and upgrade."""
    ARGO = "Argo CD"
    """Argo CD only templates and applies: it has no `lookup`, upgrade render or release Secret."""


@dataclass(frozen=True)
class Deployer:
    """Names the tool that deploys a release, with the settings that change the outcome."""

    tool: Tool = Tool.HELM
    crds: Literal["create", "replace", "skip"] = "create"
    """This says what happens to `crds/`. With `replace`, an upgrade applies them too."""
    server_side: bool = False
    """With server-side apply, Argo CD keeps no copy of an object in its last-applied annotation."""
    post_renderers: tuple[Json, ...] = ()
    """Flux applies these kustomizations, with `patches` and `images`, to Helm's output."""
