"""Turns Flux HelmReleases, from v2beta1 to v2, into declared releases."""

import base64
import binascii
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from os.path import commonpath
from pathlib import Path
from typing import Literal

from harness.chart.discovery import is_chart
from harness.chart.set_values import parse_key
from harness.chart.values import parse_values
from harness.gocompat.scalars import resolve
from harness.model import ChartReference, HarnessError, Json, Values
from harness.model.case import Declaration
from harness.model.deployer import Deployer, Tool
from harness.model.paths import dig, dig_list, dig_map, dig_text
from harness.model.values import InlineValues, Override
from harness.plan.settings import CaseSettings
from harness.plan.sources.objects import RepositoryFiles, RepositoryObject
from harness.plan.sources.release import DeclaredRelease, Unresolved
from harness.plan.sources.substitution import Substitution, stand_in
from harness.system.files import label

_SOURCES = "source.toolkit.fluxcd.io"
_NO_SUBSTITUTION = "metadata", "annotations", "kustomize.toolkit.fluxcd.io/substitute"
_MAX_RELEASE_NAME = 53


def flux_releases(files: RepositoryFiles, objects: Sequence[RepositoryObject]) -> Iterator[DeclaredRelease]:
    helm_releases = [each for each in objects if each.is_a("HelmRelease", "helm.toolkit.fluxcd.io")]
    if not helm_releases:
        return
    index = _ObjectIndex(files, objects)
    for each in helm_releases:
        home = each.path if not each.home or each.path.parent in (each.home, each.home.parent) else each.home
        reader = _HelmRelease(each, index)
        release = DeclaredRelease(reader.name, home, "flux")
        try:
            chart = reader.chart()
            yield replace(release, chart=chart, settings=reader.settings(chart))
        except Unresolved as reason:
            yield replace(release, skipped=str(reason))


class _ObjectIndex:
    """Finds the object that another names, wherever in the repository it lies."""

    def __init__(self, files: RepositoryFiles, objects: Sequence[RepositoryObject]) -> None:
        self.files = files
        self.substitutes = any("postBuild" in text for text in files.texts.values())
        self._by_name: dict[tuple[str, str], list[RepositoryObject]] = defaultdict(list)
        seen = {each.path for each in objects}
        others = (
            path
            for path, text in files.texts.items()
            if path not in seen and ("ConfigMap" in text or "Secret" in text)
        )
        for each in (*objects, *(each for path in others for each in files.objects_in(path))):
            self._by_name[dig_text(each.body, "kind"), each.name].append(each)

    def find(self, reference: Json, user: RepositoryObject) -> RepositoryObject | None:
        """Return the object from the same kustomization, or else the same namespace, or else the nearest."""
        namespace = dig_text(reference, "namespace") or user.namespace
        return max(
            self._by_name.get((dig_text(reference, "kind"), dig_text(reference, "name")), ()),
            key=lambda each: (
                each.home is not None and each.home == user.home,
                each.namespace == namespace,
                len(commonpath([each.home or each.path, user.home or user.path])),
            ),
            default=None,
        )


class _HelmRelease:
    """Reads one HelmRelease, and notes the files that it depends on and what stays unknown."""

    def __init__(self, release: RepositoryObject, index: _ObjectIndex) -> None:
        self._release, self._index = release, index
        self._inputs = dict.fromkeys(release.inputs)
        self._missing = (
            [release.unbuilt] if release.unbuilt and "patch" in "".join(self._kustomizations()) else []
        )
        self._stand_ins: list[str] = []
        self._place = release.path, release.line("spec", "chart", "spec", "version")
        self._substitution = self._variables()
        body = self._substituted(release)
        self._spec = dig_map(body, "spec")
        self.name = dig_text(body, "metadata", "name")

    def _kustomizations(self) -> Iterator[str]:
        texts = self._index.files.texts
        return (texts.get(path, "") for path in self._release.inputs if path.stem.lower() == "kustomization")

    def _variables(self) -> Substitution:
        variables: dict[str, str] = {}
        complete = bool(self._release.owner)
        for reference in dig_list(self._release.owner, "postBuild", "substituteFrom"):
            found = self._find(dig_map(reference))
            complete &= found is not None and "sops" not in found.body
            variables |= _data_of(found.body) if found else {}
        variables |= {
            key: str(value) for key, value in dig_map(self._release.owner, "postBuild", "substitute").items()
        }
        return Substitution(variables, complete=complete)

    def _substituted(self, found: RepositoryObject) -> Json:
        is_off = dig_text(found.body, *_NO_SUBSTITUTION) == "disabled"
        is_off |= bool(self._release.owner) and not self._index.substitutes
        return found.body if is_off else dig_map(self._substitution.apply(found.body))

    def _find(self, reference: Json) -> RepositoryObject | None:
        found = self._index.find(reference, self._release)
        if found:
            self._inputs[found.path] = None
        return found

    def chart(self) -> ChartReference | Path:
        """Return the chart to download, or its folder in this repository. Raises Unresolved."""
        template = dig_map(self._spec, "chart", "spec")
        if reference := dig_map(self._spec, "chartRef"):
            source, template = self._source(reference)
            if source.is_a("OCIRepository", _SOURCES):
                return self._oci_chart(source, template)
            self._place = source.path, source.line("spec", "version")
        name, reference = dig_text(template, "chart"), dig_map(template, "sourceRef")
        if not name:
            raise Unresolved("it names no chart, so it may be a patch that no kustomization uses")
        if reference.get("kind") == "HelmRepository":
            return ChartReference(
                name, dig_text(self._source(reference)[1], "url"), str(template.get("version") or "")
            )
        files = self._index.files
        folder = files.inside(files.root, name) if reference.get("kind") == "GitRepository" else None
        if folder is None or not is_chart(folder):
            raise Unresolved(
                f"its chart {name} comes from {_described(reference)}, which is not this repository"
            )
        return folder

    def _source(self, reference: Json) -> tuple[RepositoryObject, Json]:
        if (source := self._find(reference)) is None:
            raise Unresolved(f"{_described(reference)} is not in the repository")
        return source, dig_map(self._substituted(source), "spec")

    def _oci_chart(self, source: RepositoryObject, spec: Json) -> ChartReference:
        key = next((key for key in ("semver", "tag") if dig(spec, "ref", key)), None)
        if key is None and dig(spec, "ref", "digest"):
            raise Unresolved(f"OCIRepository/{source.name} names its chart only by a digest")
        self._place = source.path, source.line("spec", "ref", key or "tag")
        repository, _, name = dig_text(spec, "url").rstrip("/").rpartition("/")
        # A tag can't hold the + of a version.
        version = str(dig(spec, "ref", key or "tag") or "").partition("@")[0].replace("_", "+")
        return ChartReference(name, repository, "" if version == "latest" else version)

    def settings(self, chart: ChartReference | Path) -> CaseSettings:
        spec, release = self._spec, self._release
        values = self._chart_values_files(chart)
        for reference in dig_list(spec, "valuesFrom"):
            values += self._values_from(dig_map(reference))
        skips_schema = dig(spec, "install", "disableSchemaValidation") or dig(
            spec, "upgrade", "disableSchemaValidation"
        )
        inline = release.values_at(("spec", "values"), dig_map(spec, "values"))
        target = dig_text(spec, "targetNamespace")
        name = dig_text(spec, "releaseName") or (f"{target}-{self.name}" if target else self.name)
        return CaseSettings(
            values=values + Values((inline,), skips_schema=skips_schema is True),
            release_name=_shortened(name),
            namespace=target or release.namespace or None,
            deployer=Deployer(Tool.FLUX, self._crd_policy(), post_renderers=tuple(self._post_renderers())),
            declaration=Declaration(
                label(self._place[0]),
                self._place[1],
                tuple(self._inputs),
                stand_ins=(*self._substitution.unknown, *self._stand_ins),
                missing=tuple(self._missing),
            ),
        )

    def _chart_values_files(self, chart: ChartReference | Path) -> Values:
        """Return the files of the chart's source that Flux lays over its values.yaml."""
        template, files = dig_map(self._spec, "chart", "spec"), self._index.files
        names = [*dig_list(template, "valuesFiles"), *filter(None, [template.get("valuesFile")])]
        found = {
            str(name): files.inside(files.root, str(name)) if isinstance(chart, Path) else None
            for name in names
        }
        self._missing += [name for name, path in found.items() if not path and name != "values.yaml"]
        return Values(tuple(filter(None, found.values())))

    def _values_from(self, reference: Json) -> Values:
        found, key = self._find(reference), dig_text(reference, "valuesKey") or "values.yaml"
        text = _data_of(self._substituted(found)).get(key) if found else None
        if text is None and reference.get("optional") and not (found and "sops" in found.body):
            return Values()
        if target := dig_text(reference, "targetPath"):
            self._stand_ins += [f"{key} of {_described(reference)}"] * (text is None)
            try:
                return Values(
                    overrides=(Override(parse_key(target), stand_in(key) if text is None else resolve(text)),)
                )
            except ValueError as error:
                raise Unresolved(f"its targetPath {error}") from None
        if found is None or text is None:
            self._missing.append(f"the values of {_described(reference)}")
            return Values()
        try:
            data = parse_values(label(found.path), text)
        except HarnessError as error:
            raise Unresolved(f"{key} of {_described(reference)} is {error.cause}") from None
        # A generator copies a file, which is where the user would edit.
        written, texts = _data_of(found.body)[key], self._index.files.texts
        if file := next(
            (path for path in found.inputs if texts.get(path) == written.replace("\r\n", "\n")), None
        ):
            self._inputs[file] = None
            return Values((InlineValues(label(file), texts[file], data),))
        return Values((found.values_at(("stringData" if "stringData" in found.body else "data", key), data),))

    def _crd_policy(self) -> Literal["create", "replace", "skip"]:
        if dig(self._spec, "upgrade", "crds") == "CreateReplace":
            return "replace"
        skips = dig(self._spec, "install", "crds") == "Skip" or dig(self._spec, "install", "skipCRDs")
        return "skip" if skips else "create"

    def _post_renderers(self) -> Iterator[Json]:
        """Yield each as a kustomization. The older kinds of patch become entries of `patches`."""
        for entry in dig_list(self._spec, "postRenderers"):
            given = dig_map(entry, "kustomize")
            patches = [
                *dig_list(given, "patches"),
                *({"patch": json.dumps(patch)} for patch in dig_list(given, "patchesStrategicMerge")),
                *(
                    dig_map(patch) | {"patch": json.dumps(dig(patch, "patch"))}
                    for patch in dig_list(given, "patchesJson6902")
                ),
            ]
            # Flux takes no path here, and kustomize would read or fetch one.
            inline = [
                {key: patch[key] for key in ("patch", "target") if dig(patch, key)} for patch in patches
            ]
            yield {"patches": inline, "images": dig_list(given, "images")}


def _data_of(body: Json) -> dict[str, str]:
    """Return the entries of a ConfigMap or Secret. An encrypted one has none."""
    if "sops" in body:
        return {}
    data = {key: str(value) for key, value in dig_map(body, "data").items()}
    if body.get("kind") == "Secret":
        encoded, data = data, {}
        for key, value in encoded.items():
            with suppress(binascii.Error, ValueError):
                data[key] = base64.b64decode(value).decode()
    data |= {key: str(value) for key, value in dig_map(body, "stringData").items()}
    return {key: value for key, value in data.items() if "ENC[AES256_GCM" not in value}


def _described(reference: Json) -> str:
    return f"{reference.get('kind')}/{reference.get('name')}"


def _shortened(name: str) -> str:
    """Return the release name as Flux cuts it to Helm's limit."""
    if len(name) <= _MAX_RELEASE_NAME:
        return name
    return f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
