//! The groups of constructs that `TACTUS_OPENMP_CONSTRUCTS` switches on and off.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tactus_core::settings::openmp::OPENMP_CONSTRUCTS;
use tactus_core::{Thread, unrecorded, warn_job, with_thread};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    Barrier,
    Loop,
    Sections,
    Single,
    Master,
    Critical,
    Ordered,
    Lock,
    Task,
    Taskwait,
    Atomic,
    Flush,
}

const NAMES: [&str; 12] = [
    "barrier", "loop", "sections", "single", "master", "critical", "ordered", "lock", "task",
    "taskwait", "atomic", "flush",
];

/// A thread's pace is judged after this many uses of a group.
const STRETCH: u32 = 1 << 20;
/// A use costs two to four reads of the clock, which is some 3 % of this.
const AFFORDABLE_INTERVAL: Duration = Duration::from_micros(2);

impl Group {
    #[inline]
    pub fn is_on(self) -> bool {
        static ARE_ON: OnceLock<[bool; NAMES.len()]> = OnceLock::new();
        let read = || {
            let chosen = OPENMP_CONSTRUCTS.read();
            NAMES.map(|name| chosen.contains(&name))
        };
        ARE_ON.get().unwrap_or_else(|| unrecorded(|| ARE_ON.get_or_init(read)))[self as usize]
    }

    /// As [`with_thread`], if the group is on.
    #[inline(always)]
    pub fn record<R>(self, record: impl FnOnce(&mut Thread) -> R) -> Option<R> {
        if self.is_on() { with_thread(record) } else { None }
    }

    /// The same for the first event of a use. It says so if uses come too fast to be cheap.
    #[inline(always)]
    pub fn record_use<R>(self, record: impl FnOnce(&mut Thread) -> R) -> Option<R> {
        thread_local! {
            static LEFT: [Cell<u32>; NAMES.len()] = const { [const { Cell::new(0) }; NAMES.len()] };
        }
        self.record(|thread| {
            LEFT.with(|left| {
                let left = &left[self as usize];
                left.set(left.get().checked_sub(1).unwrap_or_else(|| self.end_stretch()));
            });
            record(thread)
        })
    }

    /// Returns the length of the next.
    #[cold]
    fn end_stretch(self) -> u32 {
        thread_local! {
            static BEGAN: [Cell<Option<Instant>>; NAMES.len()] =
                const { [const { Cell::new(None) }; NAMES.len()] };
        }
        let began = BEGAN.with(|began| began[self as usize].replace(Some(Instant::now())));
        if began.is_some_and(|began| began.elapsed() < AFFORDABLE_INTERVAL * STRETCH) {
            let name = NAMES[self as usize];
            warn_job(&format!(
                "a thread came to OpenMP's {name} constructs over 500,000 times a second, so \
                 recording them slows the program; TACTUS_OPENMP_CONSTRUCTS=default,~{name} leaves \
                 them out"
            ));
        }
        STRETCH
    }
}
