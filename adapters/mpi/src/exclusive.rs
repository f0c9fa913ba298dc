//! State of the whole process that is locked only if threads may call MPI at the same time.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

static NEEDS_LOCK: AtomicBool = AtomicBool::new(true);
static HAS_SESSIONS: AtomicBool = AtomicBool::new(false);

/// MPI was initialised for one call at a time, so the program does the locking.
pub fn expect_serial_calls() {
    NEEDS_LOCK.store(HAS_SESSIONS.load(Relaxed), Relaxed);
}

/// A session has a thread level of its own, which we do not ask for.
pub fn expect_sessions() {
    HAS_SESSIONS.store(true, Relaxed);
    NEEDS_LOCK.store(true, Relaxed);
}

pub struct Exclusive<T> {
    lock: Mutex<()>,
    value: UnsafeCell<T>,
}

// SAFETY: `with` gives it to one thread at a time.
unsafe impl<T: Send> Sync for Exclusive<T> {}

impl<T> Exclusive<T> {
    pub const fn new(value: T) -> Self {
        Self { lock: Mutex::new(()), value: UnsafeCell::new(value) }
    }

    /// Only for the holder of the guard, inside `with_thread` or `unrecorded`, and not from `work`.
    #[inline(always)]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let lock = || self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        let _lock = NEEDS_LOCK.load(Relaxed).then(lock);
        // SAFETY: we have the lock, or the program makes one MPI call at a time.
        work(unsafe { &mut *self.value.get() })
    }
}
