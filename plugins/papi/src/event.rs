//! PAPI's events, and why one cannot be counted. All of it needs [`Api::set_up`].

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::{Arc, Mutex};

use tactus_sdk::metric::{Metric, ValueType};

use crate::library::{Api, Error, text};
use crate::set::Set;

pub(crate) const PRESET: c_int = 1 << 31;
pub(crate) const NATIVE: c_int = 1 << 30;
const FLOATING_POINT: c_int = 2;

/// PAPI counts in user mode, in which these never happen.
const SCHEDULING: [&str; 8] = [
    "CONTEXT-SWITCHES",
    "CS",
    "PERF_COUNT_SW_CONTEXT_SWITCHES",
    "CPU-MIGRATIONS",
    "MIGRATIONS",
    "PERF_COUNT_SW_CPU_MIGRATIONS",
    "CGROUP-SWITCHES",
    "PERF_COUNT_SW_CGROUP_SWITCHES",
];

/// The events that the user asked for, by their metrics' names. Each is looked up once, at the
/// start: a later look-up crashes in `libsde` if the program has called `papi_sde_shutdown`.
pub(crate) type Known = Arc<Mutex<BTreeMap<String, Event>>>;

#[derive(Clone)]
pub(crate) struct Event {
    api: &'static Api,
    pub code: c_int,
    pub metric: Metric,
    needs_kernel_mode: bool,
    /// PAPI knows how this model of CPU counts it.
    is_defined: bool,
}

impl Event {
    pub fn find(api: &'static Api, name: &str) -> Result<Self, String> {
        let upper = name.to_ascii_uppercase();
        let needs_kernel_mode = SCHEDULING.contains(&upper.trim_start_matches("PERF::"));
        let name = if upper.starts_with("PAPI_") { &upper } else { name };
        let code =
            if needs_kernel_mode { api.code(&format!("{name}:u=1:k=1")) } else { api.code(name) };
        let code = code.ok_or_else(|| match why_component_is_off(api, name) {
            Some(why) => format!("{name} {why}"),
            None => format!("{name} is not an event that PAPI knows here (see papi_native_avail)"),
        })?;
        let mut metric = Metric::counter(name);
        let mut is_defined = true;
        if let Some(info) = api.event_info(code) {
            metric.description = text(&info.description);
            is_defined = code & PRESET == 0 || info.terms > 0;
            if info.data_type == FLOATING_POINT {
                metric.value_type = ValueType::Double;
            }
        }
        Ok(Self { api, code, metric, needs_kernel_mode, is_defined })
    }

    /// Puts it alone into a set that never runs. An error continues the event's name.
    pub fn try_out(&self) -> Result<(), String> {
        Set::try_out(self.api, self.code).map_err(|error| self.explain(error, true))
    }

    /// Why a set refused it, as words that continue its name.
    pub fn explain(&self, error: Error, is_first: bool) -> String {
        let words = self.api.describe(error);
        if let Some(why) =
            why_component_is_off(self.api, &self.metric.name).filter(|_| self.code & PRESET != 0)
        {
            return why;
        }
        match error {
            _ if !self.is_defined => "is not available on this CPU".into(),
            Error::PERMISSION if self.needs_kernel_mode => {
                "would read zero without permission to count in kernel mode (have \
                 kernel.perf_event_paranoid set to 1, or get CAP_PERFMON)"
                    .into()
            }
            Error::PERMISSION => {
                "needs more permission (have kernel.perf_event_paranoid lowered, or get CAP_PERFMON)"
                    .into()
            }
            Error::CONFLICT | Error::COUNT | Error::INVALID if !is_first => format!(
                "is one counter too many: PAPI cannot count it with those before it ({words}; give \
                 it a run of its own)"
            ),
            Error::NO_EVENT if self.metric.name.contains(":::") => {
                "was no longer offered by its component when a thread began".into()
            }
            Error::NO_EVENT => "is known to PAPI, but the kernel has no PMU that counts it (a \
                                virtual machine gets one from its hypervisor's settings)"
                .into(),
            Error::INVALID => format!("is refused by PAPI ({words}; an uncore event needs :cpu=N)"),
            Error::RUNNING => "needs a component of PAPI that the program itself is using".into(),
            _ => format!("is refused by PAPI: {words}"),
        }
    }
}

/// A name begins with its component and `:::`, unless that is the first, the CPU's.
fn why_component_is_off(api: &Api, name: &str) -> Option<String> {
    let component = match name.split_once(":::") {
        None => api.components().next()?,
        Some((wanted, _)) => match api.components().find(|it| text(&it.name) == wanted) {
            Some(component) => component,
            None => {
                return Some(format!(
                    "needs the component {wanted}, which this PAPI was built without"
                ));
            }
        },
    };
    let reason = text(&component.disabled_reason);
    let name = text(&component.name);
    (!reason.is_empty()).then(|| format!("needs PAPI's component {name}, which is off ({reason})"))
}
