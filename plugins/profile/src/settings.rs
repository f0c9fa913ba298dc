//! The profile's environment variables.

use serde::{Deserialize, Serialize};
use tactus_sdk::settings::{Choice, Declaration, Setting};

const ENABLE: Setting<bool> =
    Setting::bool("SCOREP_ENABLE_PROFILING", "true").help("Write a call-path profile", "");

const BASE_NAME: Setting<String> = Setting::text("SCOREP_PROFILING_BASE_NAME", "profile")
    .help("The profile's file name, without .cubex", "");

const FORMATS: &[Choice] = &[
    Choice::new("cube4", "CUBE4, with a sum for each call path and thread"),
    Choice::new("cube_tuple", "As cube4, with count, minimum, maximum and spread of the counters"),
    Choice::new("tau_snapshot", "One TAU snapshot for each process"),
    Choice::new("none", "No file"),
    Choice::new("thread_sum", "CUBE4, with the threads of each process added up"),
    Choice::new("thread_tuple", "CUBE4, with statistics over the threads of each process"),
    Choice::new("key_threads", "CUBE4, with the master, fastest and slowest thread, and the rest"),
    Choice::new("cluster_threads", "CUBE4, with threads that took the same call paths added up"),
    Choice::alias("default", &["cube4"]),
];

const FORMAT: Setting<&str> =
    Setting::choice("SCOREP_PROFILING_FORMAT", FORMATS, "default").help("The profile's format", "");

const TOPOLOGY: Setting<bool> = Setting::bool("SCOREP_TOPOLOGY_PROCESS", "true")
    .help("Record a grid of processes and threads, for Cube's topology view", "");

const CLUSTERING_MODES: &[Choice] = &[
    Choice::new("none", "Nothing"),
    Choice::new("subtree", "The call paths"),
    Choice::new("subtree_visits", "The call paths and their visits"),
    Choice::new("mpi", "The call paths that lead to MPI"),
    Choice::new("mpi_visits", "Those, and the visits of the MPI calls"),
    Choice::new("mpi_visits_all", "Those, and all visits along them"),
    Choice::alias("0", &["none"]),
    Choice::alias("1", &["subtree"]),
    Choice::alias("2", &["subtree_visits"]),
    Choice::alias("3", &["mpi"]),
    Choice::alias("4", &["mpi_visits"]),
    Choice::alias("5", &["mpi_visits_all"]),
];

/// The variables that [`Profile`](crate::Profile) reads or accepts.
pub const SETTINGS: &[Declaration] = &[
    ENABLE.declaration,
    BASE_NAME.declaration,
    FORMAT.declaration,
    TOPOLOGY.declaration,
    Setting::choice("SCOREP_PROFILING_CLUSTERING_MODE", CLUSTERING_MODES, "subtree")
        .help("What two visits must have in common to be merged", "")
        .not_yet()
        .declaration,
    Setting::size("SCOREP_PROFILING_TASK_EXCHANGE_NUM", "1K")
        .help("The records of migrated tasks that a thread keeps to itself", "")
        .not_needed()
        .declaration,
    Setting::bool("SCOREP_PROFILING_ENABLE_CORE_FILES", "false")
        .help("Dump the call tree after an error in the measurement", "")
        .not_needed()
        .declaration,
];

/// What is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Format {
    None,
    Cube4,
    CubeTuple,
    TauSnapshot,
    ThreadSum,
    ThreadTuple,
    KeyThreads,
    ClusterThreads,
}

impl Format {
    const NAMES: [(Self, &str); 8] = [
        (Self::None, "none"),
        (Self::Cube4, "cube4"),
        (Self::CubeTuple, "cube_tuple"),
        (Self::TauSnapshot, "tau_snapshot"),
        (Self::ThreadSum, "thread_sum"),
        (Self::ThreadTuple, "thread_tuple"),
        (Self::KeyThreads, "key_threads"),
        (Self::ClusterThreads, "cluster_threads"),
    ];

    fn named(name: &str) -> Self {
        Self::NAMES.iter().find(|entry| entry.1 == name).map_or(Self::Cube4, |entry| entry.0)
    }

    /// Whether each thread is a location. In the other formats the master is in the first.
    pub fn keeps_threads_apart(self) -> bool {
        matches!(self, Self::Cube4 | Self::CubeTuple)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }
}

/// The values of the variables.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Options {
    pub format: Format,
    pub base_name: String,
    pub process_topology: bool,
}

impl Options {
    pub fn from_environment() -> Self {
        let options = Self::enabled();
        if ENABLE.read() { options } else { Self { format: Format::None, ..options } }
    }

    /// All but the variable that switches profiling off.
    pub fn enabled() -> Self {
        let format = Format::named(FORMAT.read());
        Self { format, base_name: BASE_NAME.read(), process_topology: TOPOLOGY.read() }
    }

    /// The CUBE4 file's name. A base name that cannot be part of one does not cost the run.
    pub fn file_name(&self) -> String {
        let is_usable = self.base_name_problem().is_none();
        let base_name = if is_usable { &self.base_name } else { BASE_NAME.declaration.default };
        format!("{base_name}.cubex")
    }

    /// The warning for a base name that is not used.
    pub fn base_name_warning(&self) -> Option<String> {
        let (variable, problem) = (BASE_NAME.declaration.name, self.base_name_problem()?);
        Some(format!("{variable}: {:?} {problem}; writing {}", self.base_name, self.file_name()))
    }

    fn base_name_problem(&self) -> Option<&'static str> {
        const LONGEST_FILE_NAME: usize = 255;
        if self.base_name.is_empty() {
            Some("is empty")
        } else if self.base_name.contains('/') {
            Some("names a directory, which is what SCOREP_EXPERIMENT_DIRECTORY is for")
        } else if self.base_name.len() + ".cubex".len() > LONGEST_FILE_NAME {
            Some("is too long for a file name")
        } else {
            None
        }
    }
}
