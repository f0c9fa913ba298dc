"""Reads and writes complete, with no more bytes than they asked for."""

from typing import Any

from archive import Fault, Process, Record, Trace
from handles import Handles

UNKNOWN_SIZE = 2**64 - 1
STEPS = (
    "IoOperationBegin",
    "IoOperationIssued",
    "IoOperationTest",
    "IoOperationComplete",
    "IoOperationCancelled",
)


def check(trace: Trace, handles: Handles, is_whole: bool) -> dict[Record, Record]:
    """Returns the beginning of each completion."""
    begin_of = {}
    under_way: dict[tuple[Any, Process, int], Record] = {}
    for record in trace.of(*STEPS, "IoSeek"):
        event = record.event
        handles.use(record, event.handle)
        if record.kind == "IoSeek":
            continue
        number = event.matching_id
        key = event.handle, record.process, number
        if record.kind == "IoOperationBegin":
            is_new = key not in under_way
            record.require(is_new, f"operation {number} is still under way")
            under_way[key] = record
            continue
        record.require(key in under_way, f"operation {number} is not under way")
        if record.kind == "IoOperationCancelled":
            del under_way[key]
        elif record.kind == "IoOperationComplete":
            begin = begin_of[record] = under_way.pop(key)
            asked, done = begin.event.bytes_request, event.bytes_result
            record.require(
                done <= asked or done == UNKNOWN_SIZE,
                f"has {done} bytes of the {asked} that were asked for",
            )
    for record in under_way.values() if is_whole else ():
        raise Fault(f"{record}: the operation never completes")
    trace.matched["file operations"] = len(begin_of)
    return begin_of
