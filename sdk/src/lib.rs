//! The contract between Tactus and its plugins.
//!
//! A [`Substrate`] consumes a measurement. It may subscribe to [`Event`]s as they happen, and it may
//! ask its [`Host`] for a [`Snapshot`] of every thread's call tree at any moment.

pub mod abi;
mod definitions;
mod event;
#[doc(hidden)]
pub mod export;
mod host;
mod ipc;
pub mod metric;
mod mpi;
pub mod settings;
mod snapshot;
mod substrate;

pub use definitions::{
    CommunicatorId, Counter, CounterId, Location, LocationId, Paradigm, Process, Region, RegionId,
    RegionKind,
};
pub use event::{Event, EventKind, EventSet};
pub use host::Host;
pub use ipc::{Alone, Ipc, IpcError};
pub use mpi::{Collective, CollectiveKind, Message, RequestId};
pub use snapshot::{
    CallPath, LocationSnapshot, MetricValues, RecordedMetric, Snapshot, Statistics, Summary,
};
pub use substrate::{Failure, ManifestEntry, Substrate};
