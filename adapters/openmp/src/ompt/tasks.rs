//! Tasks. All that is known of one fits in the runtime's word for the tool, so none needs memory.
//!
//! Clang cuts an untied task into parts at its scheduling points. Each part runs to its end on one
//! thread, and then the runtime switches back to the task that it interrupted.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use tactus_core::Thread;
use tactus_sdk::RegionId;
use tactus_sdk::threads::Task;

use super::teams::SYNC_TASKGROUP;
use super::worksharing::scope;
use super::{SCOPE_BEGIN, is_lost, site};
use crate::constructs::Construct;
use crate::constructs::Interface::Ompt;
use crate::groups::Group;

const FLAG_EXPLICIT: c_int = 1 << 2;
const FLAG_TASKWAIT: c_int = 1 << 4;
const FLAG_UNTIED: c_int = 1 << 28;

const COMPLETE: c_int = 1;
const YIELD: c_int = 2;
const CANCEL: c_int = 3;
const DETACH: c_int = 4;
const SWITCH: c_int = 7;
const TASKWAIT_COMPLETE: c_int = 8;

/// From the lowest bit: generation, creator, region and three flags. All but the flag `FORKS` are 0
/// for an implicit task and for one that is not recorded.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(super) struct TaskData(u64);

impl TaskData {
    const CREATOR_SHIFT: u32 = Thread::GENERATION_BITS;
    const REGION_SHIFT: u32 = Self::CREATOR_SHIFT + 12;
    const FLAGS_SHIFT: u32 = 61;
    const IS_UNTIED: u64 = 1 << 61;
    const HAS_STARTED: u64 = 1 << 62;
    /// It waits for a team that it forked and that is recorded.
    const FORKS: u64 = 1 << 63;

    fn new(task: Task, region: RegionId, is_untied: bool) -> Self {
        let data = Self(
            u64::from(task.generation)
                | u64::from(task.creator) << Self::CREATOR_SHIFT
                | u64::from(region.0) << Self::REGION_SHIFT
                | if is_untied { Self::IS_UNTIED } else { 0 },
        );
        let fits = data.creator() == task.creator && data.region() == region;
        if fits { data } else { Self::default() }
    }

    fn bits(self, from: u32, to: u32) -> u32 {
        ((self.0 & ((1 << to) - 1)) >> from) as u32
    }

    fn creator(self) -> u32 {
        self.bits(Self::CREATOR_SHIFT, Self::REGION_SHIFT)
    }

    fn region(self) -> RegionId {
        RegionId(self.bits(Self::REGION_SHIFT, Self::FLAGS_SHIFT))
    }

    /// Tells it from the team's other recorded tasks. It is 0 for all others.
    fn key(self) -> u64 {
        self.0 & !(Self::HAS_STARTED | Self::FORKS)
    }

    pub fn begin_fork(&mut self) {
        self.0 |= Self::FORKS;
    }

    /// Returns whether there was one.
    pub fn end_fork(&mut self) -> bool {
        let forks = self.0 & Self::FORKS != 0;
        self.0 &= !Self::FORKS;
        forks
    }

    /// Its note in core is its key and that of the task that it interrupts.
    fn begin(self, thread: &mut Thread) -> bool {
        let interrupted = thread.running_task().map_or(0, |[key, _]| key);
        let generation = self.bits(0, Self::CREATOR_SHIFT);
        let task = Task { team: thread.seat().0, creator: self.creator(), generation };
        let is_new = self.0 & Self::HAS_STARTED == 0;
        thread.begin_task(task, self.region(), is_new, [self.key(), interrupted])
    }
}

/// The runtime says that a task is running. It has not reported the end of an untied task's last part
/// if another thread was still returning from an earlier one, and tells that thread instead.
pub(super) fn note_running(thread: &mut Thread, task: Option<&TaskData>) {
    let Some(running) = task.map(|task| task.key()) else { return };
    while let Some([key, interrupted]) = thread.running_task()
        && key & TaskData::IS_UNTIED != 0
        && key != running
        && interrupted == running
    {
        thread.end_task(true);
    }
}

pub(super) extern "C" fn create(
    _creator: *const TaskData,
    _frame: *const c_void,
    new: Option<&mut TaskData>,
    flags: c_int,
    _has_dependences: c_int,
    return_address: usize,
) {
    if flags & FLAG_TASKWAIT != 0 {
        return scope((Group::Taskwait, Construct::Taskwait, None), SCOPE_BEGIN, return_address);
    }
    let Some(new) = new.filter(|_| flags & FLAG_EXPLICIT != 0) else { return };
    let is_untied = flags & FLAG_UNTIED != 0;
    let (kind, creation) = match is_untied {
        true => (Construct::UntiedTask, Construct::CreateUntiedTask),
        false => (Construct::Task, Construct::CreateTask),
    };
    let data = Group::Task.record_use(|thread| {
        let running = thread.running_task().map(|[key, _]| TaskData(key));
        let helper = running.filter(|it| it.key() != 0 && is_lost(return_address));
        let (region, task) = if let Some(site) = Construct::Taskloop.innermost(thread, Ompt) {
            (kind.region(thread, site), thread.create_task())
        } else if let Some(helper) = helper {
            // The runtime has a long taskloop's tasks made by tasks of its own.
            (helper.region(), thread.create_task())
        } else {
            let site = site(return_address)?;
            creation.open(thread, site);
            let task = thread.create_task();
            thread.close_construct();
            (kind.region(thread, site), task)
        };
        Some(TaskData::new(task, region, is_untied))
    });
    *new = data.flatten().unwrap_or_default();
}

/// The two pointers may be the same.
pub(super) unsafe extern "C" fn schedule(prior: *mut TaskData, status: c_int, next: *mut TaskData) {
    if status == TASKWAIT_COMPLETE {
        Group::Taskwait.record(|thread| Construct::Taskwait.close(thread, Ompt));
        return;
    }
    // SAFETY: each is null or a live task's word.
    let [from, to] = [prior, next].map(|it| unsafe { it.as_ref() }.copied().unwrap_or_default());
    match status {
        SWITCH | YIELD if from.key() | to.key() != 0 => {
            let has_begun = Group::Task.record(|thread| switch(thread, from, to));
            if has_begun == Some(true) {
                // SAFETY: as above. It has a key, so it is not null.
                unsafe { (*next).0 |= TaskData::HAS_STARTED };
            }
        }
        // A task that is cancelled before it starts is reported here too.
        COMPLETE | CANCEL | DETACH if from.0 & TaskData::HAS_STARTED != 0 => {
            Group::Task.record(|thread| {
                note_running(thread, Some(&from));
                let is_running = thread.running_task().is_some_and(|[key, _]| key == from.key());
                // One that is cancelled between two parts needs a last one to end in.
                if is_running || (status == CANCEL && from.begin(thread)) {
                    thread.end_task(true);
                }
            });
            // Once a taskgroup is cancelled, the end of each part is reported like this.
            // SAFETY: as above.
            unsafe { *prior = TaskData::default() };
        }
        _ => {}
    }
}

/// Returns whether it has begun a task.
fn switch(thread: &mut Thread, from: TaskData, to: TaskData) -> bool {
    note_running(thread, Some(&from));
    // Where the next part runs at once, the runtime switches from the task to itself: at the end of
    // one part, and again at the start of the next.
    let ends_part = thread.running_task().is_some_and(|[key, interrupted]| {
        let is_return = to.key() == interrupted || to.key() == key;
        key == from.key() && key & TaskData::IS_UNTIED != 0 && is_return
    });
    if ends_part {
        thread.end_task(false);
    }
    !ends_part && to.key() != 0 && to.begin(thread)
}

thread_local! {
    /// Of the taskgroup that the thread has begun last, until one ends.
    static TASKGROUP: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn note_taskgroup(endpoint: c_int, return_address: usize) {
    TASKGROUP.set(if endpoint == SCOPE_BEGIN { return_address } else { 0 });
}

/// Where the runtime gives none, that of the taskgroup which Clang puts around it serves.
pub(super) fn address_of_taskloop(return_address: usize) -> usize {
    if is_lost(return_address) { TASKGROUP.get() } else { return_address }
}

/// Only the wait at the end of a taskgroup is a region. The rest of it is work.
pub(super) extern "C" fn sync_region_wait(
    kind: c_int,
    endpoint: c_int,
    _parallel: *const c_void,
    task: Option<&TaskData>,
    return_address: usize,
) {
    if kind == SYNC_TASKGROUP {
        Group::Task.record(|thread| note_running(thread, task));
        scope((Group::Taskwait, Construct::Taskgroup, None), endpoint, return_address);
    }
}
