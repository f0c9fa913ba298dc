//! The files that Tactus reads and writes.

pub mod cube;
pub mod filter;
pub mod otf2;
mod publish;
pub mod selective;
pub mod tau;
pub mod trace;
mod xml;

pub use publish::publish;
