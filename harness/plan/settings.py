"""Reads the settings that a chart, a matrix choice or a named case contributes to a case."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.chart.set_values import parse_key
from harness.model import Assertion, FieldPath, KubeVersion
from harness.model.case import Declaration
from harness.model.deployer import Deployer
from harness.model.paths import dig_list, dig_map, leaves
from harness.model.spelling import did_you_mean
from harness.model.values import Override, Values
from harness.plan.config import Config, existing_paths, kube_version


@dataclass(frozen=True)
class CaseSettings:
    values: Values = field(default_factory=Values)
    cluster: str | None = None
    versions: tuple[KubeVersion, ...] = ()
    api_versions: tuple[str, ...] = ()
    release_name: str | None = None
    namespace: str | None = None
    expect: tuple[str, ...] = ()
    fails_with: str | None = None
    assertions: tuple[Assertion, ...] = ()
    line: int | None = None
    deployer: Deployer | None = None
    declaration: Declaration | None = None
    undeployed: bool = False

    def __or__(self, later: "CaseSettings") -> "CaseSettings":
        """Combine two layers of settings. Lists are joined, and a later single setting wins."""
        return CaseSettings(
            self.values + later.values,
            later.cluster or self.cluster,
            later.versions or self.versions,
            self.api_versions + later.api_versions,
            later.release_name or self.release_name,
            later.namespace or self.namespace,
            self.expect + later.expect,
            later.fails_with or self.fails_with,
            self.assertions + later.assertions,
            later.line or self.line,
            later.deployer or self.deployer,
            later.declaration or self.declaration,
            later.undeployed or self.undeployed,
        )


def read_settings(config: Config, base: Path, at: FieldPath) -> CaseSettings:
    """Read the settings at a place in harness.yaml. Their values files are relative to `base`."""
    document = config.document
    entry = dig_map(document.data, *at)
    overrides = []
    for key, value in entry.get("set", {}).items():
        try:
            path = parse_key(key)
        except ValueError as error:
            raise document.error(str(error), *at, "set", key) from None
        places = (
            ((*path, *below), document.file, document.line(*at, "set", key, *below))
            for below, _ in leaves(value)
        )
        overrides.append(Override(path, value, tuple(places)))
    return CaseSettings(
        values=Values(existing_paths(base, document, *at, "values"), tuple(overrides)),
        cluster=cluster_name(config, entry["cluster"], (*at, "cluster")) if "cluster" in entry else None,
        versions=tuple(
            kube_version(document, text, *at, "kube-versions", index)
            for index, text in enumerate(dig_list(entry, "kube-versions"))
        ),
        api_versions=tuple(entry.get("api-versions", ())),
        release_name=entry.get("release-name"),
        namespace=entry.get("namespace"),
        expect=tuple(entry.get("expect", ())),
        fails_with=entry.get("fails-with"),
        assertions=tuple(
            Assertion(
                item.get("match", {}),
                item["require"],
                item.get("message"),
                document.file,
                document.line(*at, "assert", index),
            )
            for index, item in enumerate(entry.get("assert", ()))
        ),
        line=document.line(*at) if at and at in document.lines else None,
    )


def cluster_name(config: Config, name: str, at: FieldPath) -> str:
    known = dig_map(config.document.data, "clusters")
    if name not in known:
        raise config.document.error(f"no cluster {name!r} is declared{did_you_mean(name, known)}", *at)
    return name
