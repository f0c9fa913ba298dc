//! The child's side of the journal: every call into the plugin goes through [`call`].

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::journal::{self, Board, Record, Slot, THREADS};

static WITNESS: OnceLock<Witness> = OnceLock::new();

thread_local! {
    /// A thread that the plugin started is past the board's end.
    static THREAD: Cell<usize> = const { Cell::new(THREADS) };
}

struct Witness {
    folder: PathBuf,
    board: &'static Board,
    process: u32,
    has_printed: AtomicBool,
    recorded: Mutex<Vec<Record>>,
    /// Each function's durations, in the order of their first calls.
    durations: Mutex<Vec<(String, Vec<Duration>)>>,
}

fn witness() -> &'static Witness {
    WITNESS.get().expect("the child starts its witness first")
}

/// Makes the calling thread number 0.
pub fn start(folder: &Path) -> Result<()> {
    let board = Board::open(folder)?;
    WITNESS.get_or_init(|| Witness {
        folder: folder.into(),
        board,
        process: std::process::id(),
        has_printed: false.into(),
        recorded: Mutex::default(),
        durations: Mutex::default(),
    });
    become_thread(0);
    // Other threads would wait for the one that panicked.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("tactus: internal error: {panic}");
        std::process::abort();
    }));
    // SAFETY: the arguments are valid, and the handlers do only what is safe in a signal handler.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        libc::atexit(own_up);
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = own_up_and_die as extern "C" fn(_) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
    Ok(())
}

extern "C" fn own_up() {
    // A process that the plugin has forked shares the board.
    if let Some(witness) = WITNESS.get().filter(|it| it.process == std::process::id()) {
        let _ = witness.board.culprit.compare_exchange(0, THREAD.get() + 1, SeqCst, SeqCst);
    }
}

extern "C" fn own_up_and_die(signal: libc::c_int) {
    own_up();
    // SAFETY: it is safe in a handler, and the signal has its default action again.
    unsafe { libc::raise(signal) };
}

pub fn become_thread(number: usize) {
    THREAD.set(number);
}

pub fn is_on_worker() -> bool {
    THREAD.get() != 0
}

/// Tells the parent that a thread that has no call to make is not stuck.
pub fn stay_alive() {
    slot().inspect(|slot| slot.set_call(""));
}

fn slot() -> Option<&'static Slot> {
    witness().board.threads.get(THREAD.get())
}

/// Runs work that is blamed on `what` if the process prints, ends or hangs in it.
pub fn during<R>(what: &str, work: impl FnOnce() -> R) -> R {
    let Some(slot) = slot() else { return work() };
    let outer = slot.call();
    slot.set_call(what);
    let result = work();
    if has_output() && !witness().has_printed.swap(true, SeqCst) {
        record(Record::Printed { call: what.into() });
    }
    slot.set_call(&outer);
    result
}

/// [`during`] for one call of a function, whose cost is kept.
pub fn call<R>(function: &str, work: impl FnOnce() -> R) -> R {
    call_with(function, "", work)
}

/// [`call`], with an argument that the blame names too.
pub fn call_with<R>(function: &str, argument: &str, work: impl FnOnce() -> R) -> R {
    let what = if argument.is_empty() { function } else { &format!("{function}({argument:?})") };
    let (result, duration) = during(what, || {
        let began = Instant::now();
        (work(), began.elapsed())
    });
    let mut durations = witness().durations.lock().expect("a panic ends the child");
    match durations.iter_mut().find(|(name, _)| name == function) {
        Some((_, earlier)) => earlier.push(duration),
        None => durations.push((function.into(), vec![duration])),
    }
    result
}

/// Records the cost of a call that is too short to time alone: the median over growing batches.
pub fn time_in_batches(function: &str, mut work: impl FnMut()) {
    const BUDGET: Duration = Duration::from_millis(50);
    let began = Instant::now();
    let sizes = (0..100).map(|batch| 1u32 << batch.min(10));
    let time_batch = |size| {
        during(function, || {
            let began = Instant::now();
            (0..size).for_each(|_| work());
            began.elapsed().as_secs_f64() / f64::from(size)
        })
    };
    let sizes = sizes.take_while(|&size| size == 1 || began.elapsed() < BUDGET);
    let mut costs: Vec<f64> = sizes.map(time_batch).collect();
    costs.sort_by(f64::total_cmp);
    record(Record::Cost { call: function.into(), seconds: costs[costs.len() / 2] });
}

fn has_output() -> bool {
    // SAFETY: neither call has a precondition. Standard output is a file of the parent's.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::lseek(libc::STDOUT_FILENO, 0, libc::SEEK_CUR) > 0
    }
}

pub fn fact(text: impl Into<String>) {
    record(Record::Fact(text.into()));
}

pub fn violation(text: impl Into<String>) {
    record(Record::Violation(text.into()));
}

/// Leaves out what has been said before.
fn record(record: Record) {
    let mut recorded = witness().recorded.lock().expect("a panic ends the child");
    if !recorded.contains(&record) {
        journal::append(&witness().folder, &record).expect("the parent's folder is writable");
        recorded.push(record);
    }
}

/// Records the costs, and ends the process.
pub fn finish() -> ! {
    let durations = std::mem::take(&mut *witness().durations.lock().expect("no panic came first"));
    let timed = witness().recorded.lock().expect("no panic came first").clone();
    for (function, mut durations) in durations {
        if !timed.iter().any(|it| matches!(it, Record::Cost { call, .. } if *call == function)) {
            durations.sort();
            let seconds = durations[durations.len() / 2].as_secs_f64();
            record(Record::Cost { call: function, seconds });
        }
    }
    record(Record::Done);
    during("the library's exit handlers", || std::process::exit(0))
}
