//! Metrics as plugins see them: the strict ones in one sampling set, and each other in its own.

use std::ffi::{CStr, c_void};
use std::mem::transmute;
use std::ptr::NonNull;

use tactus_sdk::CounterId;
use tactus_sdk::abi::events::Name;
use tactus_sdk::abi::substrate::{
    Handle, LocationPtr, WriteMetrics, event, handle_type, requirement,
};
use tactus_sdk::metric::{Mode, Schedule, Scope, Synchronicity, ValueType};

use super::handles::{self, look_up};
use super::place::{self, Place};
use super::plugin;
use crate::metrics::{current, definitions};

/// `SCOREP_METRIC_PROFILING_TYPE_INCLUSIVE`.
const INCLUSIVE: u32 = 1;

static METRICS: boxcar::Vec<KnownMetric> = boxcar::Vec::new();
static SETS: boxcar::Vec<SamplingSet> = boxcar::Vec::new();

pub(super) struct KnownMetric {
    pub name: &'static CStr,
    pub value_type: u32,
    pub mode: u32,
    pub source_type: u32,
    pub profiling_type: u32,
    set: Handle,
}

pub(super) struct SamplingSet {
    pub metrics: Vec<Handle>,
    schedule: Schedule,
}

/// The numbers are those of `SCOREP_MetricOccurrence`, `MetricScope` and `SamplingSetClass`.
impl SamplingSet {
    pub fn count(&self) -> u8 {
        self.metrics.len().try_into().unwrap_or(u8::MAX)
    }

    pub fn occurrence(&self) -> u32 {
        (self.schedule.synchronicity as u32).min(2)
    }

    pub fn is_scoped(&self) -> bool {
        self.schedule.scope != Scope::Thread
    }

    pub fn scope(&self) -> u32 {
        (self.schedule.scope as u32).min(2)
    }

    pub fn class(&self) -> u32 {
        (!self.is_scoped()).into()
    }
}

pub(super) fn metric(handle: Handle) -> Option<&'static KnownMetric> {
    look_up(&METRICS, handle_type::METRIC, handle)
}

pub(super) fn sampling_set(handle: Handle) -> Option<&'static SamplingSet> {
    look_up(&SETS, handle_type::SAMPLING_SET, handle)
}

fn is_strict(schedule: Schedule) -> bool {
    schedule.synchronicity == Synchronicity::Strict
}

fn is_asynchronous(schedule: Schedule) -> bool {
    schedule.synchronicity >= Synchronicity::AsyncAtEvents
}

pub(super) fn announce() {
    let mut announcer = handles::announcer();
    for members in definitions().chunk_by(|a, b| is_strict(a.schedule) && is_strict(b.schedule)) {
        let set = handles::handle(handle_type::SAMPLING_SET, SETS.count());
        let mut metrics = Vec::new();
        for member in members {
            let position = METRICS.push(KnownMetric {
                name: announcer.string(&member.metric.name).1,
                value_type: member.metric.value_type as u32,
                mode: member.metric.mode as u32,
                source_type: member.source as u32,
                profiling_type: INCLUSIVE,
                set,
            });
            metrics.push(announcer.announce(handle_type::METRIC, position));
        }
        let position = SETS.push(SamplingSet { metrics, schedule: members[0].schedule });
        announcer.announce(handle_type::SAMPLING_SET, position);
    }
}

/// The set of a metric that the program gives values to.
pub(super) fn of_user_metric(id: CounterId, value_type: ValueType) -> Handle {
    const SOURCE_TYPE_USER: u32 = 2;
    const EXCLUSIVE: u32 = 0;
    let name = crate::definitions::counter(id).map_or("", |counter| &counter.name);
    handles::announcer().once(Name::Counter, id.0, |announcer| {
        let position = METRICS.push(KnownMetric {
            name: announcer.string(name).1,
            value_type: value_type as u32,
            mode: Mode::AbsolutePoint as u32,
            source_type: SOURCE_TYPE_USER,
            profiling_type: EXCLUSIVE,
            set: handles::handle(handle_type::SAMPLING_SET, SETS.count()),
        });
        let metrics = vec![announcer.announce(handle_type::METRIC, position)];
        let schedule = Schedule::new(Scope::Thread, Synchronicity::Async);
        announcer.announce(handle_type::SAMPLING_SET, SETS.push(SamplingSet { metrics, schedule }))
    })
}

/// Hands over the values that were just read for a location. `time` replaces their own.
fn write_fresh(
    place: &Place,
    time: Option<u64>,
    write: WriteMetrics,
    is_wanted: impl Fn(Schedule) -> bool,
) {
    current(place.id, |index, sample| {
        if let Some(metric) =
            METRICS.get(index).filter(|_| is_wanted(definitions()[index].schedule))
        {
            // SAFETY: the set has this one metric.
            unsafe {
                write(place.pointer(), time.unwrap_or(sample.time), metric.set, &sample.value)
            };
        }
    });
}

/// Gives the last samples to each plugin that does not object to their kind.
pub(super) fn write_post_mortem(place: &Place) {
    let has = |is_such: fn(Schedule) -> bool| definitions().iter().any(|it| is_such(it.schedule));
    let is_shared = |schedule: Schedule| matches!(schedule.scope, Scope::Host | Scope::Once);
    for plugin in plugin::active().filter(|_| has(is_asynchronous)) {
        let Some(write) = plugin.listener(event::WRITE_POST_MORTEM_METRICS) else { continue };
        if plugin.requires(requirement::PREVENT_ASYNC_METRICS) {
            continue;
        }
        let objects =
            has(is_shared) && plugin.requires(requirement::PREVENT_PER_HOST_AND_ONCE_METRICS);
        // SAFETY: this is the event's type.
        let write = unsafe { transmute::<NonNull<c_void>, WriteMetrics>(write) };
        write_fresh(place, None, write, |it| is_asynchronous(it) && !(objects && is_shared(it)));
    }
}

pub(super) unsafe extern "C" fn write_strict(
    location: LocationPtr,
    time: u64,
    write: Option<WriteMetrics>,
) {
    // SAFETY: the plugin is in an event of this location, so nobody changes the values. They are
    // those of the first set.
    unsafe {
        let values = Place::at(location).map_or(&[][..], |place| &*place.metrics.get());
        if let Some((write, first)) = write.filter(|_| !values.is_empty()).zip(METRICS.get(0)) {
            write(location, time, first.set, values.as_ptr());
        }
    }
}

pub(super) unsafe extern "C" fn write_optional(
    location: LocationPtr,
    time: u64,
    write: Option<WriteMetrics>,
) {
    // SAFETY: the plugin passes a location that it was given.
    if let Some((place, write)) = unsafe { in_event(location) }.zip(write) {
        write_fresh(place, Some(time), write, |it| !is_asynchronous(it));
    }
}

pub(super) unsafe extern "C" fn write_asynchronous(
    location: LocationPtr,
    write: Option<WriteMetrics>,
) {
    // SAFETY: the plugin passes a location that it was given.
    if let Some((place, write)) = unsafe { in_event(location) }.zip(write) {
        write_fresh(place, None, write, is_asynchronous);
    }
}

/// Nothing is read for the exits at the end, and the last samples have an event of their own.
unsafe fn in_event(location: LocationPtr) -> Option<&'static Place> {
    // SAFETY: the caller's promise.
    unsafe { Place::at(location) }.filter(|_| crate::metrics::are_running() && !place::is_closed())
}
