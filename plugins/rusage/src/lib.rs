//! Metrics from `getrusage`: CPU time, page faults, context switches and block I/O.

mod fields;
#[cfg(test)]
mod tests;

use std::io;
use std::mem::MaybeUninit;

use tactus_sdk::Failure;
use tactus_sdk::metric::{BuiltIn, Clock, Metric, MetricPlugin, Offer, Reader, start_boxed};
use tactus_sdk::settings::Setting;

use fields::{FIELDS, Field};

/// The plugin, with the variables that ask for its metrics.
pub const SOURCE: BuiltIn = BuiltIn {
    name: "rusage",
    per_thread: Setting::text("SCOREP_METRIC_RUSAGE", "").help(
        "Resource usage counters of each thread",
        "Fields of getrusage, such as ru_utime,ru_minflt, or all.",
    ),
    per_process: Setting::text("SCOREP_METRIC_RUSAGE_PER_PROCESS", "")
        .help("Resource usage counters that only the first thread of each process reads", ""),
    separators: Setting::text("SCOREP_METRIC_RUSAGE_SEP", ",")
        .help("The characters that separate the names in those two lists", ""),
    start: start_boxed::<Rusage>,
};

/// The plugin.
pub struct Rusage;

impl MetricPlugin for Rusage {
    fn start(_: Clock) -> Result<Self, Failure> {
        usage_of_this_thread().map_err(|error| format!("getrusage fails: {error}"))?;
        Ok(Self)
    }

    fn metrics(&self, token: &str) -> Result<Vec<Metric>, Failure> {
        if token.eq_ignore_ascii_case("all") {
            return Ok(FIELDS.iter().map(Field::metric).collect());
        }
        Ok(vec![FIELDS[position(token)?].metric()])
    }

    fn reader(&self) -> Result<Box<dyn Reader>, Failure> {
        Ok(Box::new(UsageReader::default()))
    }

    fn offers(&self) -> Vec<Offer> {
        let offer = |field: &Field| Offer {
            token: field.name.into(),
            description: field.description.into(),
            obstacle: (!field.is_maintained).then(|| "Linux always leaves it at zero".into()),
        };
        FIELDS.iter().map(offer).collect()
    }
}

fn position(name: &str) -> Result<usize, Failure> {
    let found = FIELDS.iter().position(|field| field.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        format!("{name} is not a field of getrusage (see tactus plugin list)").into()
    })
}

#[inline]
fn usage_of_this_thread() -> io::Result<[u64; FIELDS.len()]> {
    let mut usage = MaybeUninit::uninit();
    // SAFETY: The call fills the struct, and it is read only after a success.
    unsafe {
        match libc::getrusage(libc::RUSAGE_THREAD, usage.as_mut_ptr()) {
            0 => Ok(fields::values(usage.assume_init_ref())),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

#[derive(Default)]
struct UsageReader {
    positions: Vec<usize>,
    /// Repeated if the program has since forbidden the call.
    latest: [u64; FIELDS.len()],
}

impl Reader for UsageReader {
    fn add(&mut self, metric: &Metric) -> Result<(), Failure> {
        self.positions.push(position(&metric.name)?);
        Ok(())
    }

    fn read(&mut self, values: &mut [u64]) {
        if let Ok(usage) = usage_of_this_thread() {
            self.latest = usage;
        }
        for (value, &position) in values.iter_mut().zip(&self.positions) {
            *value = self.latest[position];
        }
    }
}
