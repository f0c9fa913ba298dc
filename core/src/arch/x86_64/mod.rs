mod callers;
mod hooks;
mod interpose;
mod processor;
mod registers;
mod sites;
mod tls;
mod variadic;

pub use callers::StackPointer;
pub use interpose::{Call, enter_handler, enter_prelude};
pub(crate) use processor::{has_invariant_counter, read_counter, without_float_traps};
pub(crate) use registers::detect_wide_registers;
pub use sites::{CALL_SIZES, HookCall, SLED_SIZE, Sled, pushed_before_hook, sled_patch};
pub(crate) use tls::{set_thread_pointer, thread_pointer};
pub(crate) use variadic::variadic_after_three_pointers;
