//! The result on rank 0: the job's definitions, and access to its values.

use std::collections::BTreeSet;
use std::io::{self, Write};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tactus_formats::cube::write::{self, Rows, Tree};
use tactus_formats::cube::{
    CallNode, Definitions, Location, LocationGroup, SystemNode, Topology, marks,
};

use crate::subtree::Subtree;
use crate::summary::{Measured, Summary};
use crate::{CallTree, Grid, PathId, Process, RegionId};

/// The whole job's profile. Its values are still with the ranks, which wait until it is dropped.
pub struct Merged<'a> {
    /// The unified definitions, to which the caller may add attributes and topologies.
    pub definitions: Definitions,
    values: Values<'a>,
}

struct Values<'a> {
    job: Subtree<'a>,
    /// For each call node.
    paths: Vec<PathId>,
    /// For each metric.
    paths_with_values: Vec<BTreeSet<PathId>>,
    batch_size: usize,
}

impl<'a> Merged<'a> {
    pub(crate) fn new(job: Subtree<'a>, summary: Summary) -> Self {
        let all_locations = summary.locations();
        let marked = |Measured { mut metric, paths, locations }| {
            let lacking = locations.map(|it| it.complement(all_locations)).unwrap_or_default();
            if !lacking.is_empty() {
                metric.attributes.push((marks::MISSING_ON.into(), lacking.to_string()));
            }
            (metric, paths)
        };
        let Summary { machine, tree, metrics, processes, grids } = summary;
        let (metrics, paths_with_values) = metrics.into_iter().map(marked).unzip();
        let (call_nodes, paths) = call_nodes(&tree);
        let regions = tree.into_regions().collect();
        let mut definitions = Definitions { metrics, regions, call_nodes, ..Default::default() };
        add_system_tree(&mut definitions, &machine, processes);
        for (Grid { name, dimensions, .. }, coordinates) in grids {
            definitions.topologies.push(Topology { name, dimensions, coordinates });
        }
        Self { definitions, values: Values { job, paths, paths_with_values, batch_size: 4 << 20 } }
    }

    /// Sets the bytes of values that are fetched at a time, 4 MiB by default. A batch is at least
    /// one row.
    pub fn set_batch_size(&mut self, bytes: usize) {
        self.values.batch_size = bytes;
    }

    /// Writes a CUBE4 file, fetching the values as it goes.
    pub fn write_cube(&mut self, out: impl Write) -> io::Result<()> {
        write::write(out, &self.definitions, &mut self.values)
    }
}

impl Rows for Values<'_> {
    fn has(&self, metric: usize, call_node: usize) -> bool {
        self.paths_with_values[metric].contains(&self.paths[call_node])
    }

    fn write(&mut self, metric: usize, nodes: &[usize], out: &mut dyn Write) -> io::Result<()> {
        let rows_in_batch = self.batch_size / self.job.row_size(metric)?.max(1);
        for batch in nodes.chunks(rows_in_batch.max(1)) {
            let paths: Vec<PathId> = batch.iter().map(|&node| self.paths[node]).collect();
            out.write_all(&self.job.rows(metric, &paths)?)?;
        }
        Ok(())
    }
}

/// The call nodes in depth-first order, and the path of each.
fn call_nodes(tree: &CallTree) -> (Vec<CallNode>, Vec<PathId>) {
    let callers = tree.paths().map(|path| tree.caller(path).map(PathId::index));
    let paths: Vec<PathId> = Tree::new(callers).pre_order().map(|it| PathId(it as u32)).collect();
    let mut node_of_path = vec![0; paths.len()];
    let mut nodes = Vec::with_capacity(paths.len());
    for &path in &paths {
        node_of_path[path.index()] = nodes.len();
        nodes.push(CallNode {
            parent: tree.caller(path).map(|caller| node_of_path[caller.index()]),
            region: tree.callee_id(path).0 as usize,
            parameters: tree.parameters(path).clone(),
        });
    }
    (nodes, paths)
}

fn add_system_tree(to: &mut Definitions, machine: &str, processes: Vec<(Process, RegionId)>) {
    let level = |parent, class: &str, name: &str| SystemNode {
        parent,
        name: format!("{class} {name}"),
        class: class.into(),
        attributes: Vec::new(),
    };
    let attributes = vec![("platform".into(), "Linux".into())];
    to.system_nodes.push(SystemNode { attributes, ..level(None, "machine", machine) });

    let mut nodes = IndexSet::<String, FxBuildHasher>::default();
    for (group, (Process { name, node, locations }, program)) in processes.into_iter().enumerate() {
        // The root of the call tree is named after rank 0's program, so say what others ran.
        let program = Some(program.0 as usize).filter(|&it| it != to.call_nodes[0].region);
        let note =
            program.map(|it| ("Tactus::Program".into(), to.regions[it].mangled_name.clone()));
        to.location_groups.push(LocationGroup {
            system_node: 1 + nodes.insert_full(node).0,
            name,
            rank: group as u64,
            kind: "process".into(),
            attributes: note.into_iter().collect(),
        });
        to.locations.extend((0..).zip(locations).map(|(rank, name)| Location {
            group,
            name,
            rank,
            kind: "thread".into(),
            attributes: Vec::new(),
        }));
    }
    to.system_nodes.extend(nodes.iter().map(|node| level(Some(0), "node", node)));
}
