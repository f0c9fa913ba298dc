//! Numbering locks and their holdings, for the substrates that want them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tactus_sdk::threads::{Holding, ThreadEvent};
use tactus_sdk::{Event, EventKind, Paradigm};

use crate::thread::Thread;

/// Keeps memory from growing with threads times locks.
const MAX_KNOWN: usize = 1 << 14;

type Key = (usize, u32);

/// A lock that is made where another was goes on with that one's number and count.
struct Lock {
    id: u32,
    /// Only its holder writes this.
    holdings: AtomicU32,
}

impl Lock {
    #[cold]
    fn at(key: Key) -> &'static Self {
        static ALL: Mutex<BTreeMap<Key, &Lock>> = Mutex::new(BTreeMap::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let id = all.len() as u32;
        all.entry(key).or_insert_with(|| Box::leak(Box::new(Self { id, holdings: 0.into() })))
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

impl Thread<'_> {
    /// The calling thread has just got the lock at an address, perhaps once more.
    #[inline]
    pub fn acquired_lock(&mut self, paradigm: Paradigm, address: usize) {
        if !self.are_locks_heard() {
            return;
        }
        let (locks, key) = (&mut self.state.tasks.locks, (address, paradigm as u32));
        if locks.known.len() >= 2 * locks.kept + MAX_KNOWN {
            locks.known.retain(|_, known| known.depth > 0);
            locks.kept = locks.known.len();
        }
        let unheld = || Known { lock: Lock::at(key), order: 0, depth: 0 };
        let known = locks.known.entry(key).or_insert_with(unheld);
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
            let holding = Holding { paradigm, lock: known.lock.id, order: known.order };
            self.announce(Event::Thread(ThreadEvent::ReleaseLock(holding)));
        }
    }

    /// Holdings are counted during a pause too.
    #[inline]
    fn are_locks_heard(&self) -> bool {
        self.is_subscribed(EventKind::AcquireLock) || self.is_subscribed(EventKind::ReleaseLock)
    }
}
