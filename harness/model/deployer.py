"""Defines how a release reaches its cluster: by Helm, by Flux or by Argo CD."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from harness.model.paths import Json


class Tool(StrEnum):
    HELM = "Helm"
    FLUX = "Flux"
    """It runs Helm's own install and upgrade."""
    ARGO = "Argo CD"
    """It only templates and applies: no `lookup`, no upgrade render, no release Secret, its own hooks."""


@dataclass(frozen=True)
class Deployer:
    """The tool that deploys a release, and those of its settings that change the outcome."""

    tool: Tool = Tool.HELM
    crds: Literal["create", "replace", "skip"] = "create"
    """What happens to `crds/`. With `replace`, an upgrade applies them too."""
    server_side: bool = False
    """Argo CD keeps no copy of an object in its last-applied annotation."""
    post_renderers: tuple[Json, ...] = ()
    """Kustomizations, with `patches` and `images`, that Flux applies to the output."""
