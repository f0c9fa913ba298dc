//! Keeping `pthread_cancel` from acting inside our code or a plugin's.
//!
//! Both read and write files, which are cancellation points that the program does not have. Holding
//! cancellation off costs as much as a visit, so events do it only in a program that cancels.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::location;

static IS_EXPECTED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, before: *mut c_int) -> c_int;
}

/// The program is about to cancel a thread.
pub fn expect_cancellation() {
    static ARE_ALL_AWARE: AtomicBool = AtomicBool::new(false);
    if !ARE_ALL_AWARE.load(Relaxed) {
        IS_EXPECTED.store(true, Relaxed);
        location::wait_for_events_under_way();
        ARE_ALL_AWARE.store(true, Relaxed);
    }
}

/// The calling thread cannot be cancelled while this lives. It holds the state before.
pub(crate) struct HeldOff(c_int);

impl HeldOff {
    #[cold]
    pub fn new() -> Self {
        const DISABLE: c_int = 1;
        let mut before = 0;
        // SAFETY: the pointer is valid.
        unsafe { pthread_setcancelstate(DISABLE, &mut before) };
        Self(before)
    }

    #[inline(always)]
    pub fn if_expected() -> Option<Self> {
        IS_EXPECTED.load(Relaxed).then(Self::new)
    }
}

impl Drop for HeldOff {
    fn drop(&mut self) {
        // SAFETY: it is a state that the thread had.
        unsafe { pthread_setcancelstate(self.0, &mut 0) };
    }
}
