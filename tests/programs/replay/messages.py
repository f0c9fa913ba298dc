"""Each send has its receive.

Between two processes, messages with one communicator and tag do not overtake each other: the
nth that was sent goes to the nth receive that was posted, whichever completes first.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from archive import Fault, Process, Record, Trace
from handles import Handles
from request_ends import Requests


@dataclass
class Channel:
    sends: list[Record] = field(default_factory=list)
    receives: list[Record] = field(default_factory=list)

    def has_order(self) -> bool:
        """MPI gives none to the calls of different threads."""
        ends = self.sends, self.receives
        return all(len({record.location for record in end}) <= 1 for end in ends)


def channels(trace: Trace, handles: Handles, requests: Requests) -> list[Channel]:
    found: defaultdict[tuple[Any, int, Process, Process], Channel]
    found = defaultdict(Channel)
    for record in trace.of("MpiSend", "MpiIsend", "MpiRecv", "MpiIrecv"):
        event = record.event
        ranks = handles.use(record, event.communicator, requests.start_of.get(record))
        envelope = event.communicator, event.msg_tag
        if record.kind in ("MpiRecv", "MpiIrecv"):
            sender = ranks.peer(record, event.sender)
            found[*envelope, sender, record.process].receives.append(record)
        elif record not in requests.cancelled:
            receiver = ranks.peer(record, event.receiver)
            found[*envelope, record.process, receiver].sends.append(record)
    for channel in found.values():
        channel.receives.sort(key=lambda it: requests.start_of.get(it, it).position)
    return list(found.values())


def check(trace: Trace, found: list[Channel], unreceived: int) -> None:
    """`unreceived` sends are expected to have no receive, as when that was freed or failed."""
    left_over = [send for channel in found for send in _match(trace, channel)]
    if len(left_over) > unreceived:
        send = left_over[unreceived]
        raise Fault(f"{send}: the message with tag {send.event.msg_tag} has no receive")
    if len(left_over) < unreceived:
        raise Fault(f"{len(left_over)} sends have no receive, and not {unreceived}")


def _match(trace: Trace, channel: Channel) -> list[Record]:
    sends, receives = channel.sends, channel.receives
    if not channel.has_order():
        for end in sends, receives:
            end.sort(key=lambda it: (it.event.msg_length, it.position))
    left_over: list[Record] = []
    waiting = iter(sends)
    for receive in receives:
        tag, length = receive.event.msg_tag, receive.event.msg_length
        for send in waiting:
            if send.event.msg_length == length:
                break
            left_over.append(send)
            receive.require(
                len(left_over) <= len(sends) - len(receives),
                f"has {length} bytes, but its {send} has {send.event.msg_length}",
            )
        else:
            raise Fault(f"{receive}: the message with tag {tag} has no send")
        receive.require(send.time <= receive.time, f"arrives before its {send}")
        trace.matched["messages"] += 1
        trace.matched["message bytes"] += length
    return left_over + list(waiting)
