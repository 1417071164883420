"""Expands one chart's matrix, ci/ files and named cases into the variants to render."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from math import prod
from operator import or_
from typing import NamedTuple

from harness.chart.discovery import ci_values_files
from harness.model import Chart, FieldPath, KubeVersion, Values
from harness.model.paths import dig, dig_list, dig_map
from harness.model.spelling import did_you_mean
from harness.plan.config import Config, kube_version
from harness.plan.pairwise import Row, pairwise
from harness.plan.settings import CaseSettings, cluster_name, read_settings

MAX_COMBINATIONS = 10_000
MAX_PAIRWISE_CHOICES = 200
_VERSION = "kube-version"

Axes = dict[str, dict[str, CaseSettings]]


class Variant(NamedTuple):
    name: str
    axes: tuple[tuple[str, str], ...]
    settings: CaseSettings
    versions: Sequence[KubeVersion]
    """If this is empty, the newest version that the chart allows is used."""


class ChartVariants:
    """Reads one chart's entry in harness.yaml; `at` leads to it, or nowhere for a discovered chart."""

    def __init__(self, config: Config, chart: Chart, at: FieldPath, asked: Sequence[KubeVersion]) -> None:
        self.config, self.chart, self.at, self.asked = config, chart, at, asked
        self.document = config.document
        self.entry = dig_map(self.document.data, *at)
        self.folder = chart.path if chart.path.is_dir() else chart.path.parent
        everywhere = read_settings(config, config.folder, ())
        self.default_versions = asked or everywhere.versions
        self.base = replace(everywhere, versions=()) | read_settings(config, self.folder, at)

    def only(self, name: str, settings: CaseSettings) -> Iterator[Variant]:
        settings = self.base | settings
        # A chart or case that names its versions holds for those alone, so --kube-version only narrows them.
        asked = {version.minor for version in self.asked}
        own = [version for version in settings.versions if not asked or version.minor in asked]
        if own or not settings.versions:
            yield Variant(name, (("case", name),), settings, own or self.default_versions)

    def __iter__(self) -> Iterator[Variant]:
        if self.entry.get("ci-values", not self.entry.get("matrix")):
            if "defaults" not in self.entry.get("cases", ()):
                yield from self.only("defaults", CaseSettings())
            files = ci_values_files(self.chart)
            stems = [file.stem for file in files]
            for file in files:
                name = file.stem if stems.count(file.stem) == 1 else file.name
                yield from self.only(f"ci/{name}", CaseSettings(Values((file,))))
        if self.entry.get("matrix"):
            yield from self.matrix()
        elif key := next((key for key in ("exclude", "pairwise") if self.entry.get(key)), None):
            raise self.document.error(f"{key} needs a matrix", *self.at, key)
        for name in self.entry.get("cases", ()):
            yield from self.only(name, read_settings(self.config, self.folder, (*self.at, "cases", name)))

    def matrix(self) -> Iterator[Variant]:
        axes = self.axes()
        exclusions = [self.exclusion(axes, index) for index in range(len(dig_list(self.entry, "exclude")))]

        def excluded(row: Row) -> bool:
            return any(exclusion.items() <= row.items() for exclusion in exclusions)

        for row in self.rows(axes, excluded):
            settings = reduce(or_, (axes[axis][choice] for axis, choice in row.items()))
            name = "-".join(
                choice if axis == "cluster" else f"{axis}={choice}" for axis, choice in row.items()
            )
            for variant in self.only(name, settings):
                kept = [v for v in variant.versions if not excluded(row | {_VERSION: str(v)})]
                if kept or not variant.versions:
                    yield variant._replace(axes=tuple(row.items()), versions=kept)

    def rows(self, axes: Axes, excluded: Callable[[Row], bool]) -> list[Row]:
        at = (*self.at, "matrix")
        if not self.entry.get("pairwise"):
            if (size := prod(map(len, axes.values()))) > MAX_COMBINATIONS:
                cause = (
                    f"{size:,} combinations are past the limit of {MAX_COMBINATIONS:,}: try `pairwise: true`"
                )
                raise self.document.error(cause, *at)
            rows = (dict(zip(axes, choices, strict=True)) for choices in product(*axes.values()))
            return [row for row in rows if not excluded(row)]
        if sum(map(len, axes.values())) > MAX_PAIRWISE_CHOICES:
            raise self.document.error(f"more than the limit of {MAX_PAIRWISE_CHOICES} choices", *at)
        try:
            return pairwise({axis: list(choices) for axis, choices in axes.items()}, excluded)
        except ValueError as error:
            raise self.document.error(str(error), *at) from None

    def axes(self) -> Axes:
        axes: Axes = {}
        for axis, choices in self.entry["matrix"].items():
            at = (*self.at, "matrix", axis)
            if axis == _VERSION:
                raise self.document.error("versions are not an axis: list them under kube-versions", *at)
            if axis == "cluster":
                names = (cluster_name(self.config, name, (*at, index)) for index, name in enumerate(choices))
                axes[axis] = {name: CaseSettings(cluster=name) for name in names}
            else:
                axes[axis] = {name: read_settings(self.config, self.folder, (*at, name)) for name in choices}
        return axes

    def exclusion(self, axes: Axes, index: int) -> Row:
        at = (*self.at, "exclude", index)
        row: Row = dict(dig(self.document.data, *at))
        for axis, choice in row.items():
            if axis == _VERSION:
                row[axis] = str(kube_version(self.document, choice, *at, axis))
            elif axis not in axes:
                advice = did_you_mean(axis, [*axes, _VERSION])
                raise self.document.error(f"the matrix has no axis {axis!r}{advice}", *at, axis)
            elif choice not in axes[axis]:
                cause = f"{axis} has no choice {choice!r}; it has {', '.join(axes[axis])}"
                raise self.document.error(cause, *at, axis)
        return row
