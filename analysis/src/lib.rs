//! Answers from profiles: functions from data to data.

mod class;
mod metrics;
mod ranks;
mod rows;
mod selection;
mod summary;
mod thread_time;
mod times;

pub use class::Class;
pub use metrics::{Figure, MetricSummary, Number, Quantity};
pub use ranks::Spread;
pub use selection::{TreeLine, fold, paths_to};
pub use summary::{Caveat, Counts, Error, PathSummary, RegionSummary, Share, Summary};
