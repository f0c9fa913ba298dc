//! A substrate's life cycle: a small program, measured by the real host.

mod shim;
mod watch;

use std::ffi::c_void;
use std::sync::Barrier;

use tactus_core::definitions::define_region;
use tactus_core::measurement::{self, Parts};
use tactus_core::{Thread, with_thread, with_worker};
use tactus_sdk::abi::substrate::{Entry, VERSION};
use tactus_sdk::{Paradigm, Region, RegionId, RegionKind};

use super::journal::THREADS;
use super::witness::{self, call, violation};

/// The environment names the plugin, and the host finds the library that is loaded already.
///
/// # Safety
/// `entry` is a substrate's entry function, and the process may crash.
pub unsafe fn drive(entry: *mut c_void) {
    // SAFETY: the caller's promise.
    let info = call("the entry function", || unsafe {
        std::mem::transmute::<*mut c_void, Entry>(entry)()
    });
    super::child::check_version(info.plugin_version, VERSION);
    if let Some(index) = info.undeclared.iter().position(Option::is_some) {
        violation(format!("undeclared[{index}] is not NULL; clear the whole struct first"));
    }
    tactus_core::stand_in_for_substrate(shim::around(info), watch::around);
    let parts = Parts { substrates: Vec::new(), settings: &[], metrics: &[], may_join_job: false };
    witness::during("the start of the measurement", || measurement::start(parts));
    if !shim::is_in_use() {
        return violation("the host did not load it");
    }
    run_program();
    witness::during("the end of the measurement", measurement::finish);
}

/// `main` calls `step` by itself, and then twice in a team. It is still open at the end.
fn run_program() {
    let define = |name, paradigm, kind| {
        let (file, begin_line, end_line) = ("check.c".into(), Some(1), Some(2));
        define_region(Region { file, begin_line, end_line, ..Region::named(name, paradigm, kind) })
    };
    let [main, step] =
        ["main", "step"].map(|it| define(it, Paradigm::Compiler, RegionKind::Function));
    let parallel = define("!$omp parallel @check.c:1", Paradigm::OpenMp, RegionKind::Parallel);
    with_thread(|thread| {
        let _open_until_the_end = thread.enter_frameless(main);
        visit(thread, step);
        shim::time_next_visit();
        visit(thread, step);
    });
    run_teams(parallel, step);
}

fn run_teams(parallel: RegionId, step: RegionId) {
    const TEAMS: usize = 2;
    let together = Barrier::new(THREADS);
    let current = std::sync::Mutex::new(None);
    let take_part = |number: usize| {
        witness::become_thread(number);
        for _ in 0..TEAMS {
            let team = || current.lock().expect("a panic ends the child");
            if number == 0 {
                *team() = with_thread(|thread| thread.fork(THREADS as u32));
            }
            together.wait();
            let team = team().expect("the main thread is measured");
            let work = |thread: &mut Thread| {
                thread.begin_share(team, number as u32, THREADS as u32, parallel);
                visit(thread, step);
            };
            match number {
                0 => with_thread(work),
                _ => with_worker(team, number as u32, work),
            };
            together.wait();
            if number == 0 {
                with_thread(|thread| thread.join(team));
            }
            together.wait();
        }
    };
    std::thread::scope(|scope| {
        let take_part = &take_part;
        let workers: Vec<_> = (1..THREADS).map(|it| scope.spawn(move || take_part(it))).collect();
        take_part(0);
        // Unlike the end of the scope, this waits for their last events too.
        workers.into_iter().for_each(|worker| worker.join().expect("a panic ends the child"));
    });
}

fn visit(thread: &mut Thread, region: RegionId) {
    for _ in 0..50 {
        let visit = thread.enter_frameless(region);
        thread.exit(visit);
    }
}
