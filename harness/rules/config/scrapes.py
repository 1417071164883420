"""Checks a scrape's timeout against its interval."""

import re
from collections.abc import Iterator

from harness.kube.embedded import embedded_files
from harness.model import Finding, Release, Severity
from harness.model.paths import dig, dig_text, select
from harness.rules.rule import Rule, check

SCRAPE_TIMEOUT = Rule(
    "config/scrape-timeout",
    Severity.ERROR,
    "A scrape's timeout is longer than its interval, so the operator drops the monitor, or Prometheus its "
    "whole configuration. It is a warning if the interval is the default one.",
    "make the timeout no longer than the interval",
    "endpoints:\n  - {port: metrics, interval: 10s, scrapeTimeout: 30s}",
)

# Where each kind holds a `scrapeTimeout`, and the name of the interval beside it.
_PLACES = {
    "ServiceMonitor": (("spec", "endpoints", "*"), "interval"),
    "PodMonitor": (("spec", "podMetricsEndpoints", "*"), "interval"),
    "Probe": (("spec",), "interval"),
    **dict.fromkeys(("ScrapeConfig", "Prometheus", "PrometheusAgent"), (("spec",), "scrapeInterval")),
}
_OPERATOR_INTERVAL = "30s"
_PROMETHEUS_INTERVAL = "1m"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
_TERM = re.compile(r"(\d{1,12})(ms|[smhdwy])", re.ASCII)


@check(SCRAPE_TIMEOUT)
def monitor_timeouts(release: Release) -> Iterator[Finding]:
    servers = (m for m in (*release.manifests, *release.cluster.objects) if m.kind == "Prometheus")
    default = next((dig_text(m.body, "spec", "scrapeInterval") for m in servers), "") or _OPERATOR_INTERVAL
    for monitor in release.of_kind(*_PLACES):
        pattern, field = _PLACES[monitor.kind]
        for path, scrape in (
            select(monitor.body, *pattern) if monitor.group == "monitoring.coreos.com" else ()
        ):
            timeout, interval = dig_text(scrape, "scrapeTimeout"), dig_text(scrape, field)
            if _is_longer(timeout, interval or default):
                limit = f"{field} {interval}" if interval else f"the default interval, {default}"
                yield SCRAPE_TIMEOUT.finding(
                    monitor,
                    (*path, "scrapeTimeout"),
                    f"scrapeTimeout {timeout} is longer than {limit}, so the operator rejects this object",
                    severity=None if interval else Severity.WARNING,
                )


@check(SCRAPE_TIMEOUT)
def configured_timeouts(release: Release) -> Iterator[Finding]:
    for file in release.derived(embedded_files):
        for config in file.content.documents if "scrape_timeout" in file.text and not file.secret else ():
            jobs = [job for _, job in select(config, "scrape_configs", "*")]
            default = dig_text(config, "global", "scrape_interval")
            for scrape in (dig(config, "global"), *jobs):
                timeout = dig_text(scrape, "scrape_timeout")
                interval = dig_text(scrape, "scrape_interval") or default or _PROMETHEUS_INTERVAL
                if _is_longer(timeout, interval):
                    job = dig_text(scrape, "job_name") or "global"
                    message = (
                        f"in {file.key}, {job} has scrape_timeout {timeout} and scrape_interval {interval}"
                    )
                    # Other programs read this format, and some of them shorten the timeout.
                    yield SCRAPE_TIMEOUT.finding(file.owner, file.path, message, severity=Severity.WARNING)


def _is_longer(timeout: str, interval: str) -> bool:
    return _seconds(timeout) > _seconds(interval) > 0


def _seconds(duration: str) -> float:
    """Return the length of a Prometheus duration such as `1m30s`, or 0 for any other text."""
    if _TERM.sub("", duration):
        return 0
    return round(sum(int(count) * _SECONDS[unit] for count, unit in _TERM.findall(duration)), 3)
