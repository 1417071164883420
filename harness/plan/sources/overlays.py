"""Works out which objects a repository deploys, through its kustomizations and Flux Kustomizations."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.helm.kustomize import Kustomize, KustomizeFailed
from harness.model import HarnessError, Json
from harness.model.paths import dig_list, dig_map, dig_text
from harness.plan.sources.kustomize import KustomizationTree, kustomization_in
from harness.plan.sources.objects import KUSTOMIZATION_NAMES, RepositoryFiles, RepositoryObject
from harness.system.files import label, read_bytes

FLUX_KUSTOMIZATION = "Kustomization", "kustomize.toolkit.fluxcd.io"

_PASSED_ON = "patches", "images", "namePrefix", "nameSuffix"


class Overlays:
    """Lists each object once for every kustomization that deploys it, or else as it is written."""

    def __init__(self, files: RepositoryFiles, kustomize: Kustomize) -> None:
        self.objects: list[RepositoryObject] = []
        self.notes: dict[str, None] = {}
        self._files, self._kustomize = files, kustomize
        self._declaring = set(files.declaring())
        self._covered: set[Path] = set()
        self._applied: set[tuple[Path, str]] = set()

        written = [each for path in sorted(self._declaring) for each in files.objects_in(path)]
        flux = {each: self._tree_of(each.body)[0] for each in written if each.is_a(*FLUX_KUSTOMIZATION)}
        nested = {path for each, tree in flux.items() for path in tree.inputs if path != each.path}
        # A parent may patch its children, so it goes first.
        for each in sorted(flux, key=lambda each: each.path in nested):
            if (each.path, each.name) not in self._applied:
                self._apply(each, ())
        trees = {path: self._tree([path.parent]) for path in files.texts if path.name in KUSTOMIZATION_NAMES}
        nested = {path for top, tree in trees.items() for path in tree.inputs if path != top}
        for top, tree in trees.items():
            is_component = "kind: Component" in files.texts[top]
            if (
                top not in nested
                and not is_component
                and not self._covered.issuperset(self._declaring & tree.inputs.keys())
            ):
                self.objects += self._build(tree, top, {"resources": self._names([top.parent])})
        self.objects += (each for each in written if each.path not in self._covered)

    def _apply(self, flux: RepositoryObject, above: tuple[tuple[Path, str], ...]) -> None:
        """Add the objects of a Flux Kustomization, and those of the Kustomizations among them."""
        key = flux.path, flux.written.name if flux.written else flux.name
        self._applied.add(key)
        spec = dig_map(flux.body, "spec")
        tree, top = self._tree_of(flux.body)
        if key in above or not top:
            return
        folder = self._files.root / dig_text(spec, "path").lstrip("/")
        home = kustomization_in(folder) or folder
        for each in self._build(
            tree, home, top | {name: spec[name] for name in _PASSED_ON if spec.get(name)}
        ):
            each = replace(each, owner=spec, inputs=(*each.inputs, flux.path))
            self.objects.append(each)
            if each.is_a(*FLUX_KUSTOMIZATION):
                self._apply(each, (*above, key))

    def _tree_of(self, flux: Json) -> tuple[KustomizationTree, Json]:
        """Return what a Flux Kustomization reads, and the kustomization that Flux would write for it."""
        files, spec = self._files, dig_map(flux, "spec")
        folder = files.inside(files.root, dig_text(spec, "path"))
        # With no path, it is nearly always about another repository.
        if folder is None or folder == files.root or not folder.is_dir():
            return KustomizationTree(), {}
        resources = list(self._resources_in(folder))
        components = [
            *filter(None, (files.inside(folder, str(name)) for name in dig_list(spec, "components")))
        ]
        top = {"resources": self._names(resources), "components": self._names(components)}
        return self._tree(resources + components), top

    def _resources_in(self, folder: Path) -> Iterator[Path]:
        """Yield the folder if it has a kustomization, and otherwise what Flux finds below it."""
        if kustomization_in(folder):
            yield folder
            return
        for path in sorted(folder.iterdir()):
            if path.is_dir() and not path.is_symlink():
                yield from self._resources_in(path)
            elif "kind:" in self._files.texts.get(path, ""):
                yield path

    def _tree(self, paths: list[Path]) -> KustomizationTree:
        tree = KustomizationTree()
        for path in paths:
            tree.add(self._files, path)
        return tree

    def _names(self, paths: list[Path]) -> list[str]:
        return [path.relative_to(self._files.root).as_posix() for path in paths]

    def _build(self, tree: KustomizationTree, home: Path, top: Json) -> list[RepositoryObject]:
        """Return a tree's objects. If kustomize is needed and fails, they come as written, with a note."""
        self._covered.update(tree.inputs)
        inputs = tuple(tree.inputs)
        written = [
            replace(each, home=home, inputs=inputs)
            for path in tree.resources
            for each in self._files.objects_in(path)
        ]
        needs_kustomize = tree.changes_objects or any(name in top for name in _PASSED_ON)
        if not needs_kustomize or self._declaring.isdisjoint(inputs):
            return written
        try:
            if tree.missing:
                raise KustomizeFailed(tree.missing[0])
            contents = dict(zip(self._names([*inputs]), map(read_bytes, inputs), strict=True))
            built = self._kustomize.build(contents, top, restricted=tree.has_plugins)
        except (KustomizeFailed, HarnessError) as error:
            self.notes[f"Objects count as they are written where kustomize is needed, since {error}"] = None
            return [replace(each, unbuilt=f"the patches and generators of {label(home)}") for each in written]
        return [self._as_built(body, self._files.root / file, written, home, inputs) for file, body in built]

    def _as_built(
        self, body: Json, path: Path, written: list[RepositoryObject], home: Path, inputs: tuple[Path, ...]
    ) -> RepositoryObject:
        """Pair an object with its original. A prefix or a suffix may have made its name longer."""
        built = RepositoryObject(body, path, None, home, inputs)
        originals = [
            each
            for each in written
            if (each.path, each.body.get("kind")) == (path, body.get("kind")) and each.name in built.name
        ]
        original = max(originals, key=lambda each: len(each.name), default=None)
        return replace(built, written=original.written if original else None)
