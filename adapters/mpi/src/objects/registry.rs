//! From a handle to what we know of its object, usually without a lock.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::{for_good, locked};
use crate::abi::Handle;

const SLOTS: usize = 1024;

type Entry<T> = (Handle, &'static T);

pub struct Registry<T: 'static> {
    /// Written under the lock, and only with entries of `all`.
    recent: [AtomicPtr<Entry<T>>; SLOTS],
    all: Mutex<BTreeMap<Handle, &'static Entry<T>>>,
}

impl<T> Registry<T> {
    pub const fn new() -> Self {
        let recent = [const { AtomicPtr::new(ptr::null_mut()) }; SLOTS];
        Self { recent, all: Mutex::new(BTreeMap::new()) }
    }

    #[inline(always)]
    pub fn get(&self, handle: Handle) -> Option<&'static T> {
        // SAFETY: entries are never freed.
        match unsafe { self.recent[handle.slot(SLOTS)].load(Acquire).as_ref() } {
            Some(&(held, object)) if held == handle => Some(object),
            _ => self.look_up(handle),
        }
    }

    #[cold]
    fn look_up(&self, handle: Handle) -> Option<&'static T> {
        locked(&self.all, |all| {
            let entry = *all.get(&handle)?;
            self.recent[handle.slot(SLOTS)].store(ptr::from_ref(entry).cast_mut(), Release);
            Some(entry.1)
        })
    }

    pub fn insert(&self, handle: Handle, object: &'static T) {
        locked(&self.all, |all| {
            self.recent[handle.slot(SLOTS)].store(ptr::null_mut(), Release);
            all.insert(handle, for_good((handle, object)));
        });
    }

    /// Comes before the call that frees the object, after which another thread may get the handle.
    pub fn remove(&self, handle: Handle) -> Option<&'static T> {
        locked(&self.all, |all| {
            self.recent[handle.slot(SLOTS)].store(ptr::null_mut(), Release);
            all.remove(&handle).map(|entry| entry.1)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_that_is_used_again_gives_its_new_object() {
        static REGISTRY: Registry<usize> = Registry::new();
        let handles = || (0..3 * SLOTS).map(Handle);
        for round in [0, 1_000_000] {
            handles().for_each(|it| REGISTRY.insert(it, for_good(it.0 + round)));
            for handle in handles().chain(handles()) {
                assert_eq!(REGISTRY.get(handle), Some(&(handle.0 + round)));
            }
        }
        for handle in handles() {
            assert_eq!(REGISTRY.get(handle), REGISTRY.remove(handle));
            assert_eq!(REGISTRY.get(handle), None);
        }
    }
}
