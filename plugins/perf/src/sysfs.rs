//! The PMUs that the kernel describes in sysfs, and their events.

use std::fs;
use std::path::{Path, PathBuf};

use perf_event_open_sys::bindings::PERF_TYPE_RAW;

use crate::event::Event;

const CONFIGS: [&str; 4] = ["config", "config1", "config2", "config3"];

/// A directory with one entry for each PMU.
pub(crate) struct Sysfs(pub PathBuf);

impl Sysfs {
    pub fn of_this_machine() -> Self {
        Self("/sys/bus/event_source/devices".into())
    }

    /// Whether the CPU's own counters are there. On Arm and hybrid CPUs their PMUs list `cpus`.
    pub fn has_cpu_pmu(&self) -> bool {
        let mut pmus = names_in(&self.0).into_iter().map(|name| self.0.join(name));
        pmus.any(|pmu| kind_of(&pmu) == Some(PERF_TYPE_RAW) || pmu.join("cpus").exists())
    }

    /// The named events that a thread can have, each as `PMU/EVENT/`.
    pub fn aliases(&self) -> Vec<String> {
        let mut aliases = Vec::new();
        for pmu in names_in(&self.0).iter().filter(|pmu| !is_shared(&self.0.join(pmu))) {
            let mut names = names_in(&self.0.join(pmu).join("events"));
            let attributes = [".scale", ".unit", ".per-pkg", ".snapshot"];
            names.retain(|name| !attributes.iter().any(|suffix| name.ends_with(suffix)));
            aliases.extend(names.iter().map(|name| format!("{pmu}/{name}/")));
        }
        aliases
    }

    /// The event `pmu/terms/`, called `name` unless a term names it.
    pub fn event(&self, name: &str, pmu: &str, terms: &str) -> Result<Event, String> {
        let found = entry(&self.0, pmu).and_then(|path| Some((kind_of(&path)?, path)));
        let (kind, path) = found.ok_or_else(|| {
            format!("this machine has no PMU {pmu}, only {}", names_in(&self.0).join(", "))
        })?;
        if is_shared(&path) {
            return Err(format!("the PMU {pmu} counts for whole sockets, not for a thread"));
        }
        let mut all_terms = Vec::new();
        for (key, value) in split(terms) {
            let alias = entry(&path.join("events"), &key).filter(|_| value.is_none());
            match alias.and_then(|alias| text_of(&alias)) {
                Some(definition) => all_terms.extend(split(&definition)),
                None => all_terms.push((key, value)),
            }
        }
        if all_terms.is_empty() {
            return Err("there is nothing between its slashes".into());
        }
        let mut event = Event::new(name, &format!("An event of the PMU {pmu}"), kind, 0);
        for (position, (key, value)) in all_terms.iter().enumerate() {
            let is_overridden = all_terms[position + 1..].iter().any(|(later, _)| later == key);
            match (key.as_str(), value.as_deref()) {
                _ if is_overridden => {}
                ("name", Some(name)) if !name.is_empty() => event.name = name.into(),
                (_, value) => set_term(&mut event.config, &path, key, value.unwrap_or("1"))?,
            }
        }
        Ok(event)
    }
}

fn split(terms: &str) -> Vec<(String, Option<String>)> {
    let term = |term: &str| match term.split_once('=') {
        Some((key, value)) => (key.trim().to_ascii_lowercase(), Some(value.trim().into())),
        None => (term.to_ascii_lowercase(), None),
    };
    terms.split([',', ':']).map(str::trim).filter(|it| !it.is_empty()).map(term).collect()
}

fn set_term(config: &mut [u64; 4], pmu: &Path, key: &str, value: &str) -> Result<(), String> {
    let format = match entry(&pmu.join("format"), key).and_then(|path| text_of(&path)) {
        Some(format) => format,
        None if CONFIGS.contains(&key) => format!("{key}:0-63"),
        None => return Err(format!("its PMU has no event or term {key}")),
    };
    let (word, bits) = parse_format(&format).ok_or_else(|| {
        format!("the kernel describes {key} as {format}, which is not understood")
    })?;
    let number = match value.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => value.parse(),
    };
    let mut rest = number.map_err(|_| format!("{key} needs a number, not {value}"))?;
    for bit in (0..64).filter(|bit| bits >> bit & 1 == 1) {
        config[word] = config[word] & !(1 << bit) | (rest & 1) << bit;
        rest >>= 1;
    }
    match rest {
        0 => Ok(()),
        _ => Err(format!("{key}={value} does not fit in {} bits", bits.count_ones())),
    }
}

/// `config:0-7,32-35` gives the word's position and the mask of its bits.
fn parse_format(format: &str) -> Option<(usize, u64)> {
    let (word, ranges) = format.split_once(':')?;
    let mut bits = 0;
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        for bit in first.parse::<u32>().ok()?..=last.parse().ok()? {
            bits |= 1u64.checked_shl(bit)?;
        }
    }
    Some((CONFIGS.iter().position(|it| *it == word)?, bits))
}

fn is_shared(pmu: &Path) -> bool {
    pmu.join("cpumask").exists()
}

fn kind_of(pmu: &Path) -> Option<u32> {
    text_of(&pmu.join("type"))?.parse().ok()
}

fn text_of(file: &Path) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim().into())
}

/// The entry with this name, in any letter case.
fn entry(directory: &Path, name: &str) -> Option<PathBuf> {
    Some(directory.join(names_in(directory).into_iter().find(|it| it.eq_ignore_ascii_case(name))?))
}

fn names_in(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|it| it.file_name().into_string().ok()).collect();
    names.sort();
    names
}
