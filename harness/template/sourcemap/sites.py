"""Chooses, among the lines that took part in writing some text, the one that a maintainer would edit."""

from collections.abc import Iterator

from harness.model import ChartSource
from harness.template.sourcemap.values import Site
from harness.template.syntax.tree import parse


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


def helper_that_wrote(entries: list[Site | None], parent: Site, top: ChartSource) -> Site | None:
    """Return the `define` line of the helper whose own text holds all these entries of a map, if one does.

    A helper that also wrote the map's key, at `parent`, doesn't count: that line says more.
    """
    sites = [editable(site, top) for site in entries if site and site.literal]
    if len(sites) < len(entries) or len({id(site.caller) for site in sites}) != 1:
        return None
    site = sites[0]
    if site.caller is parent.caller or site.name not in site.chart.templates:
        return None
    defines = parse(site.chart.text(site.name)).defines
    lines = [define.line for define in defines if define.line <= site.line <= define.close.line]
    return site._replace(line=lines[-1]) if lines else None
