"""Tells manifests from the files of kustomize, helmfile and other tools that lie among them."""

import re
from collections.abc import Iterator
from pathlib import Path

from harness.kube.manifests import Parsed, parse_manifests
from harness.model import Manifest
from harness.model.paths import dig_text, select
from harness.plan.manifest_files import manifest_files
from harness.system.files import absolute, label, read_text

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_TOOL_FILE = re.compile(r"(?:kustomization|helmfile|harness|Chart)\.ya?ml|Kustomization")
_TOOL_GROUPS = ("kustomize.config.k8s.io", "kpt.dev", "skaffold")
# The keys of a kustomization that name files which are not applied as they are.
_KUSTOMIZE_INPUTS = (
    *("patches.*.path", "patchesStrategicMerge.*", "patchesJson6902.*.path", "replacements.*.path"),
    *("configMapGenerator.*.files.*", "secretGenerator.*.files.*", "helmCharts.*.valuesFile"),
    *("helmCharts.*.additionalValuesFiles.*", "configurations.*", "transformers.*", "generators.*"),
    *("validators.*", "crds.*", "openapi.path"),
)


def without_tool_objects(parsed: Parsed) -> tuple[Parsed, list[str]]:
    """Return the objects that are meant for a cluster, and the files of those that only a tool reads."""

    def is_for_tool(manifest: Manifest) -> bool:
        return manifest.group in _TOOL_GROUPS or manifest.api_version == "builtin"

    kept = tuple(manifest for manifest in parsed.manifests if not is_for_tool(manifest))
    passed = [f"{each.kind} in {each.file}" for each in parsed.manifests if is_for_tool(each)]
    return parsed._replace(manifests=kept), passed


def read_applied_manifests(path: Path) -> tuple[Parsed, list[str]]:
    """Return the objects in a file or folder that are meant for a cluster, and what was passed over."""
    files = manifest_files(path)
    folders = {folder for file in files for folder in (file.parent, *file.parents[1:2])}
    inputs = {named for folder in folders for named in _kustomize_inputs(folder)}
    charts = {file.parent for file in files if file.name == "Chart.yaml"}
    parts, passed = [], []
    for file in files:
        # Of a chart, only the files in crds/ are manifests before it is rendered.
        in_chart = not charts.isdisjoint(file.parents) and file.parent.name != "crds"
        if not (_TOOL_FILE.fullmatch(file.name) or absolute(file) in inputs or in_chart):
            parsed = parse_manifests(read_text(file), label(file))
            if file == path or not _is_plain_data(parsed):
                parts.append(parsed)
                continue
        passed.append(label(file))
    parsed, objects = without_tool_objects(Parsed.joined(parts))
    return parsed, passed + objects


def _is_plain_data(parsed: Parsed) -> bool:
    """Return whether a file holds maps of which none even looks like an object, as a values file does."""
    keys = {key for manifest in parsed.manifests for key in manifest.body}
    return bool(keys) and keys.isdisjoint(("apiVersion", "kind", "metadata")) and not parsed.unreadable


def _kustomize_inputs(folder: Path) -> Iterator[Path]:
    for file in filter(Path.is_file, (folder / name for name in _KUSTOMIZATIONS)):
        for kustomization in parse_manifests(read_text(file)).manifests:
            for key in _KUSTOMIZE_INPUTS:
                for _, named in select(kustomization.body, *key.split(".")):
                    # A generator's file may be given as KEY=FILE.
                    yield absolute(folder / dig_text(named).rpartition("=")[2])
