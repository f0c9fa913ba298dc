//! The substrate that writes OTF2 traces.

use tactus_sdk::Substrate;
use tactus_sdk::settings::Declaration;

/// The trace's settings.
pub const SETTINGS: &[Declaration] = &[];

/// Writes the whole job's trace.
pub struct Trace;

impl Trace {
    /// Reads the [`SETTINGS`]. Every rank needs one, even where they switch tracing off.
    pub fn from_environment() -> Self {
        Self
    }
}

impl Substrate for Trace {
    fn name(&self) -> &str {
        "Tracing"
    }
}
