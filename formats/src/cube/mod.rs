//! CUBE4 profiles (`.cubex`): a value for each metric, call node and location.

mod model;

pub use model::*;
