//! The clocks that can time events.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};

use super::Finding::{self, Lacking, Works};

const CLOCK_SOURCE: &str = "/sys/devices/system/clocksource/clocksource0/current_clocksource";

pub fn probe() -> Result<Vec<Finding>> {
    let processors = std::fs::read_to_string("/proc/cpuinfo").context("/proc/cpuinfo")?;
    // The kernel's name for the bit of `cpuid` that the runtime goes by.
    let counter = if processors.split_whitespace().any(|flag| flag == "nonstop_tsc") {
        Works("tsc: the processor's counter has a constant rate, so it is the default".into())
    } else {
        Lacking(
            "tsc: the processor's counter may change its rate, so clock_gettime times events; \
             in a virtual machine, turn on the CPU feature invtsc"
                .into(),
        )
    };
    let source = std::fs::read_to_string(CLOCK_SOURCE)
        .map(|name| format!(", from the kernel's source {}", name.trim()));
    let (cost, source) = (nanoseconds_per_reading(), source.unwrap_or_default());
    Ok(vec![counter, Works(format!("clock_gettime: {cost} ns for a reading{source}"))])
}

fn nanoseconds_per_reading() -> u128 {
    const READINGS: u128 = 200;
    let time_batch = |_| {
        let began = Instant::now();
        // Without a measurement, this is the kernel's clock.
        (0..READINGS).for_each(|_| _ = black_box(tactus_core::clock::now()));
        began.elapsed().as_nanos() / READINGS
    };
    (0..20).map(time_batch).min().unwrap_or_default()
}
