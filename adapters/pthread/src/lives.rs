//! The events that tie a thread's creation, start, end and join together.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tactus_core::{Thread, with_thread};
use tactus_sdk::threads::{ThreadEvent, ThreadSequence};
use tactus_sdk::{Event, EventKind};

/// What a thread shares with its creator and its joiner.
#[derive(Default)]
pub struct Life {
    /// The thread waits for this, so that it cannot begin before it was created.
    birth: OnceLock<Option<Birth>>,
    has_begun: AtomicBool,
}

#[derive(Clone, Copy)]
struct Birth {
    sequence: ThreadSequence,
    is_detached: bool,
}

/// By their handles, which the C library gives out again after a join.
fn joinable() -> MutexGuard<'static, BTreeMap<usize, Arc<Life>>> {
    static JOINABLE: Mutex<BTreeMap<usize, Arc<Life>>> = Mutex::new(BTreeMap::new());
    JOINABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// If nobody wants these events, the thread starts untouched.
pub fn prepare(thread: &Thread) -> Option<Arc<Life>> {
    use EventKind::*;
    let kinds = [ThreadCreate, ThreadBegin, ThreadEnd, ThreadWait];
    kinds.into_iter().any(|kind| thread.is_heard(kind)).then(Arc::default)
}

/// A thread that is detached from the start comes without its handle.
pub fn created(thread: &Thread, life: &Arc<Life>, handle: Option<usize>) {
    static CREATED: AtomicU64 = AtomicU64::new(0);
    if thread.is_paused() {
        return;
    }
    let sequence = ThreadSequence(CREATED.fetch_add(1, Relaxed) + 1);
    thread.announce(Event::Thread(ThreadEvent::Create(sequence)));
    handle.map(|handle| joinable().insert(handle, life.clone()));
    life.birth.get_or_init(|| Some(Birth { sequence, is_detached: handle.is_none() }));
}

pub fn find(handle: usize) -> Option<Arc<Life>> {
    joinable().get(&handle).cloned()
}

pub fn joined(thread: &Thread, handle: usize, life: &Arc<Life>) {
    forget(handle, life);
    if let Some(Some(birth)) = life.birth.get().filter(|_| life.has_begun.load(Relaxed)) {
        thread.announce(Event::Thread(ThreadEvent::Wait(birth.sequence)));
    }
}

/// Another thread may have the handle by now.
pub fn forget(handle: usize, life: &Arc<Life>) {
    let mut joinable = joinable();
    if joinable.get(&handle).is_some_and(|known| Arc::ptr_eq(known, life)) {
        joinable.remove(&handle);
    }
}

impl Life {
    /// Lets the thread run, whether or not its creation was recorded.
    pub fn release(&self) {
        self.birth.get_or_init(|| None);
    }

    /// The first thing that the thread does.
    pub fn begin(&self) {
        let Some(Birth { sequence, is_detached }) = *self.birth.wait() else { return };
        with_thread(|thread| {
            if !thread.is_paused() {
                thread.announce(Event::Thread(ThreadEvent::Begin(sequence)));
                let end = ThreadEvent::End((!is_detached).then_some(sequence));
                thread.announce_at_exit(Event::Thread(end));
                self.has_begun.store(true, Relaxed);
            }
        });
    }
}
