//! The built-in sources of metrics, each asked to open its counters.

use std::fs::{self, File};
use std::io;
use std::os::fd::FromRawFd;

use anyhow::Result;
use memmap2::MmapOptions;
use perf_event_open_sys::bindings::{
    PERF_COUNT_HW_INSTRUCTIONS, PERF_TYPE_HARDWARE, perf_event_attr, perf_event_mmap_page,
};
use perf_event_open_sys::perf_event_open;
use tactus_sdk::metric::{BuiltIn, Offer};

use super::Finding::{self, Lacking, Works};
use crate::plugin::list::offers;

const PARANOIA: &str = "/proc/sys/kernel/perf_event_paranoid";
const RDPMC_SWITCH: &str = "/sys/bus/event_source/devices/cpu/rdpmc";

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
    findings.push(rdpmc());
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

fn rdpmc() -> Finding {
    const WHAT: &str = "rdpmc, which reads hardware counters without a system call";
    match allows_rdpmc(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS) {
        Ok(true) => Works(WHAT.into()),
        Ok(false) => Lacking(format!("{WHAT}: it is off; root can write 1 to {RDPMC_SWITCH}")),
        Err(_) => Lacking(format!("{WHAT}: no hardware counter can be opened and mapped")),
    }
}

/// Asks a counter's own page, because only root may read the kernel's switch.
fn allows_rdpmc(kind: u32, event: u32) -> io::Result<bool> {
    let mut attributes = perf_event_attr::default();
    attributes.size = size_of::<perf_event_attr>() as u32;
    (attributes.type_, attributes.config) = (kind, event.into());
    attributes.set_exclude_kernel(1);
    attributes.set_exclude_hv(1);
    // SAFETY: the attributes are as large as they say, and the descriptor is a new one.
    let counter = match unsafe { perf_event_open(&mut attributes, 0, -1, -1, 0) } {
        ..0 => return Err(io::Error::last_os_error()),
        // SAFETY: as above.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    let page =
        MmapOptions::new().len(size_of::<perf_event_mmap_page>()).map_raw_read_only(&counter)?;
    // SAFETY: the page is mapped, and both variants of the union are integers.
    let capabilities = unsafe {
        (*page.as_ptr().cast::<perf_event_mmap_page>()).__bindgen_anon_1.__bindgen_anon_1
    };
    Ok(capabilities.cap_user_rdpmc() != 0)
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

#[cfg(test)]
mod tests {
    use perf_event_open_sys::bindings::{PERF_COUNT_SW_TASK_CLOCK, PERF_TYPE_SOFTWARE};

    use super::*;

    #[test]
    fn a_software_events_page_can_be_read_and_allows_no_rdpmc() {
        let offers = offers(&tactus_perf::SOURCE).unwrap();
        let opens = offers.iter().any(|it| it.token == "task-clock" && it.obstacle.is_none());
        let answer = allows_rdpmc(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
        assert_eq!(answer.ok(), opens.then_some(false));
    }
}
