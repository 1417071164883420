"""Checks CronJobs: schedules, time zones and the template of their Jobs."""

from collections.abc import Iterator

from harness.gocompat.cron import schedule_problem
from harness.gocompat.times import is_time_zone
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.table import at, of
from harness.rules.api.tables.metadata import final_name
from harness.rules.api.values import forbidden, must, not_negative, one_of, required

# The controller adds 11 characters to name a Job, whose name must fit a label.
_LONGEST_NAME = 52
_ZONE_IN_SCHEDULE_UNTIL = 28


def _name(cron_job: Node) -> Iterator[FieldFault]:
    name = final_name(cron_job)
    if name and len(name.value) > _LONGEST_NAME:
        message = f"{name} has {len(name.value)} characters, and a CronJob's may have {_LONGEST_NAME}"
        yield name.fault(ids.INVALID_NAME, message, f'shorten it: `trunc {_LONGEST_NAME} | trimSuffix "-"`')


def _schedule(node: Node) -> Iterator[FieldFault]:
    schedule, problem = node.value, None
    if schedule.startswith(("TZ=", "CRON_TZ=")):
        zone, _, schedule = schedule.partition("=")[2].partition(" ")
        schedule = schedule.strip()
        if node.minor > _ZONE_IN_SCHEDULE_UNTIL or node.up["timeZone"]:
            problem = "a time zone belongs in the field timeZone"
        elif zone not in ("", "Local") and not is_time_zone(zone):
            problem = "its time zone is unknown"
    if problem := problem or schedule_problem(schedule):
        yield node.fault(ids.INVALID_SCHEDULE, f"{node} can't be used: {problem}")


_time_zone = must(
    ids.INVALID_SCHEDULE,
    is_time_zone,
    "is not in the time zone database",
    "use a name like Europe/Berlin or Etc/UTC, or leave the field out",
)
_not_manual = must(ids.FORBIDDEN, lambda manual: not manual, "is not supported in a CronJob")

TABLE = (
    of("batch.CronJob", _name),
    of(
        "batch.CronJobSpec",
        at("jobTemplate.spec.selector", forbidden("in a CronJob: each Job gets a selector of its own")),
        at("jobTemplate.spec.manualSelector", _not_manual),
        schedule=(required, _schedule),
        timeZone=_time_zone,
        concurrencyPolicy=one_of("Allow", "Forbid", "Replace"),
        startingDeadlineSeconds=not_negative,
        successfulJobsHistoryLimit=not_negative,
        failedJobsHistoryLimit=not_negative,
    ),
)
