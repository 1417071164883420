"""Lists the files that a kustomization reads, so that kustomize gets those and no others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harness.gocompat import yaml
from harness.model import Json
from harness.model.paths import dig_map, select
from harness.plan.sources.objects import KUSTOMIZATION_NAMES, RepositoryFiles
from harness.system.files import label

_RESOURCES = "resources", "bases", "components"
_PLUGINS = "generators", "transformers", "validators", "helmCharts"
_GENERATOR_FILES = ("files", "*"), ("envs", "*"), ("env",)
_OTHER_FILES = (
    *((key, "*") for key in ("crds", "configurations", "patchesStrategicMerge", *_PLUGINS)),
    *((key, "*", "path") for key in ("patches", "patchesJson6902", "replacements")),
    *((key, "*", *rest) for key in ("configMapGenerator", "secretGenerator") for rest in _GENERATOR_FILES),
    ("openapi", "path"),
)


@dataclass
class KustomizationTree:
    """Collects the files that a kustomization reads, at any depth."""

    inputs: dict[Path, None] = field(default_factory=dict)
    resources: list[Path] = field(default_factory=list)
    """These input files hold objects."""
    changes_objects: bool = False
    has_plugins: bool = False
    missing: list[str] = field(default_factory=list)
    """These messages say which inputs are remote, absent or outside the repository."""

    def add(self, files: RepositoryFiles, path: Path) -> None:
        """Add a file of objects, or a folder with its kustomization."""
        file = kustomization_in(path)
        if (file or path) in self.inputs:
            return
        self.inputs[file or path] = None
        if file is None:
            self.resources.append(path)
            return
        try:
            body = dig_map(yaml.load(files.texts.get(file, "")))
        except yaml.YamlError as error:
            self.missing.append(f"{label(file)}:{error.line} is not valid YAML")
            return
        self.changes_objects |= bool(body.keys() - {"apiVersion", "kind", "metadata", *_RESOURCES})
        self.has_plugins |= any(body.get(key) for key in _PLUGINS)
        for found in self._named(files, file, body, [(key, "*") for key in _RESOURCES]):
            self.add(files, found)
        self.inputs.update(dict.fromkeys(self._named(files, file, body, _OTHER_FILES)))

    def _named(
        self, files: RepositoryFiles, file: Path, body: Json, patterns: Iterable[tuple[str, ...]]
    ) -> Iterator[Path]:
        for pattern in patterns:
            for _, name in select(body, *pattern):
                if isinstance(name, str) and "\n" not in name:  # Several lines are an inline patch.
                    name = name.split("=", 1)[-1] if "files" in pattern else name
                    if found := files.inside(file.parent, name):
                        yield found
                    else:
                        self.missing.append(f"{label(file)} names {name}, which is not in the repository")


def kustomization_in(folder: Path) -> Path | None:
    return next((folder / name for name in KUSTOMIZATION_NAMES if (folder / name).is_file()), None)
