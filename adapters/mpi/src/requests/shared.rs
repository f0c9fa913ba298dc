//! The process's one set of requests. It is locked only if threads may call MPI at the same time.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::Request;
use super::table::{Stamp, Table};
use crate::abi::Handle;

pub(super) struct Open {
    pub table: Table<Request>,
    /// Room for calls with many requests, kept for the next one.
    pub spare_room: Vec<Vec<u64>>,
}

struct Shared(UnsafeCell<Open>);

// SAFETY: `with_open` gives it to one thread at a time.
unsafe impl Sync for Shared {}

static OPEN: Shared = Shared(UnsafeCell::new(Open { table: Table::new(), spare_room: Vec::new() }));
static LOCK: Mutex<()> = Mutex::new(());
static NEEDS_LOCK: AtomicBool = AtomicBool::new(true);
static HAS_SESSIONS: AtomicBool = AtomicBool::new(false);
static LATEST: AtomicU64 = AtomicU64::new(0);

/// MPI was initialised for one call at a time, so the program does the locking.
pub fn expect_serial_calls() {
    NEEDS_LOCK.store(HAS_SESSIONS.load(Relaxed), Relaxed);
}

/// A session has a thread level of its own, which we do not ask for.
pub fn expect_sessions() {
    HAS_SESSIONS.store(true, Relaxed);
    NEEDS_LOCK.store(true, Relaxed);
}

/// The stamp of the newest request.
#[inline(always)]
pub(super) fn latest() -> Stamp {
    LATEST.load(Relaxed)
}

/// Only for the holder of the guard, inside `with_thread` or `unrecorded`, and not from `work`.
#[inline(always)]
pub(super) fn with_open<R>(work: impl FnOnce(&mut Open) -> R) -> R {
    let _lock =
        NEEDS_LOCK.load(Relaxed).then(|| LOCK.lock().unwrap_or_else(PoisonError::into_inner));
    // SAFETY: we have the lock, or the program makes one MPI call at a time.
    work(unsafe { &mut *OPEN.0.get() })
}

impl Open {
    #[inline(always)]
    pub fn add(&mut self, handle: Handle, request: Request) {
        let stamp = latest() + 1;
        LATEST.store(stamp, Relaxed);
        self.table.insert(handle, stamp, request);
    }
}
