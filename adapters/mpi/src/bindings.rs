//! Fortran's bindings call the C functions, and are recorded there, with two kinds of exception.

mod own_calls;
mod shortcuts;

pub use own_calls::OwnCalls;
