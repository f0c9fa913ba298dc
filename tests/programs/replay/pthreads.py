"""A thread is created, begins, ends and is joined in that order, each at most once."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from archive import Fault, Location, Process, Record, Trace, label

NO_NUMBER = 2**64 - 1
LIFE = "ThreadCreate", "ThreadBegin", "ThreadEnd", "ThreadWait"


def check(trace: Trace, is_whole: bool) -> None:
    lives: defaultdict[tuple[Process, Any, int], dict[str, Record]] = defaultdict(dict)
    running: dict[Location, Record] = {}
    for record in trace.of(*LIFE):
        contingent, number = record.event.thread_contingent, record.event.sequence_count
        record.require(
            record.location in trace.members(contingent.group, record.location),
            f"the location is no member of {label(contingent)}",
        )
        if record.kind == "ThreadBegin":
            begin = running.setdefault(record.location, record)
            record.require(begin is record, f"the location is in use since {begin}")
            trace.matched["pthreads"] += 1
        elif record.kind == "ThreadEnd":
            record.require(record.location in running, "no thread has begun here")
            begun = running.pop(record.location).event.sequence_count
            # A detached thread may end without a number.
            record.require(number in (begun, NO_NUMBER), f"thread {begun} began here")
        if number != NO_NUMBER:
            life = lives[record.process, contingent, number]
            first = life.setdefault(record.kind, record)
            record.require(first is record, f"thread {number} already had {first}")
    if not is_whole:
        return
    for record in running.values():
        raise Fault(f"{record}: the thread never ends")
    for (process, _, number), life in lives.items():
        for earlier, later in pairwise(LIFE):
            if later in life and (earlier in life or not process.has_paused):
                life[later].require(
                    earlier in life and life[earlier].time <= life[later].time,
                    f"thread {number} has had no {earlier}",
                )
        trace.matched["joined pthreads"] += "ThreadWait" in life
