//! The handles that the program keeps for us, in its own variables.

use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A reference, or an initial value: null or -1, depending on the kind of handle and the language.
#[repr(transparent)]
pub(crate) struct Handle<T>(AtomicPtr<T>);

impl<T> Handle<T> {
    pub fn new(target: Option<&'static T>) -> Self {
        Self(target.map_or(ptr::null(), ptr::from_ref).cast_mut().into())
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&'static T> {
        let pointer = self.0.load(Acquire);
        // SAFETY: a program gives its handles no values but the initial ones and ours.
        (pointer as isize > 0).then(|| unsafe { &*pointer })
    }

    /// Threads that race to fill a handle define the same thing.
    #[inline(always)]
    pub fn get_or_fill(&self, define: impl FnOnce() -> Option<&'static T>) -> Option<&'static T> {
        self.get()
            .or_else(|| define().inspect(|&it| self.0.store(ptr::from_ref(it).cast_mut(), Release)))
    }
}
