//! The files that Tactus reads and writes.

pub mod cube;
mod publish;
pub mod tau;
mod xml;

pub use publish::publish;
