//! A metric plugin behind Score-P's C interface.

mod counters;

use std::ffi::{CStr, CString, c_char};
use std::sync::{Arc, Mutex, PoisonError};

use tactus_sdk::Failure;
use tactus_sdk::abi::extension::{MetricEntry, MetricExtension};
use tactus_sdk::abi::metric::{Entry, MetricProperties, PluginInfo, VERSION, entry_symbol};
use tactus_sdk::metric::{
    Base, Clock, Metric, MetricPlugin, Mode, Phase, Reader, Schedule, Scope, Synchronicity,
    ValueType,
};

use self::counters::Counters;
use super::Library;
use crate::messages::{pass_on_warning, plugins_warnings};
use crate::warn_job;

/// A failure that the plugin has told the user of by itself.
#[derive(Debug, thiserror::Error)]
#[error("the plugin failed")]
pub(super) struct Explained;

/// Public plugins that give a level only when it changes, whatever mode they declare.
const REPORT_ONLY_CHANGES: [&str; 1] = ["fileparser_plugin"];

pub(super) struct Foreign {
    reports_only_changes: bool,
    info: &'static PluginInfo,
    extension: Option<MetricExtension>,
    schedule: Schedule,
    /// Each metric's name, and the plugin's own pointer to it, which `add_counter` must get back.
    /// They are never freed: the plugin may use them until it is unloaded.
    names: Arc<Mutex<Vec<(String, usize)>>>,
}

impl Foreign {
    pub fn load(name: &str, clock: Clock) -> Result<Self, Failure> {
        let warnings = plugins_warnings();
        let (info, extension) = open(name)?;
        let info: &PluginInfo = Box::leak(Box::new(info));
        let schedule = check(info).map_err(|fault| format!("the plugin {name} {fault}"))?;
        if info.plugin_version > VERSION {
            let version = info.plugin_version;
            warn_job(&format!(
                "SCOREP_METRIC_PLUGINS: the plugin {name} has interface version {version}; using it as version {VERSION}"
            ));
        }
        let reports_only_changes = REPORT_ONLY_CHANGES.contains(&name);
        let plugin =
            Self { reports_only_changes, info, extension, schedule, names: Arc::default() };
        // SAFETY: these are the first calls of the contract, in its order.
        let code = unsafe {
            info.set_clock_function.inspect(|set| set(clock));
            info.initialize.map_or(0, |initialize| initialize())
        };
        if code != 0 {
            plugin.finish();
            if plugins_warnings() != warnings {
                return Err(Explained.into());
            }
            return Err(
                format!("the plugin {name} failed to initialize (it returned {code})").into()
            );
        }
        Ok(plugin)
    }
}

fn open(name: &str) -> Result<(PluginInfo, Option<MetricExtension>), Failure> {
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(format!("'{name}' is no plugin's name: give NAME for libNAME.so, and its folder in LD_LIBRARY_PATH").into());
    }
    let (file, symbol) = (format!("lib{name}.so"), entry_symbol(name));
    let library =
        Library::open(&file).map_err(|cause| format!("cannot load the plugin {name}: {cause}"))?;
    // SAFETY: the headers give the symbols these types.
    unsafe {
        let entry = library.function::<Entry>(&symbol);
        let info = entry.ok_or(format!("{file} is no metric plugin: it lacks {symbol}"))?();
        let extension = library.function::<MetricEntry>(&MetricExtension::symbol(name));
        Ok((info, extension.map(|entry| MetricExtension::new(entry, pass_on_warning))))
    }
}

fn check(info: &PluginInfo) -> Result<Schedule, String> {
    let scope = numbered(&Scope::ALL, info.run_per, "run_per")?;
    let synchronicity = numbered(&Synchronicity::ALL, info.sync, "sync")?;
    if synchronicity == Synchronicity::Strict && scope != Scope::Thread {
        return Err("is strictly synchronous, but not per thread".into());
    }
    let is_async = synchronicity >= Synchronicity::AsyncAtEvents;
    let callbacks = [
        ("initialize", info.initialize.is_some()),
        ("finalize", info.finalize.is_some()),
        ("get_event_info", info.get_event_info.is_some()),
        ("add_counter", info.add_counter.is_some()),
        (
            "get_current_value",
            info.get_current_value.is_some() || synchronicity != Synchronicity::Strict,
        ),
        (
            "get_optional_value",
            info.get_optional_value.is_some() || synchronicity != Synchronicity::Optional,
        ),
        ("get_all_values", info.get_all_values.is_some() || !is_async),
        ("set_clock_function", info.set_clock_function.is_some() || !is_async),
    ];
    match callbacks.iter().find(|(_, is_fine)| !is_fine) {
        Some((callback, _)) => Err(format!("has no {callback}")),
        None => Ok(Schedule { scope, synchronicity, min_interval: info.delta_t }),
    }
}

fn numbered<T: Copy>(all: &[T], number: u32, field: &str) -> Result<T, String> {
    all.get(number as usize).copied().ok_or_else(|| format!("has the unknown {field} {number}"))
}

/// # Safety
/// It is null or a C string.
unsafe fn text(pointer: *const c_char, if_null: &str) -> String {
    if pointer.is_null() {
        if_null.into()
    } else {
        // SAFETY: as the caller says.
        unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into()
    }
}

/// # Safety
/// Its strings are as the contract has them.
unsafe fn describe(properties: &MetricProperties) -> Result<Metric, String> {
    // SAFETY: as the caller says.
    let (name, description, unit) = unsafe {
        (text(properties.name, ""), text(properties.description, ""), text(properties.unit, "#"))
    };
    let of_metric = |fault| format!("the metric {name} {fault}");
    let mode = numbered(&Mode::ALL, properties.mode, "mode").map_err(of_metric)?;
    let value_type =
        numbered(&ValueType::ALL, properties.value_type, "value_type").map_err(of_metric)?;
    let base = numbered(&Base::ALL, properties.base, "base").map_err(of_metric)?;
    Ok(Metric { name, description, unit, mode, value_type, base, exponent: properties.exponent })
}

impl MetricPlugin for Foreign {
    fn start(_clock: Clock) -> Result<Self, Failure> {
        Err("a foreign plugin is loaded by its name".into())
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }

    fn metrics(&self, token: &str) -> Result<Vec<Metric>, Failure> {
        // Plugins write to the token, and some keep it.
        let writable = CString::new(token)?.into_raw();
        let warnings = plugins_warnings();
        // SAFETY: an array has at least its closing entry.
        let is_empty = |array: *mut MetricProperties| unsafe { (*array).name.is_null() };
        // SAFETY: the plugin is initialised.
        let array =
            self.info.get_event_info.map(|get| unsafe { get(writable) }).filter(|it| !it.is_null());
        if plugins_warnings() != warnings && array.is_none_or(is_empty) {
            return Err(Explained.into());
        }
        let mut next = array.ok_or_else(|| format!("the plugin does not know '{token}'"))?;
        let mut metrics = Vec::new();
        // SAFETY: the array ends with an entry of which only the name, null, may be read.
        unsafe {
            while !(*next).name.is_null() {
                let mut metric = describe(&*next)?;
                if self.reports_only_changes && metric.mode.is_level() {
                    metric.mode = Mode::AbsoluteNext;
                }
                let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
                names.push((metric.name.clone(), (*next).name as usize));
                metrics.push(metric);
                next = next.add(1);
            }
        }
        Ok(metrics)
    }

    fn reader(&self) -> Result<Box<dyn Reader>, Failure> {
        Ok(Box::new(Counters {
            info: self.info,
            extension: self.extension,
            names: self.names.clone(),
            ids: Vec::new(),
        }))
    }

    fn synchronize(&self, is_responsible: bool, phase: Phase) {
        if let Some(synchronize) = self.info.synchronize.filter(|_| self.info.plugin_version > 0) {
            // SAFETY: the plugin is initialised.
            unsafe { synchronize(is_responsible, phase as u32) };
        }
    }

    fn has_failed(&self) -> bool {
        self.extension.is_some_and(|extension| extension.has_failed())
    }

    fn finish(&self) {
        // SAFETY: nothing is called after this.
        self.info.finalize.inspect(|finalize| unsafe { finalize() });
    }
}
