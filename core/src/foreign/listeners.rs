//! The plugins' functions for each of Score-P's events.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use tactus_sdk::abi::substrate::NUM_EVENTS;

use super::plugin;

type Entry = Option<NonNull<c_void>>;

/// Each list ends with `None`. They are never freed, since an event may be under way.
static LISTS: [AtomicPtr<Entry>; NUM_EVENTS] = {
    /// Reads as `None`.
    static EMPTY: usize = 0;
    [const { AtomicPtr::new(ptr::from_ref(&EMPTY).cast_mut().cast()) }; NUM_EVENTS]
};

/// Follows the start or the dismissal of plugins.
pub(super) fn renew() {
    for (event, list) in (0..).zip(&LISTS) {
        let functions = plugin::active().filter_map(|plugin| plugin.listener(event));
        let entries: Vec<Entry> = functions.map(Some).chain([None]).collect();
        if entries.len() > 1 || any(event) {
            list.store(entries.leak().as_mut_ptr(), Release);
        }
    }
}

#[inline(always)]
pub(super) fn of(event: u32) -> impl Iterator<Item = NonNull<c_void>> {
    let mut next = LISTS[event as usize].load(Acquire).cast_const();
    std::iter::from_fn(move || {
        // SAFETY: this stops at the list's last entry.
        unsafe { (*next).inspect(|_| next = next.add(1)) }
    })
}

pub(super) fn any(event: u32) -> bool {
    of(event).next().is_some()
}

/// Calls each plugin's function for an event. The arguments' types must be those of the header.
macro_rules! emit {
    ($event:expr, $place:expr, $time:expr $(, $argument:expr => $c_type:ty)* $(,)?) => {
        for function in $crate::foreign::listeners::of($event) {
            type Function = unsafe extern "C" fn(*const std::ffi::c_void, u64 $(, $c_type)*);
            // SAFETY: this is the event's type. A function may lack the last arguments.
            let function: Function = unsafe { std::mem::transmute(function) };
            // SAFETY: what the arguments point to outlasts the call.
            unsafe { function($place.pointer(), $time $(, $argument)*) };
        }
    };
}
pub(super) use emit;
