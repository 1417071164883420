"""Chooses, among the lines that took part in writing some text, the one that a maintainer would edit."""

from collections.abc import Iterator

from harness.model import ChartSource
from harness.template.sourcemap.values import Site


def _callers(site: Site | None) -> Iterator[Site]:
    while site:
        yield site
        site = site.caller


def editable(site: Site, top: ChartSource) -> Site:
    """The innermost line that is not in a helper borrowed from a dependency."""
    chain = list(_callers(site))
    return next(link for link in chain if link.chart in (chain[-1].chart, top))


def where_they_meet(site: Site, other: Site | None) -> Site:
    """The line of `site`, or of the `include` that led to it, in the template that also led to `other`.

    When two texts clash, neither named template is at fault, but the one that put them together.
    """
    calls = {id(link.caller) for link in _callers(other)}
    return next((link for link in _callers(site) if id(link.caller) in calls), site)
