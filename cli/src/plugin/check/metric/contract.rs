//! The rules for what a metric plugin says about itself and its metrics.

use std::ffi::{CStr, c_char};

use tactus_sdk::abi::metric::{MetricProperties, PluginInfo, VERSION};
use tactus_sdk::metric::{Base, Mode, Scope, Synchronicity, ValueType};

use super::super::witness::{fact, violation};
use super::blocks::Blocks;

/// A plugin that has the callbacks that it needs.
pub struct Plugin {
    pub info: PluginInfo,
    pub scope: Scope,
    pub synchronicity: Synchronicity,
    pub initialize: unsafe extern "C" fn() -> i32,
    pub finalize: unsafe extern "C" fn(),
    pub get_event_info: unsafe extern "C" fn(*mut c_char) -> *mut MetricProperties,
    pub add_counter: unsafe extern "C" fn(*mut c_char) -> i32,
}

impl Plugin {
    /// Reports all that is wrong. `None` if the plugin cannot be driven.
    pub fn check(info: PluginInfo) -> Option<Self> {
        super::super::child::check_version(info.plugin_version, VERSION);
        if let Some(index) = info.reserved.iter().position(|&word| word != 0) {
            violation(format!("reserved[{index}] is not zero; clear the whole struct first"));
        }
        if info.plugin_version == 0 && info.synchronize.is_some() {
            violation("synchronize is never called, because plugin_version is 0; set it to 1");
        }
        let scope = member("run_per", &Scope::ALL, info.run_per);
        let synchronicity = member("sync", &Synchronicity::ALL, info.sync);
        let is_complete = has_callbacks(&info, synchronicity);
        let (scope, synchronicity) = (scope?, synchronicity?);
        if synchronicity == Synchronicity::Strict && scope != Scope::Thread {
            violation("SCOREP_METRIC_STRICTLY_SYNC needs run_per = SCOREP_METRIC_PER_THREAD");
            return None;
        }
        let when =
            ["Strictly synchronous", "Synchronous", "Asynchronous at events", "Asynchronous"];
        let whose = ["per thread", "per process", "per host", "once for the job"];
        fact(format!("{}, {}", when[synchronicity as usize], whose[scope as usize]));
        is_complete.then_some(Self {
            info,
            scope,
            synchronicity,
            initialize: info.initialize?,
            finalize: info.finalize?,
            get_event_info: info.get_event_info?,
            add_counter: info.add_counter?,
        })
    }
}

fn has_callbacks(info: &PluginInfo, synchronicity: Option<Synchronicity>) -> bool {
    let always = [
        ("initialize", info.initialize.is_some()),
        ("finalize", info.finalize.is_some()),
        ("get_event_info", info.get_event_info.is_some()),
        ("add_counter", info.add_counter.is_some()),
    ];
    let (who, for_reading): (_, &[_]) = match synchronicity {
        None => ("", &[]),
        Some(Synchronicity::Strict) => {
            ("a strictly synchronous", &[("get_current_value", info.get_current_value.is_some())])
        }
        Some(Synchronicity::Optional) => {
            ("a synchronous", &[("get_optional_value", info.get_optional_value.is_some())])
        }
        Some(Synchronicity::AsyncAtEvents | Synchronicity::Async) => (
            "an asynchronous",
            &[
                ("get_all_values", info.get_all_values.is_some()),
                ("set_clock_function", info.set_clock_function.is_some()),
            ],
        ),
    };
    let mut is_complete = true;
    for (who, callbacks) in [("every", &always[..]), (who, for_reading)] {
        for (name, _) in callbacks.iter().filter(|(_, is_set)| !is_set) {
            violation(format!("{name} is NULL, but {who} plugin needs it"));
            is_complete = false;
        }
    }
    is_complete
}

fn member<T: Copy>(field: &str, members: &[T], number: u32) -> Option<T> {
    let member = members.get(number as usize).copied();
    if member.is_none() {
        violation(format!("{field} is {number}, but its enum ends at {}", members.len() - 1));
    }
    member
}

/// A metric from `get_event_info`.
pub struct Offered {
    pub name: String,
    /// The address of the plugin's own string, which `add_counter` gets back.
    pub name_address: usize,
    pub unit: String,
    pub mode: Option<Mode>,
    pub value_type: ValueType,
}

impl Offered {
    /// # Safety
    /// The array ends at an element whose name is null.
    pub unsafe fn read_all(array: *mut MetricProperties, blocks: &Blocks) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        // SAFETY: the caller's promise. Only the last element's name is read.
        while !unsafe { (*array.add(all.len())).name }.is_null() {
            // SAFETY: as above.
            let metric = unsafe { Self::read(&*array.add(all.len())) };
            let what = format!("the name of {:?}", metric.name);
            blocks.adopt(metric.name_address, &what);
            all.push(metric);
        }
        // Score-P does not free an empty one, so it may be static.
        if !all.is_empty() {
            blocks.adopt(array as usize, "the array from get_event_info");
        }
        all
    }

    /// # Safety
    /// Its strings are null or valid.
    unsafe fn read(properties: &MetricProperties) -> Self {
        let text = |pointer: *mut c_char| {
            // SAFETY: the caller's promise.
            let text = unsafe { pointer.as_ref().map(|first| CStr::from_ptr(first)) };
            text.map(|text| text.to_string_lossy().into_owned())
        };
        let name = text(properties.name).unwrap_or_default();
        if name.trim().is_empty() {
            violation("a metric's name is empty");
        }
        // A host reads it, so a bad pointer must show.
        std::hint::black_box(text(properties.description));
        let field = |field| format!("the {field} of {name:?}");
        let mode = member(&field("mode"), &Mode::ALL, properties.mode);
        let value_type = member(&field("value_type"), &ValueType::ALL, properties.value_type);
        member(&field("base"), &Base::ALL, properties.base);
        let unit = text(properties.unit).unwrap_or("#".into());
        let base = if properties.base == Base::Binary as u32 { 2 } else { 10 };
        Self {
            unit: match properties.exponent {
                0 => unit,
                exponent => format!("x {base}^{exponent} {unit}"),
            },
            name_address: properties.name as usize,
            value_type: value_type.unwrap_or(ValueType::Unsigned),
            name,
            mode,
        }
    }
}
