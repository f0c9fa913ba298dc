//! Noticing that the program cancels threads.

use tactus_core::{RealFunction, expect_cancellation, measurement, precede};

precede!(before_cancel, 0 => pthread_cancel);

extern "C" fn before_cancel(_index: u32) -> usize {
    static REAL: RealFunction = RealFunction::new(c"pthread_cancel");
    if measurement::is_running() {
        expect_cancellation();
    }
    REAL.get().map_or(libc::abort as *const () as usize, |real| real.as_ptr() as usize)
}
