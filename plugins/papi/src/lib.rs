//! Metrics from the machine's own PAPI, which is loaded only when they are asked for.

mod event;
mod library;
mod load;
mod placeholders;
mod reader;
mod set;
#[cfg(test)]
mod tests;

use std::sync::PoisonError;

use tactus_sdk::Failure;
use tactus_sdk::metric::{BuiltIn, Clock, Metric, MetricPlugin, Mode, Offer, Reader, start_boxed};
use tactus_sdk::settings::Setting;

use event::{Event, Known, NATIVE, PRESET};
use library::{Api, text};
use reader::SetReader;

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

/// For each component. That of a GPU has many thousands.
const MOST_OFFERS: usize = 100;

/// The plugin.
pub struct Papi {
    api: &'static Api,
    known: Known,
}

impl MetricPlugin for Papi {
    fn start(_: Clock) -> Result<Self, Failure> {
        Ok(Self { api: Api::get()?, known: Known::default() })
    }

    fn metrics(&self, token: &str) -> Result<Vec<Metric>, Failure> {
        let (name, mode) = match token.strip_prefix('!') {
            Some(name) => (name.trim_start(), Mode::AbsoluteNext),
            None => (token, Mode::AccumulatedStart),
        };
        if name.is_empty() {
            return Err("! needs an event's name after it".into());
        }
        let _alone = self.api.set_up()?;
        let event = Event::find(self.api, name)?;
        event.try_out().map_err(|why| format!("{name} {why}"))?;
        let metric = Metric { mode, ..event.metric.clone() };
        self.known
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(metric.name.clone(), event);
        Ok(vec![metric])
    }

    fn reader(&self) -> Result<Box<dyn Reader>, Failure> {
        Ok(Box::new(SetReader::for_this_thread(self.api, self.known.clone())))
    }

    /// Every preset, and the native events of the other components than the CPU's, which has
    /// hundreds that `papi_native_avail` tells better.
    fn offers(&self) -> Vec<Offer> {
        let api = self.api;
        let Ok(_alone) = api.set_up() else { return Vec::new() };
        let is_on =
            |(component, _): &(&library::ComponentInfo, _)| component.disabled_reason[0] == 0;
        let others = api.components().zip(0..).skip(1).filter(is_on);
        let natives = others.flat_map(|(_, index)| api.events(NATIVE, index).take(MOST_OFFERS));
        let codes: Vec<_> = api.events(PRESET, 0).chain(natives).collect();
        let offer = |code| {
            let info = api.event_info(code)?;
            let token = text(&info.symbol);
            let tried = Event::find(api, &token)
                .and_then(|event| event.try_out().map_err(|why| format!("it {why}")));
            Some(Offer { token, description: text(&info.description), obstacle: tried.err() })
        };
        codes.into_iter().filter_map(offer).collect()
    }
}
