"""Collects a repository's declared releases from every source, those that its own charts render included."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from harness.chart.discovery import is_chart, load_chart
from harness.kube.manifests import parse_manifests
from harness.model import ChartReference, Cluster, HarnessError, RenderRequest, Values
from harness.model.case import Declaration
from harness.plan.cases import newest_version
from harness.plan.settings import CaseSettings
from harness.plan.sources.argo import argo_releases
from harness.plan.sources.environments import environments
from harness.plan.sources.flux import flux_releases
from harness.plan.sources.objects import RepositoryFiles, RepositoryObject, scan
from harness.plan.sources.overlays import Overlays
from harness.plan.sources.release import DeclaredRelease, PlanningTools
from harness.system.files import label, read_bytes

_APPLICATION = re.compile(rb"""^kind: *["']?Application(Set)?\b""", re.MULTILINE)
_RELEASE = re.compile(r"""^kind: *["']?(HelmRelease|Application(Set)?)\b""", re.MULTILINE)
_TEMPLATED = re.compile(r"\{\{|\{%|#%|<<\w")
_MAX_DEPTH = 5


def declared_releases(
    root: Path, sources: Collection[str], paths: Sequence[Path], tools: PlanningTools
) -> tuple[list[DeclaredRelease], list[str]]:
    """Return the releases that the sources declare below `root`, and notes on what could not be read."""
    files = scan(root)
    # A run on some charts needs no overlay unless a file names one of them.
    names = [path.name for path in paths] if paths and all(map(is_chart, paths)) else [""]
    releases: list[DeclaredRelease] = []
    notes = [*files.notes]
    if any(name in files.texts[path] for path in files.declaring() for name in names):
        overlays = Overlays(files, tools.kustomize())
        notes += overlays.notes
        releases += _unreadable(files)
        if "flux" in sources:
            releases += flux_releases(files, overlays.objects)
        if "argo" in sources:
            releases += (release for each in overlays.objects for release in argo_releases(files, each))
    if "argo" in sources:
        releases += _rendered_applications(files, releases, tools)
    return releases, notes


def _unreadable(files: RepositoryFiles) -> Iterator[DeclaredRelease]:
    """Yield a release for each file that is meant to declare one, but does not parse."""
    for path in files.declaring():
        if _RELEASE.search(text := files.texts[path]) and files.parse(path).unreadable:
            if _TEMPLATED.search(text):
                yield DeclaredRelease(
                    path.stem, path, "template", skipped="its file is a template, and not yet YAML"
                )
            else:
                # As a values file, it gives the finding that names its line and fault.
                settings = CaseSettings(Values((path,)), declaration=Declaration(label(path), None, (path,)))
                yield DeclaredRelease(path.stem, path, "unreadable", ChartReference(path.stem), settings)


def _rendered_applications(
    files: RepositoryFiles, written: Sequence[DeclaredRelease], tools: PlanningTools
) -> list[DeclaredRelease]:
    """Return the releases of the Applications that the repository's charts render, at any depth."""
    parents = [chart for chart in files.charts if _renders_applications(chart)]
    found: dict[tuple[Path, str, str], DeclaredRelease] = {}
    used: set[Path] = set()
    waiting = deque(
        [
            *(
                (chart, settings, name, 0)
                for chart in parents
                for name, settings in environments(chart).items()
            ),
            *(
                (each.chart, each.settings, each.variant, 0)
                for each in written
                if isinstance(each.chart, Path)
            ),
        ]
    )
    while waiting or (unused := [chart for chart in parents if chart not in used]):
        chart, settings, variant, depth = (
            waiting.popleft() if waiting else (unused[0], CaseSettings(), "argo", 0)
        )
        used.add(chart)
        for application in (
            _objects_of(chart, settings, tools) if chart in parents and depth < _MAX_DEPTH else ()
        ):
            for release in argo_releases(files, application, variant):
                # With only its defaults, a chart may deploy one that its real environments have covered.
                if not settings.values and not depth and release.chart in parents and release.chart in used:
                    continue
                # What a parent passes down comes later, and is more complete than an environment's own file.
                found[release.home, release.name, variant] = release
                if isinstance(release.chart, Path):
                    waiting.append((release.chart, release.settings, variant, depth + 1))
    return list(found.values())


def _renders_applications(chart: Path) -> bool:
    for file in (chart / "templates").rglob("*.y*ml"):
        with suppress(HarnessError):
            if b"argoproj.io" in (text := read_bytes(file)) and _APPLICATION.search(text):
                return True
    return False


def _objects_of(folder: Path, settings: CaseSettings, tools: PlanningTools) -> Iterator[RepositoryObject]:
    """Yield what a chart renders. If it fails, its own case says why."""
    chart = load_chart(folder)
    request = RenderRequest(
        chart=chart,
        cluster=Cluster(newest_version(chart)),
        values=settings.values,
        release_name=settings.release_name or "r",
        namespace=settings.namespace or "default",
    )
    inputs = (folder, *(settings.declaration.inputs if settings.declaration else ()))
    for output in tools.render(request).outputs:
        template = folder / output.name.partition("/")[2]
        for manifest in parse_manifests(output.text, output.file).manifests:
            yield RepositoryObject(manifest.body, template, inputs=inputs)
