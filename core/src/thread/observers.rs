//! What entries and exits mean to metrics and substrates. A run with neither never comes here.

use tactus_sdk::{Event, RegionId};

use super::Thread;
use crate::metrics;
use crate::tree::Node;

impl Thread<'_> {
    /// The thread has entered a region. A visit below the depth limit has no node of its own.
    #[inline(never)]
    pub(super) fn observe_entry(&mut self, now: u64, region: RegionId, node: Option<&Node>) {
        if let Some(readings) = self.state.readings.as_mut().filter(|_| metrics::are_running()) {
            readings.read(now, self.state.current);
            node.inspect(|node| readings.begin(node));
        }
        self.publish(now, Event::Enter(region));
    }

    #[inline(never)]
    pub(super) fn observe_exit(&mut self, time: u64, region: RegionId, node: Option<&Node>) {
        if let Some(readings) = self.state.readings.as_mut().filter(|_| metrics::are_running()) {
            // What a worker's counters did while it slept belongs to no visit.
            if self.state.is_catching_up {
                readings.skip(time, self.state.current);
            } else {
                readings.read(time, self.state.current);
            }
            node.inspect(|node| readings.end(node));
        }
        self.publish(time, Event::Exit(region));
    }

    /// The calling thread has just got its location.
    pub(super) fn begin_reading(&mut self, is_main: bool) {
        if let Some(readings) = &mut self.state.readings {
            readings.open(is_main);
            if is_main {
                readings.read(crate::clock::now(), self.state.current);
                readings.begin(self.state.current);
            }
        }
    }

    /// The calling thread, or the whole program, ends.
    pub(crate) fn end_reading(&mut self) {
        if let Some(readings) = self.state.readings.as_mut().filter(|_| metrics::are_running()) {
            readings.read(crate::clock::now(), self.state.current);
            readings.close();
        }
    }
}
