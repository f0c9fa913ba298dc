"""A task is created once, runs on one member of its team at a time, and completes once.

In a profile its call paths are below `TASKS`, with one visit where it completes and no time while
it is suspended. Each stretch that it runs is also a visit below the thread's own call path.
"""

from dataclasses import dataclass
from typing import Any

from archive import Fault, Record, Trace
from call_paths import CallPath
from strands import Strand, Thread, Visit


@dataclass(eq=False, kw_only=True)
class Task(Strand):
    creation: Record
    resumed: Record | None = None
    """While it runs."""
    own_path: CallPath | None = None
    """That of its outermost region, once it has entered that."""


class Tasks:
    def __init__(self, trace: Trace, root: CallPath) -> None:
        self._trace, self._root = trace, root
        self._live: dict[tuple[Any, ...], Task] = {}

    def create(self, record: Record, thread: Thread) -> None:
        key = _, creator, generation = self._key(record, thread)
        record.require(creator is record.location, f"the task is {creator}'s to create")
        record.require(generation and key not in self._live, "the task exists already")
        self._live[key] = Task(self._root, creation=record)

    def switch(self, record: Record, thread: Thread) -> None:
        key = _, creator, generation = self._key(record, thread)
        membership = thread.memberships[-1]
        _suspend(record, thread)
        if generation == 0:
            record.require(creator is record.location, f"that is {creator}'s own task")
            membership.current = membership.implicit
        else:
            is_live = key in self._live
            record.require(is_live, "the task was not created, or is complete")
            task = membership.current = self._live[key]
            if task.resumed:
                raise Fault(f"{record}: the task is running on {task.resumed.location}")
        _resume(record, thread)

    def complete(self, record: Record, thread: Thread) -> None:
        task = self._live.pop(self._key(record, thread), None)
        if task is None or task is not thread.strand(record):
            raise Fault(f"{record}: the task is not running here")
        task.require_no_visit(record)
        _suspend(record, thread)
        if task.own_path:
            thread.add_visit(task.own_path, 0)
        thread.memberships[-1].current = None
        self._trace.matched["tasks"] += 1

    def check_end(self) -> None:
        """A task that was cancelled is created and never starts."""
        for task in self._live.values():
            task.creation.require(not task.own_path, "the task never completes")
        self._trace.matched["cancelled tasks"] = len(self._live)

    def _key(self, record: Record, thread: Thread) -> tuple[Any, ...]:
        event, team = record.event, thread.memberships[-1].team
        members = self._trace.members(event.thread_team.group, record.location)
        # Outside parallel regions a thread is a team by itself.
        is_own = team.definition is event.thread_team if team else len(members) == 1
        record.require(is_own, "the location is not in the task's team")
        record.require(
            event.creating_thread < len(members), "the team has no such thread"
        )
        return team, members[event.creating_thread], event.generation_number


def _running(thread: Thread) -> tuple[Task | None, list[Visit]]:
    """The innermost task and its open visits, with those in teams that it has forked."""
    visits = []
    for membership in reversed(thread.memberships):
        if membership.current is None:
            break
        visits += membership.current.open
        if isinstance(membership.current, Task):
            return membership.current, visits
    return None, []


def _suspend(record: Record, thread: Thread) -> None:
    task, visits = _running(thread)
    if task is None:
        return
    for visit in visits:
        thread.add_time(visit.path, record.time - visit.since)
    if task.own_path and task.resumed:
        own_work = next(
            it.implicit for it in thread.memberships if isinstance(it.current, Task)
        )
        stub = own_work.path.child(task.own_path.region)
        thread.add_visit(stub, record.time - task.resumed.time)
    task.resumed = None


def _resume(record: Record, thread: Thread) -> None:
    task, visits = _running(thread)
    if task:
        task.resumed = record
    for visit in visits:
        visit.since = record.time
