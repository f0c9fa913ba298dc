//! All that a process's events need to be understood.

use std::io;

use serde::{Deserialize, Serialize};

use super::tables::{Grid, Region, RegionUse, Tables};
use super::{Mapping, StreamId, Survey, check_signature};
use crate::otf2::numbers::paradigm;

const SIGNATURE: &[u8; 16] = b"Tactus process\n\x01";

/// One process's definitions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    /// The process.
    pub process: Process,
    /// What its events refer to.
    pub tables: Tables,
    /// From the ids in its events to those.
    pub ids: Mapping,
    /// The program's path and its arguments.
    pub command: Vec<super::TextRef>,
}

/// A process of the job. Times are ticks of its own clock.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Process {
    /// Its rank.
    pub rank: u32,
    /// The number of ranks.
    pub job_size: u32,
    /// Its name in results.
    pub name: String,
    /// The operating system's number for it.
    pub id: u32,
    /// The name of the machine.
    pub machine: String,
    /// The name of its node.
    pub node: String,
    /// The rate of its clock. The archive has that of rank 0.
    pub ticks_per_second: u64,
    /// None for a job of one, and else two, in order.
    pub offsets: Vec<ClockOffset>,
    /// When its measurement began.
    pub began: u64,
    /// The same in nanoseconds since 1970.
    pub date: u64,
    /// No event is later.
    pub ended: u64,
    /// Whether its trace stops before that.
    pub is_cut: bool,
    /// Its threads in order of their numbers, and then its series of samples.
    pub locations: Vec<Location>,
    /// The program's own topologies.
    pub placements: Vec<Placement>,
}

/// A thread, or a series of samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    /// Its name in results.
    pub name: String,
    /// Where its events are.
    pub stream: StreamId,
    /// When whatever is still open after its last event ends.
    pub ended: u64,
}

/// Where on a grid a process's locations are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placement {
    /// Equal ones of several processes are one.
    pub grid: Grid,
    /// Locations by their numbers, and their coordinates.
    pub places: Vec<(u32, Vec<u32>)>,
}

/// How a process's clock stood to rank 0's at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClockOffset {
    /// The moment, on its own clock.
    pub time: u64,
    /// What rank 0's showed more.
    pub offset: i64,
    /// How far off that may be, in ticks of its own.
    pub error: u64,
}

impl Process {
    /// A time on rank 0's clock, as readers of OTF2 work it out.
    pub fn corrected(&self, time: u64) -> u64 {
        let [first, last] = self.offsets[..] else { return time };
        let since_first = |time: u64| (i128::from(time) - i128::from(first.time)) as f64;
        let slope = last.offset.wrapping_sub(first.offset) as f64 / since_first(last.time);
        let drift = (slope * since_first(time)).round_ties_even() as i64;
        time.saturating_add_signed(first.offset.saturating_add(drift))
    }
}

impl Part {
    /// Gives the name `UNKNOWN` to all regions that events have and the definitions lack.
    pub fn cover(&mut self, survey: &Survey) {
        for (id, visits) in survey.regions() {
            if self.ids.get(id) == Mapping::UNDEFINED {
                let name = String::from("UNKNOWN");
                let (canonical_name, paradigm) = (name.clone(), paradigm::MEASUREMENT);
                let region = Region { name, canonical_name, paradigm, ..Region::default() };
                let used = RegionUse { visits, ..RegionUse::default() };
                self.ids.set(id, self.tables.add_region(region, used));
            }
        }
    }

    /// The contents of its file.
    pub fn encode(&self) -> io::Result<Vec<u8>> {
        postcard::to_extend(self, SIGNATURE.to_vec()).map_err(io::Error::other)
    }

    /// Reads those.
    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        let damaged = || io::Error::new(io::ErrorKind::InvalidData, "it is damaged or cut off");
        let (signature, body) = bytes.split_first_chunk().ok_or_else(damaged)?;
        check_signature(signature, SIGNATURE)?;
        postcard::from_bytes(body).map_err(|_| damaged())
    }
}
