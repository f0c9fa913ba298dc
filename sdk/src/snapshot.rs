//! A copy of a process's call trees at one moment.

use crate::{CounterId, Location, RegionId};

/// Every location's call tree. Visits that are still open count up to the moment of the snapshot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// In order of their ids.
    pub locations: Vec<LocationSnapshot>,
}

/// One location's call tree.
#[derive(Clone, Debug, PartialEq)]
pub struct LocationSnapshot {
    /// Whose tree it is.
    pub location: Location,
    /// In order of first visit, so parents come before their children and the root is first.
    /// Siblings may have the same region: they are parts of one call path, and add up.
    pub paths: Vec<CallPath>,
}

/// A region as reached through its callers. Times are in seconds and include the callees.
///
/// A worker thread's tree repeats the call path that forked it. Those entries have no visits, and
/// their time is that of their children.
#[derive(Clone, Debug, PartialEq)]
pub struct CallPath {
    /// The caller's index in [`LocationSnapshot::paths`].
    pub parent: Option<u32>,
    /// The region that was entered.
    pub region: RegionId,
    /// How often it was entered.
    pub visits: u64,
    /// Whether the thread is inside it now.
    pub open: bool,
    /// The time of all visits.
    pub time: f64,
    /// The shortest visit, or 0 without visits.
    pub min_time: f64,
    /// The longest visit, or 0 without visits.
    pub max_time: f64,
    /// The counters that got values here, callees excluded.
    pub counters: Vec<(CounterId, Statistics)>,
}

/// A summary of the values that a counter got on one call path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    /// How many there were.
    pub count: u64,
    /// The smallest.
    pub min: u64,
    /// The largest.
    pub max: u64,
    /// Their sum.
    pub sum: u64,
    /// The sum of their squares.
    pub sum_of_squares: f64,
}
