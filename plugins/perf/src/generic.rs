//! The events that the kernel names alike on every machine. The numbers are those of
//! `linux/perf_event.h`.

use perf_event_open_sys::bindings::{PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE, PERF_TYPE_SOFTWARE};

use crate::event::Event;

/// The software events that only the scheduler causes: switches, migrations and cgroup switches.
pub(crate) const SCHEDULING: [u64; 3] = [3, 4, 11];

/// In the order of their numbers, as are the other tables.
const HARDWARE: [(&str, &str); 10] = [
    ("cycles", "CPU cycles"),
    ("instructions", "Instructions completed"),
    ("cache-references", "Accesses to a cache, usually the last level"),
    ("cache-misses", "Misses of that cache"),
    ("branches", "Branch instructions completed"),
    ("branch-misses", "Mispredicted branches"),
    ("bus-cycles", "Bus cycles"),
    ("stalled-cycles-frontend", "Cycles stalled in fetching and decoding"),
    ("stalled-cycles-backend", "Cycles stalled in execution"),
    ("ref-cycles", "Cycles at the CPU's reference frequency"),
];

const SOFTWARE: [(&str, &str); 9] = [
    ("cpu-clock", "Nanoseconds on a CPU, by the CPU's timer"),
    ("task-clock", "Nanoseconds on a CPU"),
    ("page-faults", "Page faults"),
    ("context-switches", "Context switches"),
    ("cpu-migrations", "Moves to another CPU"),
    ("minor-faults", "Page faults that needed no I/O"),
    ("major-faults", "Page faults that needed I/O"),
    ("alignment-faults", "Unaligned accesses that the kernel fixed"),
    ("emulation-faults", "Instructions that the kernel emulated"),
];

const ALIASES: [(&str, &str); 7] = [
    ("cpu-cycles", "cycles"),
    ("branch-instructions", "branches"),
    ("idle-cycles-frontend", "stalled-cycles-frontend"),
    ("idle-cycles-backend", "stalled-cycles-backend"),
    ("faults", "page-faults"),
    ("cs", "context-switches"),
    ("migrations", "cpu-migrations"),
];

const CACHES: [(&str, &str); 7] = [
    ("L1-dcache", "the level 1 data cache"),
    ("L1-icache", "the level 1 instruction cache"),
    ("LLC", "the last-level cache"),
    ("dTLB", "the data TLB"),
    ("iTLB", "the instruction TLB"),
    ("branch", "the branch predictor"),
    ("node", "the local memory"),
];

const OPERATIONS: [(&str, &str); 3] =
    [("load", "loads"), ("store", "stores"), ("prefetch", "prefetches")];

/// Every event once, without its aliases.
pub(crate) fn all() -> Vec<Event> {
    let mut events = Vec::new();
    for (kind, table) in [(PERF_TYPE_SOFTWARE, &SOFTWARE[..]), (PERF_TYPE_HARDWARE, &HARDWARE)] {
        let numbered = table.iter().zip(0..);
        events.extend(numbered.map(|((name, text), config)| Event::new(name, text, kind, config)));
    }
    for ((cache, words), id) in CACHES.into_iter().zip(0..) {
        for ((one, many), operation) in OPERATIONS.into_iter().zip(0..) {
            let accesses = (format!("{cache}-{many}"), format!("The {many} that reach {words}"));
            let misses = (format!("{cache}-{one}-misses"), format!("The {many} that miss {words}"));
            for ((name, text), result) in [accesses, misses].into_iter().zip(0..) {
                let config = id | operation << 8 | result << 16;
                events.push(Event::new(&name, &text, PERF_TYPE_HW_CACHE, config));
            }
        }
    }
    events
}

/// The event with this name or alias, in any letter case. An alias stays its name.
pub(crate) fn find(name: &str) -> Option<Event> {
    match ALIASES.into_iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)) {
        Some((alias, target)) => Some(Event { name: alias.into(), ..find(target)? }),
        None => all().into_iter().find(|event| event.name.eq_ignore_ascii_case(name)),
    }
}
