//! CUBE4 profiles (`.cubex`): a value for each metric, call node and location.

mod location_set;
pub mod marks;
mod model;
mod names;
mod read;
pub mod write;

pub use location_set::LocationSet;
pub use model::*;
pub use names::{is_standard_metric, plain_name};
pub use read::{CallTree, Fault, Profile, ReadError, Tuple, Value, Values};
