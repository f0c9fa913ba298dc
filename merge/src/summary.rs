//! The definitions of a run of ranks: what travels up the tree.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tactus_formats::cube::Metric;

use crate::{CallTree, PathId, Process, RegionId, Series};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The lowest rank's.
    pub machine: String,
    pub tree: CallTree,
    /// Each with the paths on which any of the ranks has a value.
    pub metrics: Vec<(Metric, BTreeSet<PathId>)>,
    /// In order of rank, each with the region of its program.
    pub processes: Vec<(Process, RegionId)>,
}

/// The ids that the definitions of one summary have in another, which absorbed it.
pub(crate) struct Translation {
    pub paths: Vec<PathId>,
    pub metrics: Vec<usize>,
}

impl Summary {
    pub fn of_one(process: Process, machine: String, tree: CallTree, series: &[Series]) -> Self {
        let paths = |series: &Series| series.cells.iter().map(|cell| cell.path).collect();
        let metrics = series.iter().map(|series| (series.metric.clone(), paths(series))).collect();
        let processes = vec![(process, tree.callee_id(PathId::ROOT))];
        Self { machine, tree, metrics, processes }
    }

    pub fn locations(&self) -> usize {
        self.processes.iter().map(|(process, _)| process.locations.len()).sum()
    }

    /// Adds the ranks that follow. The ids of what is here already stay as they are.
    pub fn absorb(&mut self, next: Self) -> Translation {
        let (regions, paths) = self.tree.absorb(next.tree);
        let processes = next.processes.into_iter();
        self.processes.extend(processes.map(|(it, program)| (it, regions[program.0 as usize])));

        let mut metrics = Vec::new();
        for (mut metric, rows) in next.metrics {
            metric.parent = metric.parent.map(|parent| metrics[parent]);
            let known = self.metrics.iter().position(|(known, _)| is_same(known, &metric));
            let index = known.unwrap_or_else(|| {
                self.metrics.push((metric, BTreeSet::new()));
                self.metrics.len() - 1
            });
            self.metrics[index].1.extend(rows.into_iter().map(|path| paths[path.index()]));
            metrics.push(index);
        }
        Translation { paths, metrics }
    }
}

fn is_same(a: &Metric, b: &Metric) -> bool {
    (&a.unique_name, a.parent, a.kind, &a.value_type, &a.unit)
        == (&b.unique_name, b.parent, b.kind, &b.value_type, &b.unit)
}
