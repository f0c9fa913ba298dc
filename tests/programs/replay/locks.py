"""A lock's holders follow each other, in the order of their numbers.

A holder that takes the lock again keeps its number.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from archive import Process, Record, Trace


@dataclass
class Holding:
    acquired: Record
    released: Record | None = None
    depth: int = 0


def check(trace: Trace, is_whole: bool) -> None:
    locks: defaultdict[tuple[Process, str, int], dict[int, Holding]] = defaultdict(dict)
    for record in trace.of("ThreadAcquireLock", "ThreadReleaseLock"):
        event = record.event
        holdings = locks[record.process, str(event.model), event.lock_id]
        _follow(record, holdings, event.acquisition_order)
    for (process, _, lock), holdings in locks.items():
        trace.matched["lock acquisitions"] += len(holdings)
        if not is_whole:
            continue
        for (number, earlier), (following, later) in pairwise(sorted(holdings.items())):
            later.acquired.require(
                following == number + 1 or process.has_paused,
                f"lock {lock}'s order jumps from {number} to {following}",
            )
            later.acquired.require(
                earlier.released and earlier.released.time <= later.acquired.time,
                f"lock {lock} is still held since {earlier.acquired}",
            )


def _follow(record: Record, holdings: dict[int, Holding], number: int) -> None:
    name = f"number {number} of lock {record.event.lock_id}"
    if record.kind == "ThreadAcquireLock":
        holding = holdings.setdefault(number, Holding(record))
        record.require(
            not holding.released and holding.acquired.location is record.location,
            f"{name} was taken by {holding.acquired}",
        )
        holding.depth += 1
        return
    record.require(number in holdings and holdings[number].depth, f"{name} is not held")
    holding = holdings[number]
    holding.depth -= 1
    if not holding.depth:
        holding.released = record
