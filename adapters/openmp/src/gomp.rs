//! The entry points of GCC's runtime.

use std::ffi::{CStr, c_int, c_void};
use std::mem::transmute;
use std::ptr::NonNull;

use tactus_core::{Call, RealFunction, Team, interpose, warn_job, with_thread, with_worker};
use tactus_sdk::RegionId;

use crate::constructs::Construct;

type Body = unsafe extern "C-unwind" fn(data: usize);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    /// Its first arguments are the outlined body, the body's data and the number of threads.
    Parallel,
    /// The same, and the runtime reads the first word of the data.
    ParallelWithReductions,
    Barrier(Construct),
}

struct EntryPoint {
    real: RealFunction,
    arity: usize,
    meaning: Meaning,
}

const fn c_name(name: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(name.as_bytes()) {
        Ok(name) => name,
        Err(_) => panic!("a name ends with its only NUL"),
    }
}

macro_rules! entry_points {
    ($($name:ident($arity:literal): $meaning:expr,)*) => {
        #[expect(non_camel_case_types)]
        enum Index { $($name),* }

        static ENTRY_POINTS: [EntryPoint; [$(Index::$name),*].len()] = [$(EntryPoint {
            real: RealFunction::new(c_name(concat!(stringify!($name), "\0"))),
            arity: $arity,
            meaning: $meaning,
        }),*];

        $(interpose!(on_call, Index::$name as u32 => $name);)*
    };
}

entry_points! {
    GOMP_parallel(4): Meaning::Parallel,
    GOMP_parallel_reductions(4): Meaning::ParallelWithReductions,
    GOMP_parallel_sections(5): Meaning::Parallel,
    GOMP_parallel_loop_static(8): Meaning::Parallel,
    GOMP_parallel_loop_dynamic(8): Meaning::Parallel,
    GOMP_parallel_loop_guided(8): Meaning::Parallel,
    GOMP_parallel_loop_nonmonotonic_dynamic(8): Meaning::Parallel,
    GOMP_parallel_loop_nonmonotonic_guided(8): Meaning::Parallel,
    GOMP_parallel_loop_runtime(7): Meaning::Parallel,
    GOMP_parallel_loop_nonmonotonic_runtime(7): Meaning::Parallel,
    GOMP_parallel_loop_maybe_nonmonotonic_runtime(7): Meaning::Parallel,
    GOMP_barrier(0): Meaning::Barrier(Construct::EitherBarrier),
    GOMP_barrier_cancel(0): Meaning::Barrier(Construct::EitherBarrier),
    GOMP_loop_end(0): Meaning::Barrier(Construct::EndOfWorksharing),
    GOMP_loop_end_cancel(0): Meaning::Barrier(Construct::EndOfWorksharing),
    GOMP_sections_end(0): Meaning::Barrier(Construct::EndOfWorksharing),
    GOMP_sections_end_cancel(0): Meaning::Barrier(Construct::EndOfWorksharing),
}

static THREAD_NUMBER: RealFunction = RealFunction::new(c"omp_get_thread_num");

unsafe extern "C-unwind" fn on_call(index: u32, call: &mut Call) -> usize {
    let entry_point = &ENTRY_POINTS[index as usize];
    let (Some(real), Some(thread_number)) = (entry_point.real.get(), THREAD_NUMBER.get()) else {
        warn_job(
            "the program called GCC's OpenMP runtime, which is not loaded; link with -fopenmp",
        );
        return 0;
    };
    // SAFETY: the table gives each function's arity and the meaning of its arguments.
    unsafe {
        match entry_point.meaning {
            Meaning::Barrier(construct) => barrier(call, real, construct),
            _ => parallel(
                call,
                real,
                entry_point,
                transmute::<NonNull<c_void>, ThreadNumber>(thread_number),
            ),
        }
    }
}

unsafe fn barrier(call: &Call, real: NonNull<c_void>, construct: Construct) -> usize {
    let visit = with_thread(|thread| {
        let region = construct.region(thread, call.return_address());
        thread.enter(region, call.stack_pointer())
    });
    // SAFETY: barriers have no arguments.
    let result = unsafe { call.forward(real, 0) };
    if let Some(visit) = visit {
        with_thread(|thread| thread.exit(visit));
    }
    result
}

type ThreadNumber = unsafe extern "C" fn() -> c_int;

/// What the runtime gets in place of the body's data.
#[repr(C)]
struct Work {
    reductions: usize,
    body: Body,
    data: usize,
    thread_number: ThreadNumber,
    team: &'static Team,
    region: RegionId,
    closing_barrier: RegionId,
}

unsafe fn parallel(
    call: &mut Call,
    real: NonNull<c_void>,
    entry_point: &EntryPoint,
    thread_number: ThreadNumber,
) -> usize {
    // SAFETY: see `Meaning`. The runtime is done with `work` when the real call returns.
    unsafe {
        let (body, data, threads) = (call.argument(0), call.argument(1), call.argument(2) as u32);
        let has_reductions = entry_point.meaning == Meaning::ParallelWithReductions;
        let work = with_thread(|thread| {
            thread.unwind(call.stack_pointer());
            Work {
                reductions: if has_reductions { *(data as *const usize) } else { 0 },
                body: transmute::<usize, Body>(body),
                data,
                thread_number,
                region: Construct::ParallelBody.region(thread, body),
                closing_barrier: Construct::EndOfParallelBody.region(thread, body),
                team: thread.fork(threads),
            }
        });
        let Some(work) = work else { return call.forward(real, entry_point.arity) };
        call.set_argument(0, do_share as *const () as usize);
        call.set_argument(1, &raw const work as usize);
        let result = call.forward(real, entry_point.arity);
        with_thread(|thread| thread.join(work.team));
        result
    }
}

/// Runs on each thread of the team. The runtime makes no call for the closing barrier: a thread is
/// in it from the end of its body until the join.
unsafe extern "C-unwind" fn do_share(work: &Work) {
    // SAFETY: it has no arguments, and may be called on any thread.
    let number = unsafe { (work.thread_number)() } as u32;
    let began = with_worker(work.team, number, |thread| thread.begin_team(work.team, work.region));
    // SAFETY: this is the call that the runtime was asked to make.
    unsafe { (work.body)(work.data) };
    if began.is_some() {
        let _ends_at_the_join = with_thread(|thread| thread.enter_frameless(work.closing_barrier));
    }
}
