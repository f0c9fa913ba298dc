//! Turns OpenMP parallel regions and barriers into events.
//!
//! Under GCC's runtime it stands in for the `GOMP_*` entry points. Under LLVM's it is an OMPT tool.

mod constructs;
mod fortran;
mod gomp;
mod ompt;
