//! Marks regions, parameters and metrics in Rust programs.
//!
//! The crate links nothing. If `libtactus.so` is in the process, as with `LD_PRELOAD`, the marks are
//! measured. Without it each costs a load and a branch.
//!
//! ```
//! use tactus_api::{Kind, Metric, Parameter, region};
//!
//! static SIZE: Parameter<u64> = Parameter::new("size");
//! static RESIDUAL: Metric<f64> = Metric::new("residual", "m");
//!
//! fn solve(cells: &[f64]) -> f64 {
//!     let _solve = region!("solve", Kind::FUNCTION);
//!     SIZE.set(cells.len() as u64);
//!     let residual = cells.iter().sum();
//!     RESIDUAL.add(residual);
//!     residual
//! }
//!
//! let _input = tactus_api::enter(&format!("input {}", 3));
//! assert_eq!(solve(&[1., 2.]), 3.);
//! ```

mod library;
mod regions;
mod topology;
mod values;

pub use regions::{Kind, NamedVisit, Region, RewindPoint, Visit, enter, enter_as};
pub use topology::{Dimension, place_thread};
pub use values::{Metric, MetricValue, Parameter};

use library::library;

/// Whether anything is being recorded.
pub fn is_recording() -> bool {
    library().is_some_and(|it| (it.is_recording)())
}

/// Switches recording on or off, for the whole process.
pub fn set_recording(on: bool) {
    if let Some(library) = library() {
        if on { (library.enable_recording)() } else { (library.disable_recording)() }
    }
}

/// Switches recording off for as long as the result lives.
pub fn pause() -> Pause {
    let was_on = is_recording();
    set_recording(false);
    Pause { was_on }
}

/// Puts recording back as it was, when dropped.
#[derive(Debug)]
#[must_use = "the pause ends when this is dropped"]
pub struct Pause {
    was_on: bool,
}

impl Drop for Pause {
    fn drop(&mut self) {
        if self.was_on {
            set_recording(true);
        }
    }
}
