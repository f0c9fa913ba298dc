//! The settings of the user API.

use std::path::PathBuf;

use tactus_sdk::settings::{Declaration, Setting};

/// The file that says which visits of user regions are recorded.
pub const SELECTIVE_CONFIG_FILE: Setting<PathBuf> = Setting::path("SCOREP_SELECTIVE_CONFIG_FILE").help(
    "The user regions during which recording is on",
    "A line has a region's name and any visit numbers, from 0: step 0, 10:12. Recording is off elsewhere.",
);

/// Whether the program's own topologies are recorded.
pub const TOPOLOGY_USER: Setting<bool> = Setting::bool("SCOREP_TOPOLOGY_USER", "true")
    .help("Record the Cartesian topologies that the program describes", "");

/// Whether late visits of dynamic regions share call paths.
pub const ENABLE_CLUSTERING: Setting<bool> =
    Setting::bool("SCOREP_PROFILING_ENABLE_CLUSTERING", "true").help(
        "Add up runs of consecutive visits of a dynamic region that has many",
        "If this is false, every visit gets a call path, and memory grows with their number.",
    );

/// The visits that keep a call path each.
pub const CLUSTER_COUNT: Setting<u64> = Setting::size("SCOREP_PROFILING_CLUSTER_COUNT", "64").help(
    "The first visits of a dynamic region, which are kept apart",
    "Each doubling of the visits after those adds half as many call paths.",
);

/// The one region that is clustered.
pub const CLUSTERED_REGION: Setting<String> = Setting::text(
    "SCOREP_PROFILING_CLUSTERED_REGION",
    "",
)
.help("The only dynamic region whose visits are added up", "If it is empty, those of all are.");

/// The bound on call paths that differ in a parameter.
pub const MAX_PARAMETER_VALUES: Setting<u64> =
    Setting::number("TACTUS_MAX_PARAMETER_VALUES", "1000").help(
        "The values of a parameter that a region's call path keeps apart, on each thread",
        "Combinations of several parameters count too. Further values are shown as (other).",
    );

pub(super) const ALL: &[Declaration] = &[
    SELECTIVE_CONFIG_FILE.declaration,
    TOPOLOGY_USER.declaration,
    ENABLE_CLUSTERING.declaration,
    CLUSTER_COUNT.declaration,
    CLUSTERED_REGION.declaration,
    MAX_PARAMETER_VALUES.declaration,
];
