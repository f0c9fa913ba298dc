//! The operations that are under way on a window, and the events that end them.
//!
//! As in Score-P, the gets from one target share an id until they are complete, and so do the other
//! operations. Those with a request have their own.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use tactus_core::Thread;
use tactus_sdk::mpi::GroupId;
use tactus_sdk::rma::{RmaEvent, WindowId};
use tactus_sdk::{Event, RequestId};

use super::parts::new_id;

/// What completes together at one target.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Batch {
    Puts,
    Gets,
    Request(RequestId),
}

type Key = (u32, Batch);

/// How far a synchronisation is known to take operations.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Their buffers may be used again.
    Origin,
    /// That, and no later call will tell more: the end of an epoch with active targets.
    EndOfEpoch,
    Target,
}

#[derive(Default)]
pub struct Epochs {
    /// The groups of `MPI_Win_start` and `MPI_Win_post`.
    pub access: Option<GroupId>,
    pub exposure: Option<GroupId>,
    /// Each with whether it is a get, which is complete at both ends at once.
    started: BTreeMap<Key, (RequestId, bool)>,
    /// Complete here, but not yet at the target.
    sent: BTreeMap<Key, RequestId>,
}

impl Epochs {
    /// The id of an operation that has started.
    pub fn start(&mut self, target: u32, is_get: bool, has_request: bool) -> RequestId {
        let own = has_request.then(new_id);
        let key =
            (target, own.map_or(if is_get { Batch::Gets } else { Batch::Puts }, Batch::Request));
        let first = || (own.or_else(|| self.sent.remove(&key)).unwrap_or_else(new_id), is_get);
        self.started.entry(key).or_insert_with(first).0
    }

    pub fn complete_request(
        &mut self,
        thread: &Thread,
        window: WindowId,
        target: u32,
        id: RequestId,
    ) {
        let key = (target, Batch::Request(id));
        self.complete_within(thread, window, key..=key, Reach::Origin);
    }

    /// Completes the operations at one target, or at all.
    pub fn complete(&mut self, thread: &Thread, window: WindowId, at: Option<u32>, reach: Reach) {
        let last = (at.unwrap_or(u32::MAX), Batch::Request(RequestId(u64::MAX)));
        self.complete_within(thread, window, (at.unwrap_or(0), Batch::Puts)..=last, reach);
    }

    fn complete_within(
        &mut self,
        thread: &Thread,
        window: WindowId,
        keys: RangeInclusive<Key>,
        reach: Reach,
    ) {
        let at_target = |id| thread.announce(Event::Rma(RmaEvent::OpCompleteRemote(window, id)));
        while let Some((&key, &id)) = self.sent.range(keys.clone()).next()
            && reach != Reach::Origin
        {
            self.sent.remove(&key);
            if reach == Reach::Target {
                at_target(id);
            }
        }
        while let Some((&key, &(id, is_get))) = self.started.range(keys.clone()).next() {
            self.started.remove(&key);
            thread.announce(Event::Rma(RmaEvent::OpCompleteNonBlocking(window, id)));
            if is_get || reach == Reach::Target {
                at_target(id);
            } else if reach == Reach::Origin {
                self.sent.insert(key, id);
            }
        }
    }
}
