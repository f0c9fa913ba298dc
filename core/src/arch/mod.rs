//! All that depends on the processor. Another one needs a sibling of `x86_64` with the same items.

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
compile_error!("Tactus runs on x86-64 Linux only");

mod x86_64;

pub use x86_64::*;
