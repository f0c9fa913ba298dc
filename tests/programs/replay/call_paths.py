"""A call tree with values for each location, whether measured or rebuilt."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

BYTES = (
    "bytes_sent",
    "bytes_received",
    "bytes_put",
    "bytes_get",
    "io_bytes_read",
    "io_bytes_written",
)
Place = tuple[str, str]
"""The names of a process and of its location. Locations of one name are added up."""


class Region(NamedTuple):
    name: str
    file: str = ""
    line: int = 0


THREADS = Region("THREADS")
TASKS = Region("TASKS")
COLLAPSE = Region("COLLAPSE")
PAUSE = Region("MEASUREMENT OFF")
FLUSH = Region("TRACE BUFFER FLUSH")


@dataclass(eq=False)
class CallPath:
    region: Region
    parent: "CallPath | None" = None
    children: dict[Region, "CallPath"] = field(default_factory=dict)
    counts: Counter[tuple[str, Place]] = field(default_factory=Counter)
    """Visits and bytes."""
    seconds: dict[Place, float] = field(default_factory=dict)
    """With the callees."""

    def __str__(self) -> str:
        if self.parent is None:
            return "the root"
        above = f"{self.parent}/" if self.parent.parent else ""
        return above + self.region.name

    def child(self, region: Region) -> "CallPath":
        if region not in self.children:
            self.children[region] = CallPath(region, self)
        return self.children[region]

    def add_time(self, place: Place, seconds: float) -> None:
        self.seconds[place] = self.seconds.get(place, 0.0) + seconds

    def absorb(self, other: "CallPath") -> None:
        """Adds another path's own values."""
        self.counts.update(other.counts)
        for place, seconds in other.seconds.items():
            self.add_time(place, seconds)

    def absorb_bytes(self, other: "CallPath") -> None:
        for key, count in other.counts.items():
            if key[0] in BYTES:
                self.counts[key] += count

    def and_callers(self) -> Iterator["CallPath"]:
        """The paths whose time includes this one's. The root's does not include the tasks'."""
        path: CallPath | None = self
        while path:
            yield path
            path = None if path.region == TASKS else path.parent

    def walk(self) -> Iterator["CallPath"]:
        """This path and all below it, callers first."""
        waiting = [self]
        while waiting:
            path = waiting.pop()
            yield path
            waiting.extend(path.children.values())
