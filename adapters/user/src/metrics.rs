//! The program's own metrics. A handle is a position in their list, counted from 1.

use tactus_core::arch::StackPointer;
use tactus_core::definitions::user::define_metric;
use tactus_core::with_thread;
use tactus_sdk::metric::ValueType;
use tactus_sdk::{Counter, CounterId};

use crate::names::Names;
use crate::{defining, lossy};

/// The handle before its initialisation.
pub(crate) const INITIAL: u32 = 0;

static METRICS: boxcar::Vec<(CounterId, ValueType)> = boxcar::Vec::new();
static HANDLES: Names<u32> = Names::new();

/// The new value of a handle.
pub(crate) fn initialise(handle: u32, name: &[u8], unit: &[u8], value_type: u32) -> u32 {
    let Some(&of) = ValueType::ALL.get(value_type as usize) else {
        warn_once!(
            "the metric {:?} is not recorded: {value_type} is no SCOREP_USER_METRIC_TYPE",
            lossy(name)
        );
        return handle;
    };
    let define = || {
        let counter = Counter { name: lossy(name), unit: lossy(unit), description: String::new() };
        METRICS.push((define_metric(counter, of), of)) as u32 + 1
    };
    let found = defining(|_| {
        let key = [&[of as u8], unit, b"\0", name].concat();
        match handle {
            INITIAL => Some(*HANDLES.get_or_define(&key, define)),
            _ => HANDLES.get(&key).copied(),
        }
    });
    match found.flatten() {
        Some(new) if handle == INITIAL => return new,
        Some(same) if same == handle => {}
        _ if handle == INITIAL => {}
        _ => warn_once!(
            "the metric {:?} is not recorded: its handle belongs to another already",
            lossy(name)
        ),
    }
    handle
}

/// Gives a metric a value, as the bits of a type.
#[inline]
pub(crate) fn add(handle: u32, given: ValueType, bits: u64, from: StackPointer) {
    let Some(&(id, of)) = handle.checked_sub(1).and_then(|index| METRICS.get(index as usize))
    else {
        return warn_once!(
            "a metric gets a value before SCOREP_USER_METRIC_INIT has filled its handle; that value is not recorded"
        );
    };
    let bits = match (given, of) {
        _ if given == of => bits,
        (ValueType::Signed, ValueType::Unsigned) | (ValueType::Unsigned, ValueType::Signed)
            if bits as i64 >= 0 =>
        {
            bits
        }
        _ => {
            return warn_once!(
                "a metric of the type {of:?} gets a value of the type {given:?}, which is not recorded; use the macro of its type"
            );
        }
    };
    with_thread(|thread| thread.add_to_metric(id, of, bits, from.address()));
}
