"""Turns the Helm sources of Argo CD Applications into declared releases."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.chart.discovery import is_chart
from harness.chart.set_values import parse_argument
from harness.chart.values import parse_values
from harness.model import ChartReference, FieldPath, HarnessError, Json, Values
from harness.model.case import Declaration
from harness.model.deployer import Deployer, Tool
from harness.model.paths import dig, dig_list, dig_map, dig_text
from harness.model.values import SetArgument
from harness.plan.settings import CaseSettings
from harness.plan.sources.application_sets import expand
from harness.plan.sources.objects import RepositoryFiles, RepositoryObject
from harness.plan.sources.release import DeclaredRelease, Unresolved
from harness.plan.sources.substitution import stand_in
from harness.system.files import label

_GROUP = "argoproj.io"
_BUILD_VARIABLE = re.compile(r"\$\{?(ARGOCD_\w+|KUBE_VERSION)\}?")


def argo_releases(
    files: RepositoryFiles, found: RepositoryObject, variant: str = "argo"
) -> Iterator[DeclaredRelease]:
    """Yield the releases of an Application or an ApplicationSet, and nothing for any other object."""
    applications = [found] if found.is_a("Application", _GROUP) else []
    if found.is_a("ApplicationSet", _GROUP):
        bodies, reasons = expand(files, found.body)
        applications = [replace(found, body=body, inputs=(*found.inputs, *read)) for body, read in bodies]
        if reasons and re.search("chart|helm|{{", str(dig(found.body, "spec", "template", "spec"))):
            yield DeclaredRelease(found.name, found.home or found.path, variant, skipped="; ".join(reasons))
    prefix = ("spec", "template") if found.is_a("ApplicationSet", _GROUP) else ()
    for application in applications:
        several = dig_list(application.body, "spec", "sources")
        places: list[FieldPath] = [("sources", index) for index in range(len(several))] or [("source",)]
        sources = [_Source(files, application, ("spec", *place), prefix) for place in places]
        sources = [source for source in sources if source.uses_helm]
        for number, source in enumerate(sources, 1):
            name = application.name + (f"-{number}" if number > 1 else "")
            release = DeclaredRelease(name, found.home or found.path, variant)
            try:
                yield replace(release, chart=source.chart(), settings=source.settings())
            except Unresolved as reason:
                yield replace(release, skipped=str(reason))


class _Source:
    """Reads one source of an Application. A git source counts as this repository if its path is here."""

    def __init__(
        self, files: RepositoryFiles, application: RepositoryObject, at: FieldPath, prefix: FieldPath
    ) -> None:
        """Set up a reader. `at` leads to the source, and `prefix` to the Application in its file."""
        self._files, self._application, self._written_at = files, application, (*prefix, *at)
        self._source = dig_map(application.body, *at)
        self._helm = dig_map(self._source, "helm")
        self._url = dig_text(self._source, "repoURL").rstrip("/")
        path = dig_text(self._source, "path")
        is_remote = self._source.get("chart") or self._url.startswith("oci://")
        folder = files.inside(files.root, path) if path and not is_remote else None
        self._folder = folder if folder and is_chart(folder) else None
        self._missing: list[str] = []
        self._stand_ins: list[str] = []
        self.uses_helm = bool(is_remote or self._folder or self._helm)

    def chart(self) -> ChartReference | Path:
        """Return the chart to download, or its folder in this repository. Raises Unresolved."""
        name, version = dig_text(self._source, "chart"), str(self._source.get("targetRevision") or "")
        url = self._url if "://" in self._url else f"oci://{self._url}"
        if self._source.get("plugin") is not None:
            raise Unresolved("a config management plugin renders it")
        if self._url.startswith("oci://") and (not name or url.endswith(f"/{name}")):
            url, _, name = url.rpartition("/")
        if name:
            return ChartReference(name, url, "" if version in ("HEAD", "latest") else version)
        if self._folder is None:
            raise Unresolved(f"its chart {self._source.get('path')} is in another git repository")
        return self._folder

    def settings(self) -> CaseSettings:
        application, helm = self._application, self._helm
        values = Values(
            (*self._value_files(), *self._inline_values().files),
            arguments=tuple(self._parameters()),
            skips_schema=helm.get("skipSchemaValidation") is True,
        )
        self._missing += [f"the file of {dig(each, 'name')}" for each in dig_list(helm, "fileParameters")]
        options = dig_list(application.body, "spec", "syncPolicy", "syncOptions")
        return CaseSettings(
            values=values,
            api_versions=tuple(map(str, dig_list(helm, "apiVersions"))),
            release_name=dig_text(helm, "releaseName") or application.name,
            namespace=dig_text(helm, "namespace")
            or dig_text(application.body, "spec", "destination", "namespace")
            or None,
            deployer=Deployer(
                Tool.ARGO,
                crds="skip" if helm.get("skipCrds") else "replace",
                server_side="ServerSideApply=true" in options or "Replace=true" in options,
            ),
            declaration=Declaration(
                label(application.path),
                application.line(*self._written_at, "targetRevision"),
                application.inputs,
                stand_ins=tuple(self._stand_ins),
                missing=tuple(self._missing),
                is_generated=application.written is None,
            ),
        )

    def _value_files(self) -> Iterator[Path]:
        for name in map(str, dig_list(self._helm, "valueFiles")):
            reference, _, rest = name.partition("/")
            from_root = reference.startswith("$") or (self._folder is not None and not reference)
            base = self._files.root if from_root else self._folder
            path = base and self._files.inside(base, rest if from_root else name)
            if path and path.is_file():
                # The chart's own defaults again would make each of them look like the user's.
                yield from [path] if path != (self._folder or path) / "values.yaml" else []
            elif name != "values.yaml" and not (base and self._helm.get("ignoreMissingValueFiles")):
                self._missing.append(f"the values file {name}")

    def _inline_values(self) -> Values:
        key = "valuesObject" if self._helm.get("valuesObject") else "values"
        given = self._helm.get(key) or {}
        try:
            data: Json = parse_values("", given) if isinstance(given, str) else dig_map(given)
        except HarnessError as error:
            line = self._application.line(*self._written_at, "helm", key)
            place = label(self._application.path) + (f":{line + (error.line or 0)}" if line else "")
            raise Unresolved(f"its values at {place} are {error.cause}") from None
        return Values((self._application.values_at((*self._written_at, "helm", key), data),))

    def _parameters(self) -> Iterator[SetArgument]:
        for parameter in dig_list(self._helm, "parameters"):
            given = dig(parameter, "value")
            value = given if isinstance(given, str) else "" if given is None else str(given).lower()
            self._stand_ins += [match[0] for match in _BUILD_VARIABLE.finditer(value)]
            value = _BUILD_VARIABLE.sub(lambda match: stand_in(match[1]), value)
            # Argo CD escapes the commas of anything but a list.
            value = (
                value if value.startswith("{") and value.endswith("}") else re.sub(r"(?<!\\),", r"\,", value)
            )
            argument = SetArgument(
                "--set-string" if dig(parameter, "forceString") else "--set",
                f"{dig(parameter, 'name')}={value}",
            )
            try:
                parse_argument(argument)
            except ValueError as error:
                raise Unresolved(f"its parameter {dig(parameter, 'name')} can't be read: {error}") from None
            yield argument
