//! Parallel regions.

use std::ffi::{c_int, c_void};
use std::mem::transmute;

use tactus_core::{RealFunction, Team, with_thread, with_worker};
use tactus_sdk::RegionId;

use super::{Body, Intercepted};
use crate::constructs::{Anchor, Construct, Site};
use crate::groups::Group;

/// What a thread's share of a region is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Share {
    Any,
    /// Any, and the runtime reads the first word of the data.
    WithReductions,
    Loop,
    Sections,
}

/// What the runtime gets in place of the body's data. Each worker fetches its one cache line.
#[repr(C, align(64))]
struct Work {
    reductions: usize,
    body: Body,
    data: usize,
    thread_number: Query,
    team_size: Query,
    team: &'static Team,
    region: RegionId,
    closing_barrier: RegionId,
    share: Share,
}

type Query = unsafe extern "C" fn() -> c_int;

static THREAD_NUMBER: RealFunction = RealFunction::new(c"omp_get_thread_num");
static TEAM_SIZE: RealFunction = RealFunction::new(c"omp_get_num_threads");

fn query(function: &RealFunction) -> Option<Query> {
    // SAFETY: both have that type.
    Some(unsafe { transmute::<*mut c_void, Query>(function.get()?.as_ptr()) })
}

impl Intercepted<'_> {
    /// # Safety
    /// The first arguments are the outlined body, its data and the number of threads. The last has
    /// the `proc_bind` clause.
    pub(super) unsafe fn parallel(&mut self, share: Share) -> usize {
        let (Some(thread_number), Some(team_size)) = (query(&THREAD_NUMBER), query(&TEAM_SIZE))
        else {
            return self.forward();
        };
        let [body, data, threads, flags] = [0, 1, 2, self.arity - 1].map(|it| self.argument(it));
        let site = Site { anchor: Anchor::Body, address: body };
        let work = with_thread(|thread| {
            thread.unwind(self.call.stack_pointer());
            let team = thread.fork(threads as u32);
            team.bind(flags as u32);
            Work {
                reductions: match share {
                    // SAFETY: see `Share`.
                    Share::WithReductions => unsafe { *(data as *const usize) },
                    _ => 0,
                },
                // SAFETY: as the caller says.
                body: unsafe { transmute::<usize, Body>(body) },
                data,
                thread_number,
                team_size,
                region: Construct::Parallel.region(thread, site),
                closing_barrier: Construct::ImplicitBarrier.region(thread, site),
                team,
                share,
            }
        });
        let Some(work) = &work else { return self.forward() };
        // SAFETY: the runtime is done with `work` when the real call returns.
        unsafe { self.set_arguments([do_share as *const () as usize, &raw const *work as usize]) };
        let result = self.forward();
        with_thread(|thread| thread.join(work.team));
        result
    }
}

/// Runs on each thread of the team. The runtime makes no call for the closing barrier: a thread is
/// in it from the end of its body until the join.
unsafe extern "C-unwind" fn do_share(work: &Work) {
    // SAFETY: they have no arguments, and may be called on any thread.
    let (number, size) = unsafe { ((work.thread_number)() as u32, (work.team_size)() as u32) };
    let began = with_worker(work.team, number, |thread| {
        thread.begin_share(work.team, number, size, work.region);
        let site = Site { anchor: Anchor::Body, address: work.body as usize };
        match work.share {
            Share::Loop if Group::Loop.is_on() => Construct::Loop.open(thread, site),
            Share::Sections if Group::Sections.is_on() => Construct::Sections.open(thread, site),
            _ => {}
        }
    });
    // SAFETY: this is the call that the runtime was asked to make.
    unsafe { (work.body)(work.data) };
    if began.is_some() {
        with_thread(|thread| thread.await_join(work.closing_barrier));
    }
}
