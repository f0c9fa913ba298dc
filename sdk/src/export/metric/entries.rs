//! The functions that a host calls.

use std::ffi::{c_char, c_void};
use std::ptr;

use super::Library;
use super::counters::Counters;
use crate::abi::extension::{AddOffer, MetricTable, Warn};
use crate::abi::metric::{MetricProperties, PluginInfo, VERSION};
use crate::abi::text::{from_c, to_c};
use crate::metric::{Clock, Metric, Phase, Sample};

/// What the entry function returns.
pub fn info<L: Library>() -> PluginInfo {
    let schedule = L::state().schedule(now::<L>);
    PluginInfo {
        plugin_version: VERSION,
        run_per: schedule.scope as u32,
        sync: schedule.synchronicity as u32,
        delta_t: schedule.min_interval,
        initialize: Some(initialize::<L>),
        finalize: Some(finalize::<L>),
        get_event_info: Some(get_event_info::<L>),
        add_counter: Some(add_counter::<L>),
        get_current_value: Some(get_current_value::<L>),
        get_optional_value: Some(get_optional_value::<L>),
        set_clock_function: Some(set_clock_function::<L>),
        get_all_values: Some(get_all_values::<L>),
        synchronize: Some(synchronize::<L>),
        ..PluginInfo::default()
    }
}

/// What the second entry function returns.
pub fn extension<L: Library>() -> &'static MetricTable {
    const {
        &MetricTable {
            size: size_of::<MetricTable>(),
            set_warning_function: Some(set_warning_function::<L>),
            has_failed: Some(has_failed::<L>),
            is_scaled: Some(is_scaled::<L>),
            get_offers: Some(get_offers::<L>),
        }
    }
}

extern "C" fn now<L: Library>() -> u64 {
    L::state().now()
}

extern "C" fn set_clock_function<L: Library>(clock: Clock) {
    L::state().clock.get_or_init(|| clock);
}

extern "C" fn initialize<L: Library>() -> i32 {
    if L::state().initialize() { 0 } else { 1 }
}

extern "C" fn finalize<L: Library>() {
    L::state().stop();
}

/// A copy that the host may `free`. Null if there is nothing to copy, or no memory.
fn with_malloc<T: Copy>(items: &[T]) -> *mut T {
    if items.is_empty() {
        return ptr::null_mut();
    }
    // SAFETY: the block has room for the items, and `malloc` aligns for any C type.
    unsafe {
        let block = libc::malloc(size_of_val(items)).cast::<T>();
        if !block.is_null() {
            block.copy_from_nonoverlapping(items.as_ptr(), items.len());
        }
        block
    }
}

fn properties(metric: &Metric) -> MetricProperties {
    let text = |text: &str| with_malloc(to_c(text).as_bytes_with_nul()).cast();
    MetricProperties {
        name: text(&metric.name),
        description: text(&metric.description),
        mode: metric.mode as u32,
        value_type: metric.value_type as u32,
        base: metric.base as u32,
        exponent: metric.exponent,
        unit: text(&metric.unit),
    }
}

/// A bad token gives an empty array: at null, Score-P would abort.
unsafe extern "C" fn get_event_info<L: Library>(token: *mut c_char) -> *mut MetricProperties {
    // SAFETY: the host passes a string.
    let metrics = L::state().expand(&unsafe { from_c(token) });
    let all: Vec<_> = metrics.iter().map(properties).chain([MetricProperties::default()]).collect();
    with_malloc(&all)
}

unsafe extern "C" fn add_counter<L: Library>(name: *mut c_char) -> i32 {
    // SAFETY: the host passes a string.
    L::state().add(&unsafe { from_c(name) }).unwrap_or(-1)
}

#[inline]
fn counter<L: Library, R>(id: i32, work: impl FnOnce(&mut Counters, usize) -> R) -> Option<R> {
    let state = L::state();
    state.guard.run(|| state.readers.with(id, work))?
}

extern "C" fn get_current_value<L: Library>(id: i32) -> u64 {
    // The interface has no "unknown". A value that stands still at least adds nothing to a total.
    let last = || L::state().readers.with(id, |counters, index| counters.last(index));
    counter::<L, _>(id, Counters::current).or_else(last).unwrap_or(0)
}

unsafe extern "C" fn get_optional_value<L: Library>(id: i32, value: *mut u64) -> bool {
    let read = counter::<L, _>(id, Counters::optional).flatten();
    // SAFETY: the host gives room for a value.
    read.map(|read| unsafe { value.write(read) }).is_some()
}

unsafe extern "C" fn get_all_values<L: Library>(id: i32, list: *mut *mut Sample) -> u64 {
    let samples = counter::<L, _>(id, Counters::take_samples).unwrap_or_default();
    let block = with_malloc(&samples);
    // SAFETY: the host gives room for a pointer.
    unsafe { list.write(block) };
    if block.is_null() { 0 } else { samples.len() as u64 }
}

extern "C" fn synchronize<L: Library>(is_responsible: bool, mode: u32) {
    if let Some(&phase) = [Phase::Begin, Phase::BeginJob, Phase::End].get(mode as usize) {
        L::state().with_plugin(|plugin| plugin.synchronize(is_responsible, phase));
    }
}

extern "C" fn set_warning_function<L: Library>(warn: Warn) {
    L::state().guard.warn_through(warn);
}

extern "C" fn has_failed<L: Library>() -> bool {
    L::state().guard.has_failed()
}

extern "C" fn is_scaled<L: Library>(id: i32) -> bool {
    counter::<L, _>(id, |counters, index| counters.is_scaled(index)).unwrap_or(false)
}

unsafe extern "C" fn get_offers<L: Library>(context: *mut c_void, add: AddOffer) {
    for offer in L::state().with_plugin(|plugin| plugin.offers()).unwrap_or_default() {
        let (token, about) = (to_c(offer.token), to_c(offer.description));
        let obstacle = offer.obstacle.map(to_c);
        let obstacle = obstacle.as_ref().map_or(ptr::null(), |text| text.as_ptr());
        // SAFETY: the host gave both for this purpose.
        unsafe { add(context, token.as_ptr(), about.as_ptr(), obstacle) };
    }
}
