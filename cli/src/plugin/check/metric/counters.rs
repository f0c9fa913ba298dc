//! One thread's counters, and the rules for their values.

use std::hint::black_box;

use tactus_sdk::metric::{Mode, Sample, Synchronicity, ValueType};

use super::super::witness::{self, call_with, fact, violation};
use super::blocks::Blocks;
use super::clock;
use super::contract::{Offered, Plugin};

pub struct Counters<'a> {
    plugin: &'a Plugin,
    blocks: &'a Blocks,
    counters: Vec<Counter<'a>>,
}

struct Counter<'a> {
    metric: &'a Offered,
    id: i32,
    /// When the plugin got the clock.
    began: u64,
    read_at: u64,
    values: u64,
    last_value: Option<u64>,
    last_time: u64,
}

impl<'a> Counters<'a> {
    pub fn add(plugin: &'a Plugin, metrics: &'a [Offered], blocks: &'a Blocks, began: u64) -> Self {
        let add = |metric: &'a Offered| {
            let name = &metric.name;
            // SAFETY: the string is the plugin's own, and lives until after `finalize`.
            let id = call_with("add_counter", name, || unsafe {
                (plugin.add_counter)(metric.name_address as *mut _)
            });
            if id < 0 {
                let thread = if witness::is_on_worker() { " on a worker thread" } else { "" };
                violation(format!(
                    "add_counter({name:?}) returned {id}{thread}, so the metric would be left out"
                ));
                return None;
            }
            Some(Counter {
                metric,
                id,
                began,
                read_at: 0,
                values: 0,
                last_value: None,
                last_time: 0,
            })
        };
        Self { plugin, blocks, counters: metrics.iter().filter_map(add).collect() }
    }

    /// What a host does at an entry or an exit.
    pub fn read_at_event(&mut self) {
        for counter in self.counters.iter_mut().rev() {
            let is_due = match self.plugin.synchronicity {
                Synchronicity::Strict => true,
                Synchronicity::Async => false,
                _ => clock() - counter.read_at > self.plugin.info.delta_t,
            };
            if is_due {
                counter.read(self.plugin, self.blocks);
            }
        }
    }

    pub fn read_all(&mut self) {
        self.counters.iter_mut().rev().for_each(|it| it.read(self.plugin, self.blocks));
    }

    /// Times the reads of the synchronous kinds, taking the metrics in turn.
    pub fn time_reads(&self) {
        let mut ids = self.counters.iter().map(|counter| counter.id).cycle();
        let mut next_id = || ids.next().unwrap_or_default();
        let info = &self.plugin.info;
        match (self.plugin.synchronicity, info.get_current_value, info.get_optional_value) {
            _ if self.counters.is_empty() => {}
            (Synchronicity::Strict, Some(read), _) => {
                // SAFETY: the ids are this thread's.
                witness::time_in_batches("get_current_value", || unsafe {
                    black_box(read(next_id()));
                });
            }
            // Reads in a row would break the promise of a least interval.
            (Synchronicity::Optional, _, Some(read)) if info.delta_t == 0 => {
                // SAFETY: as above.
                witness::time_in_batches("get_optional_value", || unsafe {
                    black_box(read(next_id(), &mut 0));
                });
            }
            _ => {}
        }
    }

    pub fn describe(&self) {
        for Counter { metric, values, last_value, .. } in &self.counters {
            let Offered { name, unit, value_type, .. } = metric;
            let last = last_value.map(|bits| match value_type {
                ValueType::Signed => (bits as i64).to_string(),
                ValueType::Unsigned => bits.to_string(),
                ValueType::Double => f64::from_bits(bits).to_string(),
            });
            fact(match (values, last) {
                (_, None) => format!("{name}: no value came; a longer --duration may give one"),
                (1, Some(last)) => format!("{name}: one value, {last} {unit}"),
                (_, Some(last)) => format!("{name}: {values} values, the last {last} {unit}"),
            });
        }
    }
}

impl Counter<'_> {
    fn read(&mut self, plugin: &Plugin, blocks: &Blocks) {
        const CHECKED: &str = "a plugin has the callbacks of its synchronicity";
        let (info, id, name) = (&plugin.info, self.id, &self.metric.name);
        self.read_at = clock();
        match plugin.synchronicity {
            Synchronicity::Strict => {
                let read = info.get_current_value.expect(CHECKED);
                // SAFETY: the id is this thread's.
                self.see(call_with("get_current_value", name, || unsafe { read(id) }));
            }
            Synchronicity::Optional => {
                let (read, mut value) = (info.get_optional_value.expect(CHECKED), 0);
                // SAFETY: as above.
                if call_with("get_optional_value", name, || unsafe { read(id, &mut value) }) {
                    self.see(value);
                }
            }
            Synchronicity::AsyncAtEvents | Synchronicity::Async => {
                let (read, mut list) = (info.get_all_values.expect(CHECKED), std::ptr::null_mut());
                // SAFETY: the id is the plugin's, and these kinds may be read on any thread.
                let count = call_with("get_all_values", name, || unsafe { read(id, &mut list) });
                if list.is_null() {
                    if count > 0 {
                        violation(format!("get_all_values({name:?}) gave a count, but no list"));
                    }
                    return;
                }
                let (what, now) = (format!("the list from get_all_values({name:?})"), clock());
                witness::during(&format!("the host's reading of {what}"), || {
                    // SAFETY: the contract makes `count` its length.
                    let sample = |index| unsafe { list.add(index).read_unaligned() };
                    (0..count as usize).for_each(|index| self.see_sample(sample(index), now));
                    blocks.adopt(list as usize, &what);
                });
            }
        }
    }

    fn see_sample(&mut self, sample: Sample, now: u64) {
        let name = &self.metric.name;
        if !(self.began..=now).contains(&sample.time) {
            violation(format!(
                "{name:?} has samples outside the run; take their times from the function that \
                 set_clock_function gives"
            ));
        } else if sample.time < std::mem::replace(&mut self.last_time, sample.time) {
            violation(format!("{name:?} has samples out of order; give them oldest first"));
        }
        self.see(sample.value);
    }

    fn see(&mut self, value: u64) {
        let Offered { name, mode, value_type, .. } = self.metric;
        if !value_type.as_f64(value).is_finite() {
            violation(format!("{name:?} has a value that is not a finite number"));
        }
        let is_below = |last: u64| match value_type {
            ValueType::Signed => (value as i64) < last as i64,
            ValueType::Unsigned => value < last,
            ValueType::Double => f64::from_bits(value) < f64::from_bits(last),
        };
        if *mode == Some(Mode::AccumulatedStart) && self.last_value.is_some_and(is_below) {
            violation(format!(
                "{name:?} went backwards, but its mode is ACCUMULATED_START; add up wrap-arounds, \
                 or give a level an ABSOLUTE mode"
            ));
        }
        self.values += 1;
        self.last_value = Some(value);
    }
}
