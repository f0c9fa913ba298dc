//! The files that Tactus reads and writes.

pub mod cube;
