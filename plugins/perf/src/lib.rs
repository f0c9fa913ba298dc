//! Metrics from the kernel's perf counters.

use tactus_sdk::Failure;
use tactus_sdk::metric::{BuiltIn, Clock, Metric, MetricPlugin, Reader, start_boxed};
use tactus_sdk::settings::Setting;

/// The plugin, with the variables that ask for its metrics.
pub const SOURCE: BuiltIn = BuiltIn {
    name: "perf",
    per_thread: Setting::text("SCOREP_METRIC_PERF", "").help(
        "Perf counters of each thread",
        "Names such as cycles,instructions,page-faults, raw events such as r01c2, or PMU/EVENT/.",
    ),
    per_process: Setting::text("SCOREP_METRIC_PERF_PER_PROCESS", "")
        .help("Perf counters that only the first thread of each process reads", ""),
    separators: Setting::text("SCOREP_METRIC_PERF_SEP", ",")
        .help("The characters that separate the names in those two lists", ""),
    start: start_boxed::<Perf>,
};

/// The plugin.
pub enum Perf {}

impl MetricPlugin for Perf {
    fn start(_: Clock) -> Result<Self, Failure> {
        Err("perf counters are not supported yet".into())
    }

    fn metrics(&self, _: &str) -> Result<Vec<Metric>, Failure> {
        match *self {}
    }

    fn reader(&self) -> Result<Box<dyn Reader>, Failure> {
        match *self {}
    }
}
