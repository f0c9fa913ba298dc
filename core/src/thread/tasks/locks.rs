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
    /// Only its holder writes this.
    holdings: AtomicU32,
    /// The latest holding whose release has its event.
    released: AtomicU32,
}

impl Lock {
    #[cold]
    fn at(key: Key) -> &'static Self {
        static ALL: Mutex<BTreeMap<Key, &Lock>> = Mutex::new(BTreeMap::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let id = all.len() as u32;
        let new = || Self { id, holdings: 0.into(), released: 0.into() };
        all.entry(key).or_insert_with(|| Box::leak(Box::new(new())))
    }

    fn is_released(&self) -> bool {
        self.released.load(Acquire) == self.holdings.load(Relaxed)
    }
}

/// A lock as one thread knows it.
struct Known {
    lock: &'static Lock,
    /// Of the thread's latest holding.
    order: u32,
    /// How often it has taken the lock and not yet given it up.
    depth: u32,
}

#[derive(Default)]
pub(super) struct Locks {
    known: FxHashMap<Key, Known>,
    /// How many of those were held when the others were last forgotten.
    kept: usize,
}

impl Locks {
    #[inline]
    fn find(&mut self, paradigm: Paradigm, address: usize) -> &mut Known {
        if self.known.len() >= 2 * self.kept + MAX_KNOWN {
            self.known.retain(|_, known| known.depth > 0);
            self.kept = self.known.len();
        }
        let key = (address, paradigm as u32);
        self.known.entry(key).or_insert_with(|| Known { lock: Lock::at(key), order: 0, depth: 0 })
    }
}

impl Thread<'_> {
    /// For a lock whose release is reported only afterwards, before
    /// [`acquired_lock`](Self::acquired_lock). It keeps holdings from overlapping in time.
    pub fn await_last_release(&mut self, paradigm: Paradigm, address: usize) {
        if self.are_locks_heard() {
            let lock = self.state.tasks.locks.find(paradigm, address).lock;
            let mut began = None;
            while !lock.is_released() && began.get_or_insert_with(Instant::now).elapsed() < PATIENCE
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
        let known = self.state.tasks.locks.find(paradigm, address);
        let latest = known.lock.holdings.load(Relaxed);
        if known.depth == 0 || known.order != latest {
            (known.order, known.depth) = (latest.wrapping_add(1), 0);
            known.lock.holdings.store(known.order, Relaxed);
        }
        known.depth += 1;
        let holding = Holding { paradigm, lock: known.lock.id, order: known.order };
        self.announce(Event::Thread(ThreadEvent::AcquireLock(holding)));
    }

    /// The calling thread gives up the lock at an address. One that it was not seen to get has no
    /// event.
    #[inline]
    pub fn releasing_lock(&mut self, paradigm: Paradigm, address: usize) {
        if self.are_locks_heard()
            && let Some(known) = self.state.tasks.locks.known.get_mut(&(address, paradigm as u32))
            && known.depth > 0
        {
            known.depth -= 1;
            let (lock, order) = (known.lock, known.order);
            let holding = Holding { paradigm, lock: lock.id, order };
            self.announce(Event::Thread(ThreadEvent::ReleaseLock(holding)));
            lock.released.store(order, Release);
        }
    }

    /// Holdings are counted during a pause too.
    #[inline]
    fn are_locks_heard(&self) -> bool {
        self.is_subscribed(EventKind::AcquireLock) || self.is_subscribed(EventKind::ReleaseLock)
    }
}
