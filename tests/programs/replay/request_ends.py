"""Each request of MPI's ends at most once, in the way that fits its start."""

from dataclasses import dataclass

from archive import Process, Record, Trace

END_OF = {
    "MpiIsend": "MpiIsendComplete",
    "MpiIrecvRequest": "MpiIrecv",
    "NonBlockingCollectiveRequest": "NonBlockingCollectiveComplete",
}


@dataclass
class Requests:
    start_of: dict[Record, Record]
    """For each completion and cancellation."""
    cancelled: set[Record]
    """The starts that came to nothing."""


def check(trace: Trace) -> Requests:
    requests = Requests({}, set())
    under_way: dict[tuple[Process, int], Record] = {}
    kinds = *END_OF, *END_OF.values(), "MpiRequestTest", "MpiRequestCancelled"
    for record in trace.of(*kinds):
        number = record.event.request_id
        key = record.process, number
        if record.kind in END_OF:
            record.require(key not in under_way, f"request {number} is still under way")
            under_way[key] = record
            continue
        record.require(key in under_way, f"request {number} is not under way")
        if record.kind == "MpiRequestCancelled":
            start = requests.start_of[record] = under_way.pop(key)
            requests.cancelled.add(start)
        elif record.kind != "MpiRequestTest":
            start = requests.start_of[record] = under_way.pop(key)
            record.require(
                END_OF[start.kind] == record.kind, f"request {number} began as {start}"
            )
    trace.matched["requests"] = len(requests.start_of) - len(requests.cancelled)
    trace.matched["cancelled requests"] = len(requests.cancelled)
    # A program may free a request that is under way.
    trace.matched["unfinished requests"] = len(under_way)
    return requests
