//! The built-in sources of metrics, each asked to open its counters.

use std::fs;

use anyhow::Result;
use tactus_sdk::metric::{BuiltIn, Offer};

use super::Finding::{self, Lacking, Works};
use crate::plugin::list::offers;

const PARANOIA: &str = "/proc/sys/kernel/perf_event_paranoid";
const PMUS: &str = "/sys/bus/event_source/devices";

pub fn perf() -> Result<Vec<Finding>> {
    let offers = match offers(&tactus_perf::SOURCE) {
        Ok(offers) => offers,
        Err(why) => return Ok(vec![Lacking(why.to_string())]),
    };
    let try_event = |(kind, token): (&str, &str)| match offers.iter().find(|it| it.token == token) {
        Some(Offer { obstacle: None, .. }) => Works(format!("{kind}, such as {token}")),
        Some(Offer { obstacle: Some(why), .. }) => {
            Lacking(format!("{kind}, such as {token}: {why}"))
        }
        None => Lacking(format!("{kind}: {token} is not known here")),
    };
    let kinds = [
        ("software events", "task-clock"),
        ("events in kernel mode", "context-switches"),
        ("hardware counters", "instructions"),
    ];
    let mut findings = vec![paranoia()];
    findings.extend(kinds.map(try_event));
    findings.push(rdpmc(matches!(findings.last(), Some(Works(_)))));
    Ok(findings)
}

fn paranoia() -> Finding {
    let (level, meaning) = match fs::read_to_string(PARANOIA).map(|it| it.trim().parse::<i32>()) {
        Ok(Ok(level @ ..=1)) => (level, Ok("user and kernel mode")),
        Ok(Ok(level @ 2)) => (level, Ok("user mode")),
        Ok(Ok(level)) => (level, Err("which may close perf to ordinary users; have it set to 2")),
        _ => return Lacking(format!("cannot read {PARANOIA}; is the kernel built with perf?")),
    };
    let setting = format!("kernel.perf_event_paranoid is {level}");
    match meaning {
        Ok(modes) => Works(format!("{setting}, which lets any user count in {modes}")),
        Err(advice) => Lacking(format!("{setting}, {advice}")),
    }
}

fn rdpmc(has_hardware_counters: bool) -> Finding {
    const WHAT: &str = "rdpmc, which reads hardware counters without a system call";
    // A processor with two kinds of core has no PMU called `cpu`.
    let switch = ["cpu", "cpu_core"].iter().find_map(|pmu| {
        let path = format!("{PMUS}/{pmu}/rdpmc");
        Some((fs::read_to_string(&path).ok()?, path))
    });
    match switch {
        _ if !has_hardware_counters => Lacking(format!("{WHAT}: there are none to read")),
        Some((value, path)) if value.trim() == "0" => {
            Lacking(format!("{WHAT}: it is switched off; root can write 1 to {path}"))
        }
        Some(_) => Works(WHAT.into()),
        // Only root may read the switch.
        None => Lacking(format!("{WHAT}: not known; root can see it in {PMUS}/cpu/rdpmc")),
    }
}

pub fn papi() -> Result<Vec<Finding>> {
    Ok(vec![count_offers(&tactus_papi::SOURCE)])
}

pub fn rusage() -> Result<Vec<Finding>> {
    Ok(vec![count_offers(&tactus_rusage::SOURCE)])
}

fn count_offers(source: &BuiltIn) -> Finding {
    let offers = match offers(source) {
        Ok(offers) => offers,
        Err(why) => return Lacking(why.to_string()),
    };
    let available: Vec<_> = offers.iter().filter(|offer| offer.obstacle.is_none()).collect();
    let variable = source.per_thread.declaration.name;
    match (available.first(), offers.first()) {
        (Some(Offer { token, .. }), _) => Works(format!(
            "{} of {} metrics for {variable}, such as {token} (see tactus plugin list)",
            available.len(),
            offers.len()
        )),
        (None, Some(Offer { token, obstacle: Some(why), .. })) => Lacking(format!(
            "no metric for {variable}; {token}: {why} (see tactus plugin list --all)"
        )),
        _ => Lacking(format!("it starts, but offers no metric for {variable}")),
    }
}
