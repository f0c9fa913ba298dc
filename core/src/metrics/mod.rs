//! Plugins' metrics: loading them, reading them at events, and giving them to call paths.

mod count;
mod curve;
mod election;
mod foreign;
mod layout;
mod library;
mod meter;
mod occasional;
mod slices;
mod snapshot;
mod sources;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use tactus_sdk::metric::{BuiltIn, Definition, Phase, Sample, Scope};
use tactus_sdk::settings::Declaration;
use tactus_sdk::{Ipc, LocationId};

pub(crate) use count::Count;
use layout::Layout;
pub(crate) use library::Library;
pub(crate) use meter::{Meter, Readings};
pub(crate) use snapshot::recorded_metrics;
use sources::{Catalogue, Source};

use crate::arch::without_float_traps;
use crate::measurement::{catch_panic, host_name};
use crate::{clock, location, unrecorded, warn_job};

static LAYOUT: OnceLock<Layout> = OnceLock::new();
/// For each source, whether this process reads it. Empty until the plugins have been told to begin.
static IS_RESPONSIBLE: Mutex<Vec<bool>> = Mutex::new(Vec::new());
static HAS_ENDED: AtomicBool = AtomicBool::new(false);

fn layout() -> Option<&'static Layout> {
    LAYOUT.get()
}

fn sources() -> &'static [Source] {
    layout().map_or(&[], |layout| &layout.catalogue.sources)
}

/// Starts the plugins that the environment asks for. Returns their variables.
pub(crate) fn load(built_in: &[BuiltIn]) -> &'static [Declaration] {
    &LAYOUT.get_or_init(|| Layout::new(Catalogue::load(built_in))).catalogue.declarations
}

/// All metrics. The strict ones come first, in the order of an event's values.
pub(crate) fn definitions() -> &'static [Definition] {
    layout().map_or(&[], |layout| &layout.catalogue.definitions)
}

/// Gives the optional and asynchronous values that the location's latest event, or the finish, read.
pub(crate) fn current(location: LocationId, mut visit: impl FnMut(usize, Sample)) {
    let meter = location::with_id(location).and_then(|location| location.meter);
    let fresh = meter.and_then(Meter::occasional).map(|it| it.fresh.clone());
    fresh.into_iter().flatten().for_each(|(index, sample)| visit(index, sample));
}

/// For each source that has been timed, its variable and the ticks that it adds to one event.
pub(crate) fn read_costs() -> Vec<(&'static str, u64)> {
    let cost = |source: &Source| (source.variable, source.cost.load(Relaxed));
    sources().iter().map(cost).filter(|&(_, ticks)| ticks > 0).collect()
}

/// Whether plugins' readers may still be called.
#[inline(always)]
pub(crate) fn are_running() -> bool {
    !HAS_ENDED.load(Relaxed)
}

/// The process has its main location, and expects to be alone.
pub(crate) fn begin_alone() {
    unrecorded(|| begin(vec![true; sources().len()], Phase::Begin));
}

/// Collective: the process has joined a job. Every rank takes part, with or without plugins.
pub(crate) fn begin_in_job(ipc: &dyn Ipc) {
    let post = |source: &Source| match source.schedule.scope {
        Scope::Thread | Scope::Process => None,
        Scope::Host => Some(format!("{} {}", source.variable, host_name())),
        Scope::Once => Some(source.variable.to_owned()),
    };
    let posts: Vec<_> = sources().iter().filter_map(post).collect();
    let won = election::win(ipc, &posts).inspect_err(|error| warn_job(&error.to_string()));
    let mut won = won.into_iter().flatten();
    let is_responsible = |source| post(source).is_none() || won.next() == Some(true);
    begin(sources().iter().map(is_responsible).collect(), Phase::BeginJob);
}

/// A process that loads MPI late begins twice. The plugins hear only of the first time.
fn begin(is_responsible: Vec<bool>, phase: Phase) {
    let Some((layout, meter)) = layout().zip(location::all().next().and_then(|it| it.meter)) else {
        return;
    };
    let mut known = IS_RESPONSIBLE.lock().unwrap_or_else(PoisonError::into_inner);
    for (source, &is_responsible) in sources().iter().zip(&is_responsible) {
        match meter
            .occasional()
            .filter(|_| matches!(source.schedule.scope, Scope::Host | Scope::Once))
        {
            Some(mut occasional) if is_responsible => occasional.open(layout, source),
            Some(mut occasional) => occasional.abandon(meter, source),
            None => {}
        }
    }
    if known.is_empty() {
        synchronize(&is_responsible, phase);
    }
    *known = is_responsible;
}

fn synchronize(is_responsible: &[bool], phase: Phase) {
    for (source, &is_responsible) in sources().iter().zip(is_responsible) {
        source.call(|| source.plugin.synchronize(is_responsible, phase));
    }
}

/// The program has ended. Visits that are still open may yet cause reads.
pub(crate) fn announce_end() {
    let is_responsible =
        std::mem::take(&mut *IS_RESPONSIBLE.lock().unwrap_or_else(PoisonError::into_inner));
    unrecorded(|| without_float_traps(|| synchronize(&is_responsible, Phase::End)));
}

/// Ends all reading, and takes the last samples.
pub(crate) fn end() {
    HAS_ENDED.store(true, Relaxed);
    take_samples();
}

/// Brings every location's asynchronous metrics up to date.
pub(crate) fn take_samples() {
    let Some(layout) = layout() else { return };
    let now = clock::now();
    let finish = || {
        for location in location::all() {
            if let Some(mut occasional) = location.meter.and_then(Meter::occasional) {
                occasional.take_samples(layout, location.membership.ended_at().unwrap_or(now));
                occasional.publish(location.id);
            }
        }
    };
    unrecorded(|| without_float_traps(|| catch_panic(finish)));
}

/// The results are written. A thread that is still inside a plugin keeps all from their end.
pub(crate) fn finalize() {
    let plugins = layout().map_or(&[][..], |layout| &layout.catalogue.plugins);
    if !plugins.is_empty() && location::wait_for_events_under_way() {
        for plugin in plugins {
            unrecorded(|| without_float_traps(|| catch_panic(|| plugin.finish())));
        }
    }
}
