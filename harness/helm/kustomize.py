"""Runs the real kustomize on copies of files, with no plugin and no remote base."""

import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from harness.gocompat import yaml
from harness.kube.manifests import parse_manifests
from harness.model import HarnessError, Json
from harness.model.paths import dig_map, dig_text
from harness.system import processes
from harness.system.programs import install
from harness.system.store import Store, digest

_ORIGIN = "config.kubernetes.io/origin"
# It has no flag against remote bases. With these, it finds neither git nor a network.
_ENVIRONMENT = {"PATH": os.devnull, "HTTP_PROXY": "http://127.0.0.1:0", "HTTPS_PROXY": "http://127.0.0.1:0"}


class KustomizeFailed(Exception):
    """Says why a kustomization could not be built."""


class NoKustomize(KustomizeFailed):
    """Says why the program can't be had."""


class Kustomize:
    """Runs the kustomize on PATH, or else the one from conda-forge, and caches its outputs."""

    def __init__(self, store: Store, *, offline: bool) -> None:
        self._store, self._offline = store, offline

    @cached_property
    def _program(self) -> Path | str:
        """Return the program, or the reason why it can't be had."""
        try:
            return Path(
                shutil.which("kustomize") or install("kustomize", "5", "kustomize", offline=self._offline)
            )
        except HarnessError as error:
            return error.cause

    def build(
        self, files: Mapping[str, bytes], top: Json, *, restricted: bool = True
    ) -> list[tuple[str, Json]]:
        """Build `top`, whose paths are those of `files`. Return each object with the file that it came from.

        Unless `restricted`, a kustomization may read files above its own folder. Raises KustomizeFailed.
        """
        if isinstance(program := self._program, str):
            raise NoKustomize(program)
        key = digest(
            "kustomize", program, top, restricted, *(part for item in files.items() for part in item)
        )
        objects = []
        for manifest in parse_manifests(
            self._store.fetch(key, lambda: _run(program, files, top, restricted))
        ).manifests:
            metadata = dig_map(manifest.body, "metadata")
            annotations = dict(manifest.annotations)
            origin = yaml.load(annotations.pop(_ORIGIN, ""))
            metadata = {name: value for name, value in metadata.items() if name != "annotations"}
            metadata |= {"annotations": annotations} if annotations else {}
            file = dig_text(origin, "path") or dig_text(origin, "configuredIn")
            objects.append((file.removeprefix("files/"), manifest.body | {"metadata": metadata}))
        return objects


def _run(program: Path, files: Mapping[str, bytes], top: Json, restricted: bool) -> str:
    top = top | {
        key: [f"files/{name}" for name in top[key]] for key in ("resources", "components") if key in top
    }
    with tempfile.TemporaryDirectory(prefix="helm-harness-") as temporary:
        folder = Path(temporary).resolve()
        (folder / "kustomization.yaml").write_text(json.dumps(top | {"buildMetadata": ["originAnnotations"]}))
        for name, content in files.items():
            (folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "files" / name).write_bytes(content)
        restrictor = "LoadRestrictionsRootOnly" if restricted else "LoadRestrictionsNone"
        try:
            done = processes.run(
                [program, "build", "--load-restrictor", restrictor], env=_ENVIRONMENT, cwd=folder
            )
        except processes.ProcessStopped as stopped:
            raise KustomizeFailed(f"kustomize {stopped}") from None
    if done.status:
        said = " ".join(done.stderr.rpartition("Error: ")[2].replace(f"{folder}/files/", "").split())
        raise KustomizeFailed(f"kustomize says: {said[-300:]}")
    return done.stdout
