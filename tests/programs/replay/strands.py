"""Where each location stands while a trace is replayed."""

from dataclasses import dataclass, field

from archive import Fault, Record
from call_paths import CallPath, Place
from teams import Team


@dataclass
class Visit:
    entry: Record
    path: CallPath
    since: int
    """Its entry, or when its task last resumed."""


@dataclass(eq=False)
class Strand:
    """A thread's own work, or its share of a team's, or a task."""

    base: CallPath
    open: list[Visit] = field(default_factory=list)
    is_inherited: bool = False
    """Whether its base is a call path of another thread, which forked it."""

    @property
    def path(self) -> CallPath:
        return self.open[-1].path if self.open else self.base

    def require_no_visit(self, record: Record) -> None:
        if self.open:
            raise Fault(f"{record}: {self.path.region.name} has not been left")


@dataclass
class Membership:
    team: Team | None
    implicit: Strand
    current: Strand | None
    """None between the end of a task and the next switch."""


@dataclass
class Thread:
    place: Place
    seconds_per_tick: float
    memberships: list[Membership]
    began: Record | None = None
    paused: Record | None = None

    def strand(self, record: Record) -> Strand:
        current = self.memberships[-1].current
        if current is None:
            raise Fault(f"{record}: no task has followed the one that completed")
        return current

    def add_time(self, path: CallPath, ticks: int) -> None:
        path.add_time(self.place, ticks * self.seconds_per_tick)

    def add_visit(self, path: CallPath, ticks: int) -> None:
        path.counts["visits", self.place] += 1
        self.add_time(path, ticks)
