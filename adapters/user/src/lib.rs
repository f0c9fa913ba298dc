//! Turns a program's annotations into events.

use tactus_formats::filter::Filter;

/// Called once, when the measurement has started.
pub fn start(_filter: &'static Filter) {}
