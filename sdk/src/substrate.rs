//! The trait that consumers of a measurement implement.

use crate::{Event, EventSet, Host, Location, LocationId};

/// Why a substrate could not do its work. The text is shown to the user.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A file that a substrate will leave in the experiment directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ManifestEntry {
    /// Its path inside the directory.
    pub file: String,
    /// One sentence on what it holds.
    pub description: String,
}

/// Consumes a measurement. A substrate that panics is switched off, and the program goes on.
pub trait Substrate: Send + Sync {
    /// The name in messages and in the manifest.
    fn name(&self) -> &str;

    /// The files that it will write. If there are any, the run gets an experiment directory.
    fn manifest(&self) -> Vec<ManifestEntry> {
        Vec::new()
    }

    /// The events that it wants, asked once. An event that no substrate wants costs nothing.
    fn subscriptions(&self) -> EventSet {
        EventSet::NONE
    }

    /// A location exists from now on. Called on its own thread, before its first event.
    fn location_created(&self, _location: &Location) {}

    /// An event that it subscribed to, on the location's own thread. `time` is in clock ticks.
    /// An entry or exit comes with the values of the strict metrics.
    fn event(&self, _location: LocationId, _time: u64, _event: &Event, _metrics: &[u64]) {}

    /// Collective: the program has ended, and the results are due.
    fn write(&self, _host: &dyn Host) -> Result<(), Failure> {
        Ok(())
    }
}
