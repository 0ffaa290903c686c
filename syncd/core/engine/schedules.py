"""When a time trigger is due. Times are seconds since 1970."""

import math
from datetime import datetime, tzinfo
from typing import NamedTuple

from cronsim import CronSim

from syncd.core.definitions.constants import WEEK
from syncd.core.definitions.documents import Document

# A firing is on time for the whole of its minute.
GRACE_SECONDS = 60


class Schedule(NamedTuple):
    trigger: Document
    zone: tzinfo
    since: float  # `every` counts from here

    def after(self, moment: float) -> float | None:
        """Return the first scheduled time after `moment`.

        A time that a change of clocks skips is due right after it, and one that it repeats is due
        once.
        """
        every = self.trigger.get("every")
        if every:
            periods = math.floor(max(moment - self.since, 0) / every)
            return float(self.since + (periods + 1) * every)
        start = datetime.fromtimestamp(moment, self.zone)
        for time in CronSim(_to_cron(self.trigger), start):
            if time.timestamp() > moment:
                return time.timestamp()
        return None

    def due(self, last: float, now: float) -> float | None:
        """Return the one time to fire for now, given that all up to `last` are dealt with."""
        latest = None
        moment = self.after(max(last, now - GRACE_SECONDS))
        while moment is not None and moment <= now:
            latest = moment
            moment = self.after(moment)
        if latest is None and self.trigger.get("missed") == "run_once":
            missed = self.after(last)
            if missed is not None and missed <= now:
                return missed
        return latest


def _to_cron(trigger: Document) -> str:
    if "cron" in trigger:
        return str(trigger["cron"])
    hour, minute = map(int, trigger["time"].split(":"))
    # Our week starts on Monday, and cron's Sunday is 0.
    days = [str((WEEK.index(day) + 1) % 7) for day in trigger.get("days", ())]
    return f"{minute} {hour} * * {','.join(days) or '*'}"
