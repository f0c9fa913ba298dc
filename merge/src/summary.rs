//! The definitions of a run of ranks: what travels up the tree.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tactus_formats::cube::{LocationSet, Metric};

use crate::{CallTree, Coordinates, Grid, PathId, Process, RegionId, Series};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The lowest rank's.
    pub machine: String,
    pub tree: CallTree,
    pub metrics: Vec<Measured>,
    /// In order of rank, each with the region of its program.
    pub processes: Vec<(Process, RegionId)>,
    /// With the locations numbered through the ranks.
    pub grids: IndexMap<Grid, Coordinates, FxBuildHasher>,
}

/// A metric, and where it has values.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub metric: Metric,
    /// Those on which any of the ranks has a value.
    pub paths: BTreeSet<PathId>,
    /// Those that have the metric, numbered through the ranks. None if it is unknown nowhere.
    pub locations: Option<LocationSet>,
}

/// The ids that the definitions of one summary have in another, which absorbed it.
pub(crate) struct Translation {
    pub paths: Vec<PathId>,
    pub metrics: Vec<usize>,
}

impl Summary {
    pub fn of_one(process: Process, machine: String, tree: CallTree, series: &[Series]) -> Self {
        let measured = |series: &Series| Measured {
            metric: series.metric.clone(),
            paths: series.cells.iter().map(|cell| cell.path).collect(),
            locations: series.lacking.as_ref().map(|it| it.complement(process.locations.len())),
        };
        let metrics = series.iter().map(measured).collect();
        let processes = vec![(process, tree.callee_id(PathId::ROOT))];
        Self { machine, tree, metrics, processes, grids: IndexMap::default() }
    }

    pub fn locations(&self) -> usize {
        self.processes.iter().map(|(process, _)| process.locations.len()).sum()
    }

    /// Adds the ranks that follow. The ids of what is here already stay as they are.
    pub fn absorb(&mut self, next: Self) -> Translation {
        let first_location = self.locations();
        let (regions, paths) = self.tree.absorb(next.tree);
        let processes = next.processes.into_iter();
        self.processes.extend(processes.map(|(it, program)| (it, regions[program.0 as usize])));
        for (grid, coordinates) in next.grids {
            let moved = coordinates.into_iter().map(|(it, place)| (first_location + it, place));
            self.grids.entry(grid).or_default().extend(moved);
        }

        let mut metrics = Vec::new();
        for Measured { mut metric, paths: rows, locations } in next.metrics {
            metric.parent = metric.parent.map(|parent| metrics[parent]);
            let known = self.metrics.iter().position(|known| is_same(&known.metric, &metric));
            let index = known.unwrap_or_else(|| {
                let (paths, locations) = (BTreeSet::new(), Some(LocationSet::default()));
                self.metrics.push(Measured { metric: metric.clone(), paths, locations });
                self.metrics.len() - 1
            });
            let known = &mut self.metrics[index];
            metric.attributes.retain(|(key, _)| known.metric.attribute(key).is_none());
            known.metric.attributes.extend(metric.attributes);
            known.paths.extend(rows.into_iter().map(|path| paths[path.index()]));
            match (&mut known.locations, locations) {
                (Some(known), Some(more)) => known.append(&more, first_location),
                (known, _) => *known = None,
            }
            metrics.push(index);
        }
        Translation { paths, metrics }
    }
}

fn is_same(a: &Metric, b: &Metric) -> bool {
    (&a.unique_name, &a.display_name, a.parent, a.kind, &a.value_type, &a.unit)
        == (&b.unique_name, &b.display_name, b.parent, b.kind, &b.value_type, &b.unit)
        && a.attributes.iter().all(|(key, value)| b.attribute(key).is_none_or(|it| it == value))
}
