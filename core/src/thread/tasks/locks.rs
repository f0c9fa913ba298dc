//! Numbering locks and their holdings, for the substrates that want them.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tactus_sdk::threads::{Holding, ThreadEvent};
use tactus_sdk::{Event, EventKind, Paradigm};

use crate::thread::Thread;

/// Keeps memory from growing with threads times locks.
const MAX_KNOWN: usize = 1 << 14;

/// A holder whose own record has failed never reports its release.
const PATIENCE: Duration = Duration::from_secs(1);

type Key = (usize, u32);

/// A lock that is made where another was goes on with that one's number and count.
struct Lock {
    id: u32,
    /// Only its holder writes these: the count of holdings, the location that began the latest, and
    /// how often that has been taken and not yet given up.
    holdings: AtomicU32,
    holder: AtomicU32,
    depth: AtomicU32,
}

impl Lock {
    #[cold]
    fn at(key: Key) -> &'static Self {
        static ALL: Mutex<BTreeMap<Key, &Lock>> = Mutex::new(BTreeMap::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let id = all.len() as u32;
        let new = || Self { id, holdings: 0.into(), holder: 0.into(), depth: 0.into() };
        all.entry(key).or_insert_with(|| Box::leak(Box::new(new())))
    }
}

/// The locks that a thread has used lately.
#[derive(Default)]
pub(super) struct Locks(FxHashMap<Key, &'static Lock>);

impl Locks {
    #[inline]
    fn find(&mut self, paradigm: Paradigm, address: usize) -> &'static Lock {
        if self.0.len() >= MAX_KNOWN {
            self.0.clear();
        }
        let key = (address, paradigm as u32);
        self.0.entry(key).or_insert_with(|| Lock::at(key))
    }
}

impl Thread<'_> {
    /// For a lock whose release is reported only afterwards, before
    /// [`acquired_lock`](Self::acquired_lock). It keeps holdings from overlapping in time.
    pub fn await_last_release(&mut self, paradigm: Paradigm, address: usize) {
        if self.are_locks_heard() {
            let lock = self.state.tasks.locks.find(paradigm, address);
            let mut began = None;
            let is_held_by_other =
                || lock.depth.load(Acquire) > 0 && lock.holder.load(Relaxed) != self.location.id.0;
            while is_held_by_other() && began.get_or_insert_with(Instant::now).elapsed() < PATIENCE
            {
                std::thread::yield_now();
            }
        }
    }

    /// The calling thread has just got the lock at an address, perhaps once more.
    #[inline]
    pub fn acquired_lock(&mut self, paradigm: Paradigm, address: usize) {
        if !self.are_locks_heard() {
            return;
        }
        let lock = self.state.tasks.locks.find(paradigm, address);
        if lock.holder.load(Relaxed) != self.location.id.0 {
            // The last holder has died, or has given the lock up out of our sight.
            while lock.depth.load(Relaxed) > 0 {
                self.release(paradigm, lock);
            }
            lock.holder.store(self.location.id.0, Relaxed);
        }
        let depth = lock.depth.load(Relaxed);
        let order = lock.holdings.load(Relaxed).wrapping_add((depth == 0).into());
        lock.holdings.store(order, Relaxed);
        lock.depth.store(depth + 1, Relaxed);
        let holding = Holding { paradigm, lock: lock.id, order };
        self.announce(Event::Thread(ThreadEvent::AcquireLock(holding)));
    }

    /// The calling thread gives up the lock at an address. One that was not seen to be got has no
    /// event.
    #[inline]
    pub fn releasing_lock(&mut self, paradigm: Paradigm, address: usize) {
        if self.are_locks_heard() {
            let lock = self.state.tasks.locks.find(paradigm, address);
            // OpenMP's locks belong to tasks, which may change threads.
            let may_hold =
                paradigm == Paradigm::OpenMp || lock.holder.load(Relaxed) == self.location.id.0;
            if may_hold && lock.depth.load(Relaxed) > 0 {
                self.release(paradigm, lock);
            }
        }
    }

    #[inline]
    fn release(&self, paradigm: Paradigm, lock: &Lock) {
        let order = lock.holdings.load(Relaxed);
        let holding = Holding { paradigm, lock: lock.id, order };
        self.announce(Event::Thread(ThreadEvent::ReleaseLock(holding)));
        lock.depth.store(lock.depth.load(Relaxed).saturating_sub(1), Release);
    }

    /// Holdings are counted during a pause too.
    #[inline]
    fn are_locks_heard(&self) -> bool {
        self.is_subscribed(EventKind::AcquireLock) || self.is_subscribed(EventKind::ReleaseLock)
    }
}
