"""One-sided operations complete, and locks on windows are released."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from archive import Fault, Process, Record, Trace
from handles import Handles

ALL_RANKS = 0xFFFF_FFFF
OPERATIONS = "RmaPut", "RmaGet", "RmaAtomic"
COMPLETIONS = "RmaOpCompleteBlocking", "RmaOpCompleteNonBlocking"
LOCKINGS = "RmaRequestLock", "RmaAcquireLock"
OTHERS = (
    "RmaOpTest",
    "RmaOpCompleteRemote",
    "RmaReleaseLock",
    "RmaTryLock",
    "RmaSync",
    "RmaGroupSync",
    "RmaWaitChange",
)


@dataclass
class Access:
    """One process's dealings with one window."""

    # Operations that complete together may share a number.
    under_way: dict[int, Record] = field(default_factory=dict)
    not_remotely_complete: set[int] = field(default_factory=set)
    locks: dict[tuple[int, int], Record] = field(default_factory=dict)

    def follow(self, record: Record) -> None:
        if hasattr(record.event, "matching_id"):
            self._follow_operation(record, record.event.matching_id)
        elif record.kind in (*LOCKINGS, "RmaReleaseLock"):
            self._follow_lock(record, (record.event.remote, record.event.lock_id))

    def _follow_operation(self, record: Record, number: int) -> None:
        if record.kind in OPERATIONS:
            self.under_way[number] = record
            self.not_remotely_complete.add(number)
        elif record.kind == "RmaOpCompleteRemote":
            is_open = number in self.not_remotely_complete
            record.require(is_open, f"operation {number} is not under way")
            self.not_remotely_complete.remove(number)
        else:
            is_open = number in self.under_way
            record.require(is_open, f"operation {number} is not under way")
            if record.kind in COMPLETIONS:
                del self.under_way[number]

    def _follow_lock(self, record: Record, lock: tuple[int, int]) -> None:
        held = self.locks.pop(lock, None)
        if record.kind == "RmaReleaseLock":
            record.require(held, "the window is not locked")
            return
        is_granted = held and (held.kind, record.kind) == LOCKINGS
        record.require(not held or is_granted, f"the window is locked since {held}")
        self.locks[lock] = record


def check(trace: Trace, handles: Handles, is_whole: bool) -> None:
    accesses: defaultdict[tuple[Any, Process], Access] = defaultdict(Access)
    for record in trace.of(*OPERATIONS, *COMPLETIONS, *LOCKINGS, *OTHERS):
        event = record.event
        ranks = handles.use(record, event.win)
        if (
            record.kind in OPERATIONS
            or getattr(event, "remote", ALL_RANKS) != ALL_RANKS
        ):
            ranks.peer(record, event.remote)
        if record.kind == "RmaGroupSync":
            for member in trace.members(event.group, record.location):
                is_member = member.process in ranks.own
                record.require(is_member, f"{member} is not in the window")
        accesses[event.win, record.process].follow(record)
        trace.matched["one-sided operations"] += record.kind in OPERATIONS
        trace.matched["window locks"] += record.kind == "RmaReleaseLock"
    for access in accesses.values() if is_whole else ():
        for record in access.under_way.values():
            raise Fault(f"{record}: the operation never completes")
        for record in access.locks.values():
            raise Fault(f"{record}: the window is never unlocked")
