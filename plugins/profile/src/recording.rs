//! A process's snapshot, with one call tree for all its threads.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tactus_merge::{CallTree, PathId};
use tactus_sdk::{
    CallPath, Counter, CounterId, Host, LocationId, LocationSnapshot, Process, RecordedMetric,
    Snapshot, Statistics,
};

use crate::amount::{Amount, Amounts};
use crate::regions;

pub(crate) struct Recording {
    pub tree: CallTree,
    /// The master first, and the others in the natural order of their names.
    pub threads: Vec<Thread>,
    pub counters: Vec<Counter>,
    /// The plugins' metrics.
    pub metrics: Vec<RecordedMetric>,
}

pub(crate) struct Thread {
    pub name: String,
    /// With a path, all its callers are there.
    pub paths: BTreeMap<PathId, Measures>,
    /// For each of [`Recording::metrics`], how the thread has it, if it does.
    pub metrics: Vec<Option<Reading>>,
}

/// A metric that a thread has.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    /// Its position in [`Measures::amounts`].
    pub column: usize,
    pub is_scaled: bool,
}

/// What one thread measured on one call path. Times are in seconds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Measures {
    pub visits: u64,
    /// With the callees.
    pub time: f64,
    /// Without them.
    pub own_time: f64,
    /// The shortest and the longest visit, if there was any.
    pub extremes: Option<(f64, f64)>,
    pub counters: Vec<(CounterId, Statistics)>,
    /// For each metric that the thread has.
    pub amounts: Vec<Amounts>,
}

impl Recording {
    pub fn take(host: &dyn Host, process: &Process) -> Self {
        // Before any debug information is read, which is not the program's time.
        let Snapshot { mut locations, metrics } = host.snapshot();
        locations.sort_by(|a, b| {
            let [a, b] = [&a.location, &b.location];
            let master_first = (b.id == LocationId(0)).cmp(&(a.id == LocationId(0)));
            master_first.then_with(|| alphanumeric_sort::compare_str(&a.name, &b.name))
        });

        let unknown = regions::unknown();
        let region = |id| host.region(id).unwrap_or(&unknown);
        let program = regions::describe_program(region(process.program), &process.arguments);
        let mut tree = CallTree::new(program);
        let mut known_regions = FxHashMap::default();

        let mut threads = Vec::new();
        for snapshot in locations {
            let mut thread = Thread {
                name: snapshot.location.name.clone(),
                paths: BTreeMap::new(),
                metrics: vec![None; metrics.len()],
            };
            let mut ids: Vec<PathId> = Vec::with_capacity(snapshot.paths.len());
            for part in &snapshot.paths {
                let caller = part.parent.map(|parent| ids[parent as usize]);
                let id = caller.map_or(PathId::ROOT, |caller| {
                    let add = || tree.add_region(regions::describe(region(part.region)));
                    let callee = *known_regions.entry(part.region).or_insert_with(add);
                    tree.add_path(caller, callee)
                });
                ids.push(id);
                thread.paths.entry(id).or_default().add(part);
                if let Some(caller) = caller {
                    thread.paths.entry(caller).or_default().own_time -= part.time;
                }
            }
            // Rounding, or a visit that ended during the snapshot, can leave a little less than 0.
            thread.paths.values_mut().for_each(|path| path.own_time = path.own_time.max(0.));
            thread.add_metrics(&snapshot, &ids, &metrics);
            threads.push(thread);
        }
        Self { tree, threads, counters: host.counters(), metrics }
    }
}

impl Thread {
    /// The values of one of [`Recording::metrics`]. There are none if the thread lacks it.
    pub fn amounts(&self, metric: usize) -> impl Iterator<Item = (PathId, &Measures, Amounts)> {
        self.metrics[metric].into_iter().flat_map(|Reading { column, .. }| {
            self.paths.iter().map(move |(&id, path)| (id, path, path.amounts[column]))
        })
    }

    /// `ids` has the path that each of the snapshot's is a part of.
    fn add_metrics(&mut self, from: &LocationSnapshot, ids: &[PathId], all: &[RecordedMetric]) {
        for (column, values) in from.metrics.iter().enumerate() {
            let metric = &all[values.metric as usize];
            self.metrics[values.metric as usize] =
                Some(Reading { column, is_scaled: values.is_scaled });
            self.paths.values_mut().for_each(|path| path.amounts.push(Amounts::zero(metric)));
            for ((part, &id), &bits) in from.paths.iter().zip(ids).zip(&values.values) {
                let amount = Amount::new(metric, bits, part.time);
                let Amounts { all, own } = &mut self.paths.entry(id).or_default().amounts[column];
                (*all, *own) = (all.plus(amount), own.plus(amount));
                if let Some(caller) = part.parent.map(|parent| ids[parent as usize]) {
                    let own = &mut self.paths.entry(caller).or_default().amounts[column].own;
                    *own = own.minus(amount);
                }
            }
        }
    }
}

impl Measures {
    fn add(&mut self, part: &CallPath) {
        self.visits += part.visits;
        self.time += part.time;
        self.own_time += part.time;
        if part.visits > 0 {
            let (min, max) = self.extremes.unwrap_or((part.min_time, part.max_time));
            self.extremes = Some((min.min(part.min_time), max.max(part.max_time)));
        }
        for &(id, more) in part.counters.iter().filter(|(_, values)| values.count > 0) {
            let Some((_, all)) = self.counters.iter_mut().find(|(known, _)| *known == id) else {
                self.counters.push((id, more));
                continue;
            };
            all.count += more.count;
            all.min = all.min.min(more.min);
            all.max = all.max.max(more.max);
            all.sum = all.sum.saturating_add(more.sum);
            all.sum_of_squares += more.sum_of_squares;
        }
    }

    pub fn counter(&self, id: CounterId) -> Option<&Statistics> {
        self.counters.iter().find(|(known, _)| *known == id).map(|(_, values)| values)
    }
}
