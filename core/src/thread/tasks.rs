//! Tasks, which a thread runs in the middle of other work.
//!
//! A task's call paths are under `TASKS`, wherever it ran, so recursion does not deepen the tree.
//! A task that another interrupts takes its visits out of their nodes, which stops their clocks and
//! frees the nodes. The visits of the thread's own work stay open, and a stub below them gets the
//! time of whichever task is running.

mod constructs;
mod locks;

use std::mem::{replace, take};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use tactus_sdk::threads::{Task, ThreadEvent};
use tactus_sdk::{Event, Paradigm, RegionId, RegionKind};

use super::visits::Folded;
use super::{Thread, Visit};
use crate::clock;
use crate::definitions::define_own;
use crate::metrics::{self, Readings};
use crate::tree::{Node, Presence};

static TASKS: LazyLock<RegionId> =
    LazyLock::new(|| define_own("TASKS", Paradigm::OpenMp, RegionKind::Artificial));
/// Of the node of that region.
const TASKS_DEPTH: u32 = 2;

/// How many of a thread's tasks and constructs are outside its innermost team or task.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    tasks: usize,
    constructs: usize,
}

/// A visit of a task that has been interrupted.
struct Suspended {
    node: &'static Node,
    stack_pointer: usize,
    ticks_so_far: u64,
}

/// A task that is on the thread's stack, and the state of what it interrupted.
struct Running {
    task: Task,
    note: [u64; 2],
    node: &'static Node,
    stub: &'static Node,
    outer_current: &'static Node,
    outer_base: &'static Node,
    outer_folded: Vec<Folded>,
    outer_constructs: usize,
    /// Where the visits that it interrupted begin in [`Tasks::suspended`].
    outer_visits: usize,
}

/// A thread's dealings with tasks.
#[derive(Default)]
pub(super) struct Tasks {
    running: Vec<Running>,
    suspended: Vec<Suspended>,
    constructs: Vec<constructs::Construct>,
    scope: Scope,
    root: Option<&'static Node>,
    generation: u32,
    locks: locks::Locks,
}

impl Thread<'_> {
    /// The bits of a task's generation. It begins again at 1 after the highest.
    pub const GENERATION_BITS: u32 = 28;

    /// The calling thread creates a task.
    pub fn create_task(&mut self) -> Task {
        let (team, creator) = self.seat();
        let generation = self.state.tasks.generation % ((1 << Self::GENERATION_BITS) - 1) + 1;
        self.state.tasks.generation = generation;
        let task = Task { team, creator, generation };
        self.announce(Event::Thread(ThreadEvent::TaskCreate(task)));
        task
    }

    /// The calling thread starts a task, or goes on with an untied one that was put aside. The note
    /// is kept for the adapter. Returns false, and does nothing, during a pause.
    pub fn begin_task(
        &mut self,
        task: Task,
        region: RegionId,
        is_new: bool,
        note: [u64; 2],
    ) -> bool {
        if self.is_paused() {
            return false;
        }
        let now = clock::now();
        self.read_metrics_at_entry(now, None);
        let root = self.tasks_root();
        let outer_visits = self.state.tasks.suspended.len();
        if let Some(stub) = self.state.tasks.running.last().map(|interrupted| interrupted.stub) {
            self.close_stub(stub, now);
            self.suspend_visits(now);
        }
        let state = &mut *self.state;
        let own_work = state.tasks.running.first().map_or(state.current, |it| it.outer_current);
        let [stub, node] =
            [own_work, root].map(|parent| state.branches.child(parent, region, Presence::Visited));
        let constructs = state.tasks.constructs.len();
        state.tasks.running.push(Running {
            task,
            note,
            node,
            stub,
            outer_current: replace(&mut state.current, node),
            outer_base: replace(&mut state.base, root),
            outer_folded: take(&mut state.folded),
            outer_constructs: replace(&mut state.tasks.scope.constructs, constructs),
            outer_visits,
        });
        node.open(now, Node::OUTERMOST);
        self.open_stub(stub, now);
        let event = if is_new {
            ThreadEvent::TaskBegin(task, region)
        } else {
            ThreadEvent::TaskSwitch(task)
        };
        self.publish(now, Event::Thread(event));
        if self.state.is_observed {
            self.observe_entry(now, region, Some(node));
        }
        true
    }

    /// The note of the task that the calling thread runs in its innermost team, if any.
    pub fn running_task(&self) -> Option<[u64; 2]> {
        let tasks = &self.state.tasks;
        tasks.running[tasks.scope.tasks..].last().map(|running| running.note)
    }

    /// That task has ended or, if it is untied, is put aside.
    pub fn end_task(&mut self, is_complete: bool) {
        if self.running_task().is_some() {
            self.end_task_at(clock::now(), is_complete);
            self.look_out_for_join();
        }
    }

    fn end_task_at(&mut self, now: u64, is_complete: bool) {
        self.exit_at(Visit(TASKS_DEPTH), now);
        let state = &mut *self.state;
        let Some(ended) = state.tasks.running.pop() else { return };
        state.tasks.constructs.truncate(state.tasks.scope.constructs);
        state.tasks.scope.constructs = ended.outer_constructs;
        (state.current, state.base) = (ended.outer_current, ended.outer_base);
        state.folded = ended.outer_folded;
        if is_complete {
            self.publish(now, Event::Thread(ThreadEvent::TaskEnd(ended.task, ended.node.region)));
        } else {
            // A task is one visit, which counts where it ends.
            ended.node.visits.store(ended.node.visits.load(Relaxed) - 1, Relaxed);
        }
        self.read_metrics_at_exit(now, None);
        self.close_stub(ended.stub, now);
        self.resume_visits(ended.outer_visits, now);
        let interrupted = self.state.tasks.running.last().map(|it| (it.task, it.stub));
        interrupted.inspect(|(_, stub)| self.open_stub(stub, now));
        let next = match interrupted.filter(|_| self.running_task().is_some()) {
            Some((task, _)) => task,
            None => Task { team: ended.task.team, creator: self.seat().1, generation: 0 },
        };
        self.publish(now, Event::Thread(ThreadEvent::TaskSwitch(next)));
        // The governor may have switched off a function that was interrupted.
        self.find_switched_off_visits();
        if self.state.switched_off_depth.is_some() && !self.is_paused() {
            self.close_switched_off(now);
        }
    }

    /// The thread enters a team, where it has no task and no construct yet.
    pub(super) fn begin_scope(&mut self) -> Scope {
        let tasks = &mut self.state.tasks;
        let inner = Scope { tasks: tasks.running.len(), constructs: tasks.constructs.len() };
        replace(&mut tasks.scope, inner)
    }

    pub(super) fn end_scope(&mut self, outer: Scope, time: u64) {
        while self.running_task().is_some() {
            self.end_task_at(time, true);
        }
        let tasks = &mut self.state.tasks;
        tasks.constructs.truncate(replace(&mut tasks.scope, outer).constructs);
    }

    fn suspend_visits(&mut self, now: u64) {
        for node in self.state.current.and_callers().take_while(|it| it.depth > TASKS_DEPTH) {
            node.time.store(node.time.load(Relaxed).wrapping_add_unsigned(now), Relaxed);
            self.readings().inspect(|readings| readings.end(node));
            self.state.tasks.suspended.push(Suspended {
                node,
                stack_pointer: node.stack_pointer.load(Relaxed),
                ticks_so_far: now.wrapping_sub(node.entered.load(Relaxed)),
            });
        }
    }

    fn resume_visits(&mut self, first: usize, now: u64) {
        for &Suspended { node, stack_pointer, ticks_so_far } in &self.state.tasks.suspended[first..]
        {
            node.stack_pointer.store(stack_pointer, Relaxed);
            node.entered.store(now.wrapping_sub(ticks_so_far), Relaxed);
            node.time.store(node.time.load(Relaxed).wrapping_sub_unsigned(now), Relaxed);
            self.readings().inspect(|readings| readings.begin(node));
        }
        self.state.tasks.suspended.truncate(first);
    }

    fn open_stub(&self, stub: &Node, now: u64) {
        stub.open(now, Node::OUTERMOST);
        self.readings().inspect(|readings| readings.begin(stub));
    }

    fn close_stub(&self, stub: &Node, now: u64) {
        stub.close(now);
        self.readings().inspect(|readings| readings.end(stub));
    }

    fn readings(&self) -> Option<&Readings> {
        self.state.readings.as_ref().filter(|_| metrics::are_running())
    }

    fn tasks_root(&mut self) -> &'static Node {
        self.state.tasks.root.get_or_insert_with(|| {
            self.state.branches.child(self.location.root, *TASKS, Presence::Apart)
        })
    }
}
