//! A call node's time on each location, whichever way the profile stores it.

use std::collections::HashMap;

use tactus_formats::cube::{MetricKind, Profile, Region, Values};

use crate::class::{is_artificial, openmp_construct};

pub(crate) struct Times<'a> {
    pub profile: &'a Profile,
    pub values: Values<'a>,
    /// Score-P's `TASKS` nodes. They hold the calls inside OpenMP tasks, whose time is also where
    /// each task ran, so it is no part of their parent's.
    is_task_root: Vec<bool>,
    pub has_task_root: bool,
}

impl<'a> Times<'a> {
    pub fn new(profile: &'a Profile, values: Values<'a>) -> Self {
        let definitions = profile.definitions();
        let regions = definitions.call_nodes.iter().map(|node| &definitions.regions[node.region]);
        let is_task_root: Vec<_> = regions.map(|region| is_artificial(region, "TASKS")).collect();
        Self { profile, values, has_task_root: is_task_root.contains(&true), is_task_root }
    }

    pub fn region(&self, node: usize) -> &'a Region {
        let definitions = self.profile.definitions();
        &definitions.regions[definitions.call_nodes[node].region]
    }

    /// Whether the node only marks where a task ran that `TASKS` has in full.
    pub fn is_task_marker(&self, node: usize) -> bool {
        let parent = self.profile.definitions().call_nodes[node].parent;
        self.has_task_root
            && parent.is_some_and(|parent| !self.is_task_root[parent])
            && self.profile.tree().children(node).next().is_none()
            && openmp_construct(self.region(node)).is_some_and(|construct| {
                matches!(construct, "task" | "untied task" | "task untied")
            })
    }

    pub fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.profile.definitions().locations.len()]
    }

    /// The node's own time, if it has any values.
    pub fn exclusive(&self, node: usize) -> Option<Vec<f64>> {
        let mut row = self.stored(node)?;
        if self.values.kind() == MetricKind::Inclusive {
            for child in self.profile.tree().children(node).filter(|&it| !self.is_task_root[it]) {
                self.values.add_stored(child, -1.0, &mut row);
            }
        }
        // Rounding leaves a node that only calls others a little below zero.
        row.iter_mut().for_each(|time| *time = time.max(0.0));
        Some(row)
    }

    /// Gives each node that has values its time with its callees', children before parents.
    pub fn for_each_inclusive(&self, mut visit: impl FnMut(usize, &[f64])) {
        let mut of_callees = HashMap::<usize, Vec<f64>>::new();
        for (node, definition) in self.profile.definitions().call_nodes.iter().enumerate().rev() {
            let with_callees = of_callees.remove(&node).map(|mut row| {
                self.values.add_stored(node, 1.0, &mut row);
                row
            });
            let Some(row) = with_callees.or_else(|| self.stored(node)) else { continue };
            visit(node, &row);
            if let Some(parent) = definition.parent
                && self.values.kind() != MetricKind::Inclusive
                && !self.is_task_root[node]
            {
                add(of_callees.entry(parent).or_insert_with(|| self.zeros()), &row);
            }
        }
    }

    /// The time that each location spent in the outermost of the nodes whose region is `wanted`.
    pub fn within(&self, wanted: impl Fn(&Region) -> bool) -> Vec<f64> {
        let mut row = self.zeros();
        for node in self.outermost(wanted) {
            self.add_inclusive(node, &mut row);
        }
        row
    }

    /// The nodes whose region is `wanted`, without those below such a node or below `TASKS`.
    pub fn outermost(&self, wanted: impl Fn(&Region) -> bool) -> Vec<usize> {
        let (mut node, mut found) = (0, Vec::new());
        while node < self.is_task_root.len() {
            let is_found = !self.is_task_root[node] && wanted(self.region(node));
            found.extend(is_found.then_some(node));
            let descends = !is_found && !self.is_task_root[node];
            node = if descends { node + 1 } else { self.profile.tree().subtree(node).end };
        }
        found
    }

    pub fn add_inclusive(&self, node: usize, row: &mut [f64]) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            self.values.add_stored(node, 1.0, row);
            if self.values.kind() != MetricKind::Inclusive {
                let children = self.profile.tree().children(node);
                pending.extend(children.filter(|&child| !self.is_task_root[child]));
            }
        }
    }

    fn stored(&self, node: usize) -> Option<Vec<f64>> {
        let mut row = self.values.has_row(node).then(|| self.zeros())?;
        self.values.add_stored(node, 1.0, &mut row);
        Some(row)
    }
}

pub(crate) fn add(sums: &mut [f64], row: &[f64]) {
    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
}

/// Unlike `Iterator::sum`, this never gives -0.
pub(crate) fn sum(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |sum, value| sum + value)
}
