//! The OpenMP tools interface, as LLVM's runtime has it.
//!
//! That runtime also serves GCC's entry points. What comes through those is recorded by `gomp`, and
//! is known here by a return address in our own code.

use std::ffi::{c_char, c_int, c_uint};
use std::sync::atomic::Ordering::Relaxed;

use tactus_core::{Team, Visit, is_own_code, with_thread, with_worker};

use crate::constructs::Construct;

const PARALLEL_BEGIN: c_int = 3;
const PARALLEL_END: c_int = 4;
const IMPLICIT_TASK: c_int = 7;
const SYNC_REGION: c_int = 23;

const SCOPE_BEGIN: c_int = 1;

const SYNC_BARRIER: c_int = 1;
const SYNC_IMPLICIT: c_int = 2;
const SYNC_EXPLICIT: c_int = 3;
const SYNC_IMPLEMENTATION: c_int = 4;
const SYNC_IMPLICIT_WORKSHARE: c_int = 8;
const SYNC_IMPLICIT_PARALLEL: c_int = 9;

/// The runtime's word for the tool in each parallel region. All its threads see it.
type ParallelData = Option<&'static Team>;
/// The same for each task. It is the visit of the barrier that the task is in, or 0.
/// While the task waits for a team that it forked, it is a `ParallelData` instead.
type TaskData = u64;

type SetCallback = unsafe extern "C" fn(event: c_int, callback: *const ()) -> c_int;
type Lookup = unsafe extern "C" fn(name: *const c_char) -> Option<SetCallback>;

#[repr(C)]
struct Tool {
    initialize: unsafe extern "C" fn(Lookup, c_int, *mut u64) -> c_int,
    finalize: extern "C" fn(*mut u64),
    data: u64,
}

#[repr(C)]
struct Frame {
    exit: usize,
    /// The frame pointer of the runtime's function that the program called, or 0.
    enter: usize,
}

#[unsafe(no_mangle)]
extern "C" fn ompt_start_tool(_version: c_uint, _runtime: *const c_char) -> *mut Tool {
    extern "C" fn finalize(_data: *mut u64) {}
    static mut TOOL: Tool = Tool { initialize, finalize, data: 0 };
    &raw mut TOOL
}

unsafe extern "C" fn initialize(lookup: Lookup, _device: c_int, _data: *mut u64) -> c_int {
    // SAFETY: the types are those that the OpenMP standard gives for these names and numbers.
    unsafe {
        let Some(set_callback) = lookup(c"ompt_set_callback".as_ptr()) else { return 0 };
        set_callback(PARALLEL_BEGIN, parallel_begin as *const ());
        set_callback(PARALLEL_END, parallel_end as *const ());
        set_callback(IMPLICIT_TASK, implicit_task as *const ());
        set_callback(SYNC_REGION, sync_region as *const ());
    }
    1
}

extern "C" fn parallel_begin(
    forking_task: Option<&mut ParallelData>,
    frame: Option<&Frame>,
    parallel: &mut ParallelData,
    requested_threads: c_uint,
    _flags: c_int,
    return_address: usize,
) {
    *parallel = None;
    // A `teams` construct counts as a parallel region. The one that the runtime then starts in each
    // team has no address.
    let is_programs = return_address != 0 && !is_own_code(return_address);
    if let Some(forking_task) = forking_task.filter(|_| is_programs) {
        *parallel = with_thread(|thread| {
            // The return address lies just above the frame pointer.
            thread.unwind(frame.map_or(0, |frame| frame.enter + size_of::<usize>()));
            let team = thread.fork(requested_threads);
            team.note.store(return_address, Relaxed);
            team
        });
        *forking_task = *parallel;
    }
}

/// The region's own word is no use here: the runtime may have given it to another team already.
extern "C" fn parallel_end(
    _parallel: *const ParallelData,
    forking_task: Option<&mut ParallelData>,
    _flags: c_int,
    _address: usize,
) {
    if let Some(team) = forking_task.and_then(Option::take) {
        with_thread(|thread| thread.join(team));
    }
}

/// A worker's end is reported only when it next wakes, so the join ends its visits instead.
extern "C" fn implicit_task(
    endpoint: c_int,
    parallel: Option<&ParallelData>,
    _task: *mut TaskData,
    _team_size: c_uint,
    number: c_uint,
    _flags: c_int,
) {
    if endpoint == SCOPE_BEGIN
        && let Some(Some(team)) = parallel
    {
        with_worker(team, number, |thread| {
            let region = Construct::Parallel.region(thread, team.note.load(Relaxed));
            thread.begin_team(team, region);
        });
    }
}

extern "C" fn sync_region(
    kind: c_int,
    endpoint: c_int,
    parallel: Option<&ParallelData>,
    task: Option<&mut TaskData>,
    return_address: usize,
) {
    let construct = match kind {
        SYNC_BARRIER | SYNC_EXPLICIT => Construct::Barrier,
        SYNC_IMPLICIT | SYNC_IMPLEMENTATION | SYNC_IMPLICIT_WORKSHARE | SYNC_IMPLICIT_PARALLEL => {
            Construct::ImplicitBarrier
        }
        _ => return,
    };
    let Some(task) = task else { return };
    if endpoint != SCOPE_BEGIN {
        if *task != 0 {
            let visit = Visit(std::mem::take(task) as u32);
            with_thread(|thread| thread.exit(visit));
        }
        return;
    }
    let of_team = parallel.copied().flatten().map_or(0, |team| team.note.load(Relaxed));
    // Workers are told no address for the closing barrier.
    let address = if return_address == 0 { of_team } else { return_address };
    if address == 0 || is_own_code(address) {
        return;
    }
    let visit = with_thread(|thread| {
        let region = construct.region(thread, address);
        thread.enter_frameless(region)
    });
    let ends_at_the_join =
        kind == SYNC_IMPLICIT_PARALLEL || (kind == SYNC_IMPLICIT && address == of_team);
    *task = visit.filter(|_| !ends_at_the_join).map_or(0, |visit| visit.0.into());
}
