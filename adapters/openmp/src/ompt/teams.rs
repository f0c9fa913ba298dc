//! Parallel regions, and the waits in them.

use std::ffi::{c_int, c_uint};
use std::sync::atomic::Ordering::Relaxed;

use tactus_core::{Team, with_thread, with_worker};

use super::tasks::{self, TaskData};
use super::worksharing::close_cancelled;
use super::{SCOPE_BEGIN, site};
use crate::constructs::Interface::Ompt;
use crate::constructs::{Anchor, Construct, Site};
use crate::groups::Group;

const PARALLEL_LEAGUE: c_int = 1 << 30;

const SYNC_BARRIER: c_int = 1;
const SYNC_IMPLICIT: c_int = 2;
const SYNC_EXPLICIT: c_int = 3;
const SYNC_IMPLEMENTATION: c_int = 4;
const SYNC_TASKWAIT: c_int = 5;
pub(super) const SYNC_TASKGROUP: c_int = 6;
const SYNC_IMPLICIT_WORKSHARE: c_int = 8;
const SYNC_IMPLICIT_PARALLEL: c_int = 9;

/// The runtime's word for the tool in each parallel region. All its threads see it.
type ParallelData = Option<&'static Team>;

#[repr(C)]
pub(super) struct Frame {
    exit: usize,
    /// The frame pointer of the runtime's function that the program called, or 0.
    enter: usize,
}

fn site_of(team: &Team) -> Site {
    Site { anchor: Anchor::LlvmCall, address: team.note.load(Relaxed) }
}

pub(super) extern "C" fn parallel_begin(
    forking_task: Option<&mut TaskData>,
    frame: Option<&Frame>,
    parallel: &mut ParallelData,
    requested_threads: c_uint,
    flags: c_int,
    return_address: usize,
) {
    *parallel = None;
    // A `teams` construct counts as a parallel region. The one that the runtime then starts in each
    // team has no address.
    let unknown = Site { anchor: Anchor::LlvmCall, address: 0 };
    let site = match site(return_address) {
        site if flags & PARALLEL_LEAGUE != 0 => site.or(Some(unknown)),
        site => site.filter(|_| return_address != 0),
    };
    if let Some((forking_task, site)) = forking_task.zip(site) {
        *parallel = with_thread(|thread| {
            // The return address lies just above the frame pointer.
            thread.unwind(frame.map_or(0, |frame| frame.enter + size_of::<usize>()));
            let team = thread.fork(requested_threads);
            team.bind(flags as u32);
            team.note.store(site.address, Relaxed);
            forking_task.begin_fork();
            team
        });
    }
}

/// The region's own word is no use here: the runtime may have given it to another team already.
pub(super) extern "C" fn parallel_end(
    _parallel: *const ParallelData,
    forking_task: Option<&mut TaskData>,
    _flags: c_int,
    _address: usize,
) {
    if forking_task.is_some_and(TaskData::end_fork) {
        with_thread(|thread| thread.forked_team().map(|team| thread.join(team)));
    }
}

/// A worker's end is reported only when it next wakes, so the join ends its visits instead.
pub(super) extern "C" fn implicit_task(
    endpoint: c_int,
    parallel: Option<&ParallelData>,
    _task: *mut TaskData,
    team_size: c_uint,
    number: c_uint,
    _flags: c_int,
) {
    if endpoint == SCOPE_BEGIN
        && let Some(Some(team)) = parallel
    {
        with_worker(team, number, |thread| {
            let region = Construct::Parallel.region(thread, site_of(team));
            thread.begin_share(team, number, team_size, region);
        });
    }
}

pub(super) extern "C" fn sync_region(
    kind: c_int,
    endpoint: c_int,
    parallel: Option<&ParallelData>,
    task: Option<&TaskData>,
    return_address: usize,
) {
    let (group, construct) = match kind {
        SYNC_BARRIER | SYNC_EXPLICIT => (Group::Barrier, Construct::Barrier),
        SYNC_IMPLICIT | SYNC_IMPLEMENTATION | SYNC_IMPLICIT_WORKSHARE | SYNC_IMPLICIT_PARALLEL => {
            (Group::Barrier, Construct::ImplicitBarrier)
        }
        SYNC_TASKWAIT => (Group::Taskwait, Construct::Taskwait),
        SYNC_TASKGROUP => return tasks::note_taskgroup(endpoint, return_address),
        _ => return,
    };
    if endpoint != SCOPE_BEGIN {
        // The end of a closing barrier comes with no region, and is the join's to record.
        if parallel.is_some() {
            with_thread(|thread| {
                tasks::note_running(thread, task);
                construct.close(thread, Ompt)
            });
        }
        return;
    }
    if matches!(kind, SYNC_IMPLICIT | SYNC_IMPLICIT_PARALLEL)
        && let Some(Some(team)) = parallel
        && await_join(team, kind, return_address)
    {
        return;
    }
    if let Some(site) = site(return_address) {
        if group == Group::Barrier {
            with_thread(close_cancelled);
        }
        group.record_use(|thread| construct.open(thread, site));
    }
}

/// Returns whether a barrier is the one that closes the region. Workers are told no address for it.
fn await_join(team: &Team, kind: c_int, address: usize) -> bool {
    let site = site_of(team);
    let is_certain = kind == SYNC_IMPLICIT_PARALLEL || address == site.address;
    let enter = |thread: &mut tactus_core::Thread| {
        let is_closing = is_certain || thread.seat().1 != 0;
        if is_closing {
            let barrier = Construct::ImplicitBarrier.region(thread, site);
            thread.await_join(barrier);
        }
        is_closing
    };
    (is_certain || address == 0) && with_thread(enter) == Some(true)
}
