//! The process's regions and counters. Any thread may define or read them without a lock.

pub mod mpi;
pub mod threads;
pub mod user;

use std::sync::LazyLock;

use tactus_sdk::{Counter, CounterId, Definitions, Region, RegionId};

type Describe = Box<dyn FnOnce() -> Region + Send>;

static REGIONS: boxcar::Vec<LazyLock<Region, Describe>> = boxcar::Vec::new();
static COUNTERS: boxcar::Vec<Counter> = boxcar::Vec::new();

/// Defines a region.
pub fn define_region(region: Region) -> RegionId {
    define_region_lazily(move || region)
}

/// Defines a region that is costly to describe. `describe` runs when someone first asks.
pub fn define_region_lazily(describe: impl FnOnce() -> Region + Send + 'static) -> RegionId {
    RegionId(REGIONS.push(LazyLock::new(Box::new(describe))) as u32)
}

/// Defines a counter for [`Thread::count`](crate::Thread::count).
pub fn define_counter(counter: Counter) -> CounterId {
    CounterId(COUNTERS.push(counter) as u32)
}

pub(crate) fn region(id: RegionId) -> Option<&'static Region> {
    REGIONS.get(id.0 as usize).map(|region| &**region)
}

pub(crate) fn region_count() -> u32 {
    REGIONS.count() as u32
}

pub(crate) fn counters() -> Vec<Counter> {
    (0..).map_while(|index| COUNTERS.get(index).cloned()).collect()
}

pub(crate) fn others() -> Definitions {
    Definitions { mpi: mpi::all(), threads: threads::all(), user: user::all() }
}
