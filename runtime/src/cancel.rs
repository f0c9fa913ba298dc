//! Noticing that the program cancels threads.

use tactus_core::{
    Call, RealFunction, expect_cancellation, interpose, measurement, note_cancel_type,
};

interpose!(cancel, 0 => pthread_cancel);
interpose!(set_cancel_type, 0 => pthread_setcanceltype);

/// # Safety
/// The call is to that function, which has so many arguments.
unsafe fn forward(call: &Call, real: &RealFunction, arguments: usize) -> usize {
    // SAFETY: as the caller says.
    real.get().map_or(libc::ENOSYS as usize, |real| unsafe { call.forward(real, arguments) })
}

unsafe extern "C-unwind" fn cancel(_index: u32, call: &mut Call) -> usize {
    static REAL: RealFunction = RealFunction::new(c"pthread_cancel");
    // SAFETY: its one argument is the thread.
    unsafe {
        if measurement::is_running() {
            expect_cancellation(call.argument(0));
        }
        forward(call, &REAL, 1)
    }
}

unsafe extern "C-unwind" fn set_cancel_type(_index: u32, call: &mut Call) -> usize {
    static REAL: RealFunction = RealFunction::new(c"pthread_setcanceltype");
    const ASYNCHRONOUS: libc::c_int = 1;
    // SAFETY: the first of its two arguments is the type.
    let is_asynchronous = unsafe { call.argument(0) } as libc::c_int == ASYNCHRONOUS;
    if is_asynchronous {
        note_cancel_type(true);
    }
    // SAFETY: as above.
    let code = unsafe { forward(call, &REAL, 2) };
    if !is_asynchronous {
        note_cancel_type(false);
    }
    code
}
