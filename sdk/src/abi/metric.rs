//! `scorep/SCOREP_MetricPlugins.h`. Its enums' numbers are those of [`crate::metric`].

use std::ffi::c_char;

use crate::metric::{Clock, Sample};

/// `SCOREP_METRIC_PLUGIN_VERSION`.
pub const VERSION: u32 = 1;

/// The type of the symbol that [`entry_symbol`] names.
pub type Entry = unsafe extern "C" fn() -> PluginInfo;

/// The name of a plugin's entry function.
pub fn entry_symbol(plugin: &str) -> String {
    format!("SCOREP_MetricPlugin_{plugin}_get_info")
}

/// `SCOREP_Metric_Plugin_Info`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PluginInfo {
    /// [`VERSION`], or 0 for a plugin that has no `synchronize`.
    pub plugin_version: u32,
    /// A [`Scope`](crate::metric::Scope).
    pub run_per: u32,
    /// A [`Synchronicity`](crate::metric::Synchronicity).
    pub sync: u32,
    /// Events cause a read only after more than this many ticks.
    pub delta_t: u64,
    /// Returns 0 for success.
    pub initialize: Option<unsafe extern "C" fn() -> i32>,
    /// Called last, even if `initialize` failed.
    pub finalize: Option<unsafe extern "C" fn()>,
    /// A token's metrics: an array from `malloc` that ends at a null name.
    pub get_event_info: Option<unsafe extern "C" fn(token: *mut c_char) -> *mut MetricProperties>,
    /// Returns the metric's id on the calling thread, or a negative number.
    pub add_counter: Option<unsafe extern "C" fn(name: *mut c_char) -> i32>,
    /// Reads a strict metric.
    pub get_current_value: Option<unsafe extern "C" fn(id: i32) -> u64>,
    /// Returns whether it stored a value.
    pub get_optional_value: Option<unsafe extern "C" fn(id: i32, value: *mut u64) -> bool>,
    /// Called before `initialize`.
    pub set_clock_function: Option<unsafe extern "C" fn(clock: Clock)>,
    /// Stores null or a block from `malloc`, which the host frees, and returns its length.
    pub get_all_values: Option<unsafe extern "C" fn(id: i32, list: *mut *mut Sample) -> u64>,
    /// `mode` is a [`Phase`](crate::metric::Phase).
    pub synchronize: Option<unsafe extern "C" fn(is_responsible: bool, mode: u32)>,
    /// Zero.
    pub reserved: [u64; 92],
}

/// `SCOREP_Metric_Plugin_MetricProperties`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct MetricProperties {
    /// From `malloc`. The host frees it after `finalize`.
    pub name: *mut c_char,
    /// May be null. The host never frees it.
    pub description: *mut c_char,
    /// A [`Mode`](crate::metric::Mode).
    pub mode: u32,
    /// A [`ValueType`](crate::metric::ValueType).
    pub value_type: u32,
    /// A [`Base`](crate::metric::Base).
    pub base: u32,
    /// The exponent of the scale.
    pub exponent: i64,
    /// Null means `#`. The host never frees it.
    pub unit: *mut c_char,
}

super::zeroed_default!(PluginInfo, MetricProperties);
