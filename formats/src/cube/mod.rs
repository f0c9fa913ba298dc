//! CUBE4 profiles (`.cubex`): a value for each metric, call node and location.

mod model;
mod read;
pub mod write;

pub use model::*;
pub use read::{CallTree, Fault, Profile, ReadError, Tuple, Value, Values};
