"""Each collective is complete on its communicator or window.

All members start a handle's collectives in one order, blocking or not.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from archive import Fault, Location, Process, Record, Trace, label, name_of
from handles import Handles, Ranks
from request_ends import Requests

NO_ROOT, ROOT_IS_SELF, ROOT_IN_OWN_GROUP = 0xFFFF_FFFF, 0xFFFF_FFFE, 0xFFFF_FFFD
FROM_ROOT = {"BCAST", "SCATTER", "SCATTERV"}
TO_ROOT = {"GATHER", "GATHERV", "REDUCE"}
FROM_ALL_TO_ALL = {"ALLGATHER", "ALLTOALL", "ALLREDUCE", "REDUCE_SCATTER_BLOCK"}
BEGIN_OF = {
    "MpiCollectiveEnd": "MpiCollectiveBegin",
    "RmaCollectiveEnd": "RmaCollectiveBegin",
}


@dataclass
class Part:
    """One process's part in a collective."""

    start: Record
    end: Record
    ranks: Ranks

    @property
    def operation(self) -> str:
        return name_of(self.end.event.collective_op)

    @property
    def is_on_window(self) -> bool:
        return self.end.kind == "RmaCollectiveEnd"

    @property
    def root(self) -> int:
        root = self.end.event.root
        return int(getattr(root, "value", root))

    def could_have_root(self, root: Process) -> bool:
        if self.ranks.is_inter and root in self.ranks.own:
            is_root = root is self.end.process
            return self.root == (ROOT_IS_SELF if is_root else ROOT_IN_OWN_GROUP)
        return self.root == self.ranks.peers.index(root)


Series = dict[tuple[Any, frozenset[Process]], dict[Process, list[Part]]]


def series(trace: Trace, handles: Handles, requests: Requests) -> Series:
    """Each handle's collectives, by process."""
    found: Series = defaultdict(lambda: defaultdict(list))
    begun: defaultdict[Location, list[Record]] = defaultdict(list)
    kinds = *BEGIN_OF, *BEGIN_OF.values(), "NonBlockingCollectiveComplete"
    for record in trace.of(*kinds):
        # The callbacks that `MPI_Finalize` runs may have collectives inside its own.
        stack = begun[record.location]
        if record.kind in BEGIN_OF.values():
            stack.append(record)
            continue
        if record.kind in BEGIN_OF:
            has_begun = stack and stack[-1].kind == BEGIN_OF[record.kind]
            record.require(has_begun, "no such collective has begun")
            start = stack.pop()
        else:
            start = requests.start_of[record]
        is_on_window = record.kind == "RmaCollectiveEnd"
        handle = record.event.win if is_on_window else record.event.communicator
        ranks = handles.use(record, handle, start)
        found[handle, ranks.everyone][record.process].append(Part(start, record, ranks))
    for stack in begun.values():
        if stack:
            raise Fault(f"{stack[-1]}: the collective never ends")
    return found


def check(trace: Trace, found: Series) -> None:
    for (handle, members), by_process in found.items():
        rows = [by_process[it] for it in sorted(members, key=lambda it: it.name)]
        for row in rows:
            row.sort(key=lambda part: part.start.position)
        for parts in zip(*rows):
            _check_one(parts)
            name = "window collectives" if parts[0].is_on_window else "collectives"
            trace.matched[name] += 1
        laggard = min(members, key=lambda process: len(by_process[process]))
        complete = len(by_process[laggard])
        for row in rows:
            if len(row) > complete:
                raise Fault(
                    f"{row[complete].end}: {laggard.name} takes no part in this "
                    f"{row[complete].operation} on {label(handle)}"
                )


def _check_one(parts: tuple[Part, ...]) -> None:
    first = parts[0]
    for part in parts:
        part.end.require(
            (part.operation, part.end.kind) == (first.operation, first.end.kind),
            f"is a {part.operation}, but {first.end} is a {first.operation}",
        )
    root = _root(parts)
    if first.is_on_window:
        return
    sent = sum(part.end.event.size_sent for part in parts)
    received = sum(part.end.event.size_received for part in parts)
    first.end.require(
        sent == received,
        f"this {first.operation}'s members send {sent} bytes and receive {received}",
    )
    for part in parts:
        for source in _sources(part, parts, root):
            part.end.require(
                source.start.time <= part.end.time, f"ends before {source.start}"
            )


def _root(parts: tuple[Part, ...]) -> Part | None:
    first = parts[0]
    if all(part.root == NO_ROOT for part in parts):
        # That is also how a failed collective ends, without bytes.
        if first.operation in FROM_ROOT | TO_ROOT:
            for part in parts:
                part.end.require(not part.end.event.size_sent, "has no root")
        return None
    for root in parts:
        if all(part.could_have_root(root.end.process) for part in parts):
            return root
    roots = ", ".join(f"{part.root} on {part.end.process.name}" for part in parts)
    raise Fault(f"{first.end}: this {first.operation}'s roots disagree: {roots}")


def _sources(part: Part, parts: tuple[Part, ...], root: Part | None) -> list[Part]:
    """Those that must have started before this part can end."""
    peers = [other for other in parts if other.end.process in part.ranks.peers]
    if part.operation == "BARRIER":
        return peers
    if not part.end.event.size_received:
        return []
    if root and part.operation in FROM_ROOT:
        return [root]
    if part.operation in FROM_ALL_TO_ALL | TO_ROOT:
        return [peer for peer in peers if peer.end.event.size_sent]
    return []
