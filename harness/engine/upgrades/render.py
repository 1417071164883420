"""Renders a case as an upgrade, or reuses its install where the chart can't tell the two apart."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from harness.engine.renders import Render, RenderFunction, earlier_release, parse_release
from harness.helm.upgrade_usage import UpgradeUsage, may_show_random, upgrade_usage
from harness.kube.catalog import Resource
from harness.kube.crds import crd_resources, is_crd
from harness.kube.manifests import memoize_by_content
from harness.lifecycle.revision import in_crds_folder
from harness.model import Manifest
from harness.model.paths import leaves
from harness.snapshot.restore import has_marks

_LAST_NUMBER = re.compile(r"\d+(?=[-+]|$)")
_MUTABLE = (
    ("metadata", "labels"),
    ("metadata", "annotations"),
    ("spec", "template"),
    ("spec", "jobTemplate"),
    ("data",),
    ("stringData",),
)


class UpgradeRenderer:
    """Renders the upgrades of one case. An upgrade that reuses the install shares its `rendered`."""

    def __init__(self, render: RenderFunction, install: Render) -> None:
        assert install.rendered.source
        self.install = install
        self.source = install.rendered.source
        self.usage: UpgradeUsage = upgrade_usage(self.source, install.rendered.values.merged)
        self._render = render

    def of(self, previous: tuple[Manifest, ...]) -> Render:
        """Return the upgrade from an earlier release's objects."""
        reused = self._reused(previous)
        if not self.install.rendered.failure and not self.can_tell(previous):
            return reused
        upgrade = self.for_real(reused)
        # A template would take a snapshot's mark for the value that it hides.
        seen = (old for old in previous if any(asked.matches(old) for asked in upgrade.rendered.lookups))
        return reused if any(map(has_marks, seen)) else upgrade

    def of_itself(self) -> Render:
        """Return the upgrade from the install to the chart's next version."""
        release, version = self.install.release, self.source.version
        reused = self._reused(release.manifests, next_version(version))
        usage = self.usage
        rendered = self.install.rendered
        differs = usage.is_random and may_show_random(self.source, rendered.values.merged, rendered.outputs)
        differs = differs or usage.reads_clock or usage.hides_version
        differs = differs or any(
            _is_frozen(manifest) or _shows_in_fixed_field(manifest, version) for manifest in release.manifests
        )
        return self.for_real(reused) if differs or self.can_tell(release.manifests) else reused

    def again(self) -> Render:
        """Return the install upgraded to itself. Helm renders it only if the output can vary."""
        reused = self._reused(self.install.release.manifests)
        return self.for_real(reused) if self.usage.varies else reused

    def for_real(self, upgrade: Render) -> Render:
        """Return the same upgrade as Helm renders it."""
        rendered = self._render(upgrade.case)
        release = parse_release(upgrade.case, rendered)
        install = self.install.release
        release = replace(
            release,
            previous=upgrade.release.previous,
            repository_crds=install.repository_crds,
            helm_major=install.helm_major,
        )
        return Render(upgrade.case, rendered, release)

    def is_reused(self, upgrade: Render) -> bool:
        return upgrade.rendered is self.install.rendered

    def can_tell(self, previous: Sequence[Manifest]) -> bool:
        """Tell whether the templates may render differently when they upgrade these objects."""
        shipped = filter(in_crds_folder, self.install.release.manifests)
        questions = self.usage.api_questions
        return self.install.case.sees_cluster and (
            self.usage.reads_revision
            or any(asked.matches(old) for asked in self.install.rendered.lookups for old in previous)
            or any(
                each.group in questions
                for each in (_served(previous) ^ _served(shipped) if questions else ())
            )
        )

    def _reused(self, previous: tuple[Manifest, ...], version: str | None = None) -> Render:
        case = replace(self.install.case, previous=previous, revision=2, chart_version=version)
        install = self.install.release
        earlier = install if previous is install.manifests else earlier_release(case, previous)
        return Render(case, self.install.rendered, replace(install, case=case, previous=earlier))


def next_version(version: str) -> str:
    """Raise the last number before any suffix: `1.2.3-rc.1` gives `1.2.4-rc.1`."""
    return _LAST_NUMBER.sub(lambda number: str(int(number[0]) + 1), version, count=1)


def _served(manifests: Iterable[Manifest]) -> set[Resource]:
    return {resource for crd in filter(is_crd, manifests) for resource in crd_resources(crd.body)}


def _is_frozen(manifest: Manifest) -> bool:
    """Tell whether any change to the object would make an upgrade fail, such as a new checksum."""
    return not manifest.hooks and (manifest.kind in ("Job", "Pod") or manifest.body.get("immutable") is True)


@memoize_by_content
def _shows_in_fixed_field(manifest: Manifest, version: str) -> bool:
    """Tell whether the version stands in a name, or in a field that may be immutable."""
    spelling = re.compile(rf"(?<!\d){'[-._]?'.join(map(re.escape, re.split('[-._+]', version)))}(?!\d)")
    if is_crd(manifest) or not spelling.search(manifest.text):
        return False
    return any(
        isinstance(value, str)
        and spelling.search(value)
        and not any(path[: len(field)] == field for field in _MUTABLE)
        for path, value in leaves(manifest.body)
    )
