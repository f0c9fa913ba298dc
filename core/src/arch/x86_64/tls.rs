//! The one thread-local pointer, in the initial-exec model.
//!
//! Rust's own thread-locals call `__tls_get_addr` in a shared library, which is slower and may
//! call `malloc`.

use std::arch::{asm, global_asm};

global_asm!(
    ".pushsection .tbss.tactus_thread, \"awT\", @nobits",
    ".globl tactus_thread",
    ".hidden tactus_thread",
    ".type tactus_thread, @object",
    ".balign 8",
    "tactus_thread: .zero 8",
    ".size tactus_thread, 8",
    ".popsection",
);

#[inline(always)]
pub(crate) fn thread_pointer() -> *const () {
    let pointer;
    // SAFETY: reads this thread's copy of the variable above.
    unsafe {
        asm!(
            "mov {0}, [rip + tactus_thread@GOTTPOFF]",
            "mov {0}, fs:[{0}]",
            out(reg) pointer,
            options(nostack, preserves_flags, readonly),
        );
    }
    pointer
}

#[inline(always)]
pub(crate) fn set_thread_pointer(pointer: *const ()) {
    // SAFETY: writes this thread's copy of the variable above.
    unsafe {
        asm!(
            "mov {offset}, [rip + tactus_thread@GOTTPOFF]",
            "mov fs:[{offset}], {pointer}",
            offset = out(reg) _,
            pointer = in(reg) pointer,
            options(nostack, preserves_flags),
        );
    }
}
