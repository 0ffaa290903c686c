"""When a time trigger is due. Times are seconds since 1970."""

import math
from datetime import datetime, tzinfo
from typing import NamedTuple

from cronsim import CronSim

from syncd.core.definitions.paths.model import WEEK, Document

# A firing is on time for the whole of its minute.
GRACE_SECONDS = 60


class Schedule(NamedTuple):
    trigger: Document
    zone: tzinfo
    since: float  # `every` counts from here

    def after(self, moment: float) -> float | None:
        """A time that a change of clocks skips is due right after it, and one that it repeats is due once."""
        if every := self.trigger.get("every"):
            return float(self.since + (math.floor(max(moment - self.since, 0) / every) + 1) * every)
        times = (
            one.timestamp()
            for one in CronSim(as_cron(self.trigger), datetime.fromtimestamp(moment, self.zone))
        )
        return next((one for one in times if one > moment), None)

    def due(self, last: float, now: float) -> float | None:
        """The one firing to make now, given that all up to `last` are dealt with."""
        latest, moment = None, self.after(max(last, now - GRACE_SECONDS))
        while moment is not None and moment <= now:
            latest, moment = moment, self.after(moment)
        if latest is None and self.trigger.get("missed") == "run_once":
            missed = self.after(last)
            return missed if missed is not None and missed <= now else None
        return latest


def as_cron(trigger: Document) -> str:
    if "cron" in trigger:
        return str(trigger["cron"])
    hour, minute = map(int, trigger["time"].split(":"))
    days = ",".join(
        str((WEEK.index(day) + 1) % 7) for day in trigger.get("days", ())
    )  # cron's Sunday is 0.
    return f"{minute} {hour} * * {days or '*'}"
