//! Keeping `pthread_cancel` from acting inside our code or a plugin's.
//!
//! Both read and write files, which are cancellation points that the program does not have. Holding
//! cancellation off costs as much as a visit, so events do it only in a program that cancels.
//! Nothing holds off the signal of an asynchronous cancellation, so its target stops recording first.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed, Ordering::SeqCst};

use crate::location::{self, Gate};
use crate::thread;

static IS_EXPECTED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, before: *mut c_int) -> c_int;
}

/// The calling thread chooses whether it can be cancelled at any instruction.
pub fn note_cancel_type(is_asynchronous: bool) {
    // SAFETY: it only reads the calling thread's own handle.
    let handle = if is_asynchronous { (unsafe { libc::pthread_self() }) as usize } else { 0 };
    // The workers of LLVM's OpenMP do this as they start, and must not get a location by it.
    if let Some(location) = thread::own_location() {
        location.asynchronous_thread.store(handle, SeqCst);
    }
}

/// The program is about to cancel a thread.
pub fn expect_cancellation(thread: usize) {
    static ARE_ALL_AWARE: AtomicBool = AtomicBool::new(false);
    let exposed = location::all().find(|it| it.asynchronous_thread.load(SeqCst) == thread);
    exposed.inspect(|location| location.gate.post(Gate::FROZEN));
    if exposed.is_some() || !ARE_ALL_AWARE.load(Relaxed) {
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
