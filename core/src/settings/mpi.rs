//! The settings of the MPI adapter.

use tactus_sdk::settings::{Choice, Declaration, Setting};

const MPI_GROUPS: &[Choice] = &[
    Choice::new("cg", "Communicators and groups"),
    Choice::new("coll", "Collectives"),
    Choice::new("env", "Starting and ending MPI"),
    Choice::new("err", "Error handlers"),
    Choice::new("ext", "External interfaces"),
    Choice::new("io", "Files"),
    Choice::new("p2p", "Point-to-point messages"),
    Choice::new("misc", "Miscellaneous calls"),
    Choice::new("perf", "Profiling control"),
    Choice::new("rma", "One-sided communication"),
    Choice::new("spawn", "Creating processes"),
    Choice::new("topo", "Topologies"),
    Choice::new("type", "Datatypes"),
    Choice::new("xnonblock", "Accepted for Score-P's sake; non-blocking calls are always followed"),
    Choice::new("xreqtest", "Events for the requests that a wait or a test leaves open"),
    Choice::alias("default", &["cg", "coll", "env", "io", "p2p", "rma", "topo", "xnonblock"]),
    Choice::alias(
        "all",
        &[
            "cg",
            "coll",
            "env",
            "err",
            "ext",
            "io",
            "p2p",
            "misc",
            "perf",
            "rma",
            "spawn",
            "topo",
            "type",
            "xnonblock",
            "xreqtest",
        ],
    ),
];

/// The groups of MPI calls that are recorded.
pub const MPI_ENABLE_GROUPS: Setting<Vec<&str>> =
    Setting::set("SCOREP_MPI_ENABLE_GROUPS", MPI_GROUPS, "default").help(
        "The groups of MPI calls that are recorded",
        "A name after ~ is removed, as in default,~io.",
    );

/// Whether Cartesian topologies are recorded.
pub const TOPOLOGY_MPI: Setting<bool> = Setting::bool("SCOREP_TOPOLOGY_MPI", "true")
    .help("Record MPI's Cartesian topologies", "Those of MPI_Cart_create and MPI_Cart_sub.");

pub(super) const ALL: &[Declaration] = &[MPI_ENABLE_GROUPS.declaration, TOPOLOGY_MPI.declaration];
