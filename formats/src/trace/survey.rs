//! What must be known of a process's events before any is converted.

use std::io;

use rustc_hash::FxHashMap;

use super::{Events, MetricRef, Record, Ref, RegionRef, Sink, StreamId};

/// A larger id comes from damage, and must not cost memory.
const MOST_REGIONS: usize = 1 << 24;

/// The result of reading all threads' events once.
#[derive(Debug, Default)]
pub struct Survey {
    visits: Vec<u64>,
    /// The time of the last event.
    pub last_time: u64,
    /// Whether there are events of Pthreads.
    pub has_pthreads: bool,
    /// Whether a location has had more than one of them.
    pub reuses_locations: bool,
    /// The [`classes`](super::classes) of which rewinds have dropped records.
    pub dropped: u8,
    pub(super) streams: FxHashMap<StreamId, Counts>,
    current: Counts,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub collective_ends: u64,
    pub window_collective_ends: u64,
    threads: u64,
}

impl Survey {
    /// Reads the events.
    pub fn of(events: &Events) -> io::Result<Self> {
        let mut survey = Self::default();
        for stream in events.streams().filter(|it| it.is_thread()) {
            events.read(stream, &mut survey)?;
            survey.reuses_locations |= survey.current.threads > 1;
            survey.streams.insert(stream, std::mem::take(&mut survey.current));
        }
        Ok(survey)
    }

    /// The regions that are entered, and how often.
    pub fn regions(&self) -> impl Iterator<Item = (RegionRef, u64)> {
        (0..).map(Ref).zip(self.visits.iter().copied()).filter(|&(_, visits)| visits > 0)
    }
}

impl Sink for Survey {
    #[inline(always)]
    fn step(&mut self, time: u64, region: RegionRef, is_exit: bool) -> io::Result<()> {
        let index = region.0 as usize;
        if index >= self.visits.len() {
            if index >= MOST_REGIONS {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "the events are damaged"));
            }
            self.visits.resize(index + 1, 0);
        }
        self.visits[index] += u64::from(!is_exit);
        self.last_time = self.last_time.max(time);
        Ok(())
    }

    fn values(&mut self, time: u64, _: MetricRef, _: &[u64]) -> io::Result<()> {
        self.last_time = self.last_time.max(time);
        Ok(())
    }

    fn record(&mut self, time: u64, record: Record) -> io::Result<()> {
        self.last_time = self.last_time.max(time);
        match record {
            Record::BufferFlush(ended) => self.last_time = self.last_time.max(ended),
            Record::Dropped(classes) => self.dropped |= classes,
            Record::MpiCollectiveEnd(..) => self.current.collective_ends += 1,
            Record::RmaCollectiveEnd(..) => self.current.window_collective_ends += 1,
            Record::ThreadCreate(..) | Record::ThreadWait(..) => self.has_pthreads = true,
            Record::ThreadBegin(..) => {
                self.has_pthreads = true;
                self.current.threads += 1;
            }
            _ => {}
        }
        Ok(())
    }
}
