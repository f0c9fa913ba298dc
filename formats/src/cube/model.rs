//! The definitions of a profile, as its `anchor.xml` holds them.
//!
//! Trees are flat lists in document order, so a parent always comes before its children, and
//! everything refers to everything else by position in these lists.

use serde::{Deserialize, Serialize};

/// Keys and values that annotate a definition.
pub type Attributes = Vec<(String, String)>;

/// All definitions of a profile.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definitions {
    /// Facts about the whole file, such as `Creator`.
    pub attributes: Attributes,
    /// What was measured.
    pub metrics: Vec<Metric>,
    /// The pieces of the program.
    pub regions: Vec<Region>,
    /// The call tree, in depth-first pre-order.
    pub call_nodes: Vec<CallNode>,
    /// The machine and its nodes, in depth-first pre-order.
    pub system_nodes: Vec<SystemNode>,
    /// Processes and accelerators.
    pub location_groups: Vec<LocationGroup>,
    /// Threads and streams, in the order of a row's values.
    pub locations: Vec<Location>,
    /// Cartesian arrangements of the locations.
    pub topologies: Vec<Topology>,
}

/// A measured quantity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// The metric that this one is a part of.
    pub parent: Option<usize>,
    /// The name for programs.
    pub unique_name: String,
    /// The name for people.
    pub display_name: String,
    /// What a stored value covers.
    pub kind: MetricKind,
    /// How a value is stored.
    pub value_type: ValueType,
    /// The unit of its values.
    pub unit: String,
    /// A phrase for people.
    pub description: String,
    /// Annotations.
    pub attributes: Attributes,
}

/// What a metric's stored value covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MetricKind {
    /// The call node alone.
    Exclusive,
    /// The call node and its subtree.
    Inclusive,
    /// The call node, with no rule for adding up.
    Simple,
    /// Nothing: Cube computes it from an expression.
    Derived,
}

/// How a metric's values are stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ValueType {
    /// A double; values add up.
    Double,
    /// A double; values combine by minimum.
    MinDouble,
    /// A double; values combine by maximum.
    MaxDouble,
    /// An unsigned integer of so many bytes.
    Unsigned(u8),
    /// A signed integer of so many bytes.
    Signed(u8),
    /// Count, minimum, maximum, sum and sum of squares.
    TauAtomic,
    /// A type that is no single number, by its name in the file.
    Other(String),
}

/// A piece of the program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    /// The name for people.
    pub name: String,
    /// The linker's name.
    pub mangled_name: String,
    /// The source file, a label such as `MPI`, or empty.
    pub file: String,
    /// The first source line.
    pub begin_line: Option<u32>,
    /// The last source line.
    pub end_line: Option<u32>,
    /// `compiler`, `mpi`, `openmp`, ...
    pub paradigm: String,
    /// `function`, `point2point`, `implicit barrier`, ...
    pub role: String,
    /// A phrase for people. Old files keep the paradigm here.
    pub description: String,
    /// Annotations.
    pub attributes: Attributes,
}

/// A region as reached through its callers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallNode {
    /// The caller.
    pub parent: Option<usize>,
    /// The region that was called.
    pub region: usize,
    /// Names and values that tell it from siblings of the same region.
    pub parameters: Parameters,
}

/// Names and values, in the order in which the program gave them.
pub type Parameters = Vec<(String, ParameterValue)>;

/// The value of a call node's parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ParameterValue {
    /// A number, as it was printed.
    Numeric(String),
    /// Any text.
    Text(String),
}

/// A machine, a node, or a level between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SystemNode {
    /// The level above.
    pub parent: Option<usize>,
    /// Such as `node node01`.
    pub name: String,
    /// Such as `machine` or `node`.
    pub class: String,
    /// Annotations.
    pub attributes: Attributes,
}

/// A process or an accelerator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocationGroup {
    /// The system node that holds it.
    pub system_node: usize,
    /// Such as `MPI Rank 3`.
    pub name: String,
    /// Its rank in the job.
    pub rank: u64,
    /// `process`, `accelerator` or `metrics`.
    pub kind: String,
    /// Annotations.
    pub attributes: Attributes,
}

/// A thread or a stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The group that holds it.
    pub group: usize,
    /// Such as `OMP thread 1`.
    pub name: String,
    /// Its position in the group.
    pub rank: u64,
    /// `thread`, `accelerator stream` (formerly `gpu`) or `metric`.
    pub kind: String,
    /// Annotations.
    pub attributes: Attributes,
}

/// A Cartesian arrangement of locations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology {
    /// Such as `Process x Thread`.
    pub name: String,
    /// Its axes.
    pub dimensions: Vec<Dimension>,
    /// Locations, each with one coordinate for each axis.
    pub coordinates: Vec<(usize, Vec<u64>)>,
}

/// An axis of a [`Topology`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dimension {
    /// Such as `Process`.
    pub name: String,
    /// The number of positions.
    pub size: u64,
    /// Whether the last position borders on the first.
    pub periodic: bool,
}
