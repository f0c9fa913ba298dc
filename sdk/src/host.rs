//! The services that the measurement offers to a substrate.

use std::path::PathBuf;

use crate::{Counter, Definitions, Ipc, Process, Region, RegionId, Snapshot};

/// The measurement, as a substrate sees it.
pub trait Host {
    /// The measured process.
    fn process(&self) -> Process;

    /// Copies every location's call tree, without stopping any thread.
    fn snapshot(&self) -> Snapshot;

    /// Describes a region. The first call for a function reads its debug information.
    fn region(&self, id: RegionId) -> Option<&Region>;

    /// All counters, in order of their ids.
    fn counters(&self) -> Vec<Counter>;

    /// All else that events have referred to so far.
    fn definitions(&self) -> Definitions {
        Definitions::default()
    }

    /// The seconds that recording one visit takes in this process, if that is known.
    fn visit_cost(&self) -> Option<f64> {
        None
    }

    /// The channel to the job's other processes.
    fn ipc(&self) -> &dyn Ipc;

    /// Where results go: the same absolute path on every rank, or none if there is no such place.
    fn experiment_directory(&self) -> Option<PathBuf>;

    /// Tells the user of a problem, once for the whole job however many ranks say the same.
    fn warn(&self, message: &str);
}
