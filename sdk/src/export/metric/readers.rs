//! Each thread's reader, and the ids by which the host knows its metrics.
//!
//! Threads are told apart by a pthread key. Rust's thread-locals would not do: their destructors
//! run before the host's last reads, both when a thread ends and at `exit`.

use std::ffi::c_void;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::counters::Counters;
use crate::Failure;
use crate::export::guard::{Guard, lock};
use crate::metric::{Metric, MetricPlugin, Schedule, Scope, Synchronicity};

/// An id is `slot * MAX_COUNTERS + index`.
const MAX_COUNTERS: usize = 4096;

pub(super) struct Readers {
    /// Holds the calling thread's [`Slot`], from [`Arc::into_raw`].
    key: OnceLock<libc::pthread_key_t>,
    is_closed: AtomicBool,
    slots: Mutex<Vec<Option<Arc<Slot>>>>,
}

struct Slot {
    number: usize,
    counters: Mutex<Counters>,
    schedule: Schedule,
    is_ending: AtomicBool,
    readers: &'static Readers,
    guard: &'static Guard,
}

impl Readers {
    pub const fn new() -> Self {
        let slots = Mutex::new(Vec::new());
        Self { key: OnceLock::new(), is_closed: AtomicBool::new(false), slots }
    }

    /// Valid until the calling thread ends.
    #[inline]
    fn own(&self) -> Option<&Slot> {
        let key = *self.key.get().filter(|_| !self.is_closed.load(Relaxed))?;
        // SAFETY: the key holds null or a count on a slot.
        unsafe { libc::pthread_getspecific(key).cast::<Slot>().as_ref() }
    }

    /// Adds a metric to the calling thread's reader, and returns its id.
    pub fn add(
        &'static self,
        plugin: &dyn MetricPlugin,
        schedule: Schedule,
        metric: &Metric,
        guard: &'static Guard,
    ) -> Result<i32, Failure> {
        if self.own().is_none() {
            self.attach(Counters::new(plugin.reader()?), schedule, guard)?;
        }
        let slot = self.own().ok_or("the thread has no room for a reader")?;
        let mut counters = lock(&slot.counters);
        if counters.len() == MAX_COUNTERS {
            return Err(format!("a plugin can have at most {MAX_COUNTERS} metrics").into());
        }
        let first = i32::try_from(slot.number * MAX_COUNTERS).map_err(|_| "too many threads")?;
        Ok(first + counters.add(metric)? as i32)
    }

    fn attach(
        &'static self,
        counters: Counters,
        schedule: Schedule,
        guard: &'static Guard,
    ) -> io::Result<()> {
        let mut slots = lock(&self.slots);
        let mut key = self.key.get().copied().unwrap_or_default();
        if self.key.get().is_none() {
            // SAFETY: the destructor matches what the key will hold.
            match unsafe { libc::pthread_key_create(&mut key, Some(thread_ended)) } {
                0 => self.key.get_or_init(|| key),
                error => return Err(io::Error::from_raw_os_error(error)),
            };
        }
        let number = slots.iter().position(Option::is_none).unwrap_or_else(|| {
            slots.push(None);
            slots.len() - 1
        });
        let (counters, is_ending) = (counters.into(), false.into());
        let slot = Arc::new(Slot { number, counters, schedule, is_ending, readers: self, guard });
        slots[number] = Some(slot.clone());
        // SAFETY: the key exists.
        unsafe { libc::pthread_setspecific(key, Arc::into_raw(slot).cast()) };
        Ok(())
    }

    /// Works on the counters that an id belongs to. The thread's own need no shared lock.
    #[inline]
    pub fn with<R>(&self, id: i32, work: impl FnOnce(&mut Counters, usize) -> R) -> Option<R> {
        let id = usize::try_from(id).ok()?;
        let (number, index) = (id / MAX_COUNTERS, id % MAX_COUNTERS);
        let other;
        let slot = match self.own() {
            Some(own) if own.number == number => own,
            _ => {
                other = lock(&self.slots).get(number)?.clone()?;
                &other
            }
        };
        let mut counters = lock(&slot.counters);
        (index < counters.len()).then(|| work(&mut counters, index))
    }

    /// Drops every reader. Threads that end later no longer call into this library.
    pub fn close(&self) {
        let Some(&key) = self.key.get() else { return };
        if !self.is_closed.swap(true, Relaxed) {
            // SAFETY: the key exists, and is no longer used.
            unsafe { libc::pthread_key_delete(key) };
        }
        let slots = std::mem::take(&mut *lock(&self.slots));
        for slot in slots.into_iter().flatten() {
            slot.guard.run_anyway(|| lock(&slot.counters).drop_reader());
        }
    }
}

unsafe extern "C" fn thread_ended(held: *mut c_void) {
    // SAFETY: the key held a count on a slot.
    let slot = unsafe { Arc::from_raw(held.cast_const().cast::<Slot>()) };
    if let (false, Some(&key)) = (slot.is_ending.swap(true, Relaxed), slot.readers.key.get()) {
        // Comes back in the next round, after the host's destructor has closed the open regions.
        // SAFETY: the key exists.
        unsafe { libc::pthread_setspecific(key, Arc::into_raw(slot).cast()) };
        return;
    }
    if slot.schedule.scope != Scope::Thread {
        return;
    }
    if slot.schedule.synchronicity >= Synchronicity::AsyncAtEvents {
        slot.guard.run(|| lock(&slot.counters).save_samples());
    } else if let Some(place) = lock(&slot.readers.slots).get_mut(slot.number) {
        *place = None;
    }
    slot.guard.run_anyway(|| lock(&slot.counters).drop_reader());
}
