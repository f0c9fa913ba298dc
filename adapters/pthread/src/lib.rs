//! Turns calls of Pthreads, and of C++'s threads, into events.
//!
//! The library exports none of these functions. It redirects the calls of the modules that `scorep`
//! has linked (`redirect`), so MPI, OpenMP's runtime, the C library and plugins call the real ones,
//! and so does the program before the measurement starts and once a function is switched off.

mod calls;
mod handler;
mod imports;
mod lives;
mod redirect;
mod regions;
mod starting;

pub use redirect::{module_loaded, module_unloading};
pub use regions::start;
