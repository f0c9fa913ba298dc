//! Metrics from the machine's own PAPI.

use tactus_sdk::Failure;
use tactus_sdk::metric::{BuiltIn, Clock, Metric, MetricPlugin, Reader, start_boxed};
use tactus_sdk::settings::Setting;

/// The plugin, with the variables that ask for its metrics.
pub const SOURCE: BuiltIn = BuiltIn {
    name: "papi",
    per_thread: Setting::text("SCOREP_METRIC_PAPI", "").help(
        "PAPI counters of each thread",
        "Presets such as PAPI_TOT_CYC, or native events. A name after ! is a level, not a count.",
    ),
    per_process: Setting::text("SCOREP_METRIC_PAPI_PER_PROCESS", "")
        .help("PAPI counters that only the first thread of each process reads", ""),
    separators: Setting::text("SCOREP_METRIC_PAPI_SEP", ",")
        .help("The characters that separate the names in those two lists", ""),
    start: start_boxed::<Papi>,
};

/// The plugin.
pub enum Papi {}

impl MetricPlugin for Papi {
    fn start(_: Clock) -> Result<Self, Failure> {
        Err("papi counters are not supported yet".into())
    }

    fn metrics(&self, _: &str) -> Result<Vec<Metric>, Failure> {
        match *self {}
    }

    fn reader(&self) -> Result<Box<dyn Reader>, Failure> {
        match *self {}
    }
}
