//! Finds the operation that a request stands for.
//!
//! As in `requests::table`, a handle may stand for several. There any of them will do, but an event
//! names its own, so the variable that holds the handle decides between them where it can.

use std::collections::hash_map::Entry as Slot;
use std::collections::{HashMap, VecDeque};

use rustc_hash::FxBuildHasher;

use crate::abi::Handle;

/// The variable is looked for among so many of a handle's newest entries, and of its oldest.
const SEARCHED: usize = 32;

/// Orders entries by age.
pub type Stamp = u64;

/// A request as the program passes it.
#[derive(Clone, Copy)]
pub struct Ticket {
    pub handle: Handle,
    /// The address of the variable that holds it.
    pub place: usize,
}

struct Entry<T> {
    place: usize,
    stamp: Stamp,
    value: T,
}

/// It allocates only when it holds more than ever before.
pub struct Ledger<T> {
    /// The oldest first.
    by_handle: HashMap<Handle, VecDeque<Entry<T>>, FxBuildHasher>,
    spare: Vec<VecDeque<Entry<T>>>,
}

impl<T> Ledger<T> {
    pub const fn new() -> Self {
        Self { by_handle: HashMap::with_hasher(FxBuildHasher), spare: Vec::new() }
    }

    /// Adds an entry, whose stamp is higher than all before.
    #[inline(always)]
    pub fn insert(&mut self, Ticket { handle, place }: Ticket, stamp: Stamp, value: T) {
        let room = || self.spare.pop().unwrap_or_else(|| VecDeque::with_capacity(1));
        self.by_handle.entry(handle).or_insert_with(room).push_back(Entry { place, stamp, value });
    }

    /// Passes the ticket's value, of those up to a stamp, to `keep`, and removes it if that says no.
    #[inline(always)]
    pub fn update(&mut self, ticket: Ticket, latest: Stamp, keep: impl FnOnce(&mut T) -> bool) {
        let Slot::Occupied(mut slot) = self.by_handle.entry(ticket.handle) else { return };
        let entries = slot.get_mut();
        let Some(newest) = entries.iter().rposition(|entry| entry.stamp <= latest) else { return };
        let near_ends = (0..=newest).rev().take(SEARCHED).chain((0..newest).take(SEARCHED));
        let index = { near_ends }.find(|&it| entries[it].place == ticket.place).unwrap_or(newest);
        if keep(&mut entries[index].value) {
            return;
        }
        if entries.len() > 1 {
            entries.remove(index);
        } else {
            entries.clear();
            self.spare.push(slot.remove());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(count: u64) -> Ledger<u64> {
        let mut ledger = Ledger::new();
        for stamp in 1..=count {
            ledger.insert(Ticket { handle: Handle(7), place: 100 * stamp as usize }, stamp, stamp);
        }
        ledger
    }

    fn take(ledger: &mut Ledger<u64>, place: u64, latest: Stamp) -> Option<u64> {
        let (ticket, mut found) = (Ticket { handle: Handle(7), place: place as usize }, None);
        ledger.update(ticket, latest, |&mut value| found.replace(value).is_some());
        found
    }

    #[test]
    fn the_variable_decides_and_then_the_age() {
        let mut ledger = filled(4);
        let mut take = |place, latest| take(&mut ledger, place, latest);
        assert_eq!(take(100, 4), Some(1));
        assert_eq!(take(400, 3), Some(3), "an entry that came after the call began is not its own");
        assert_eq!([take(100, 4), take(0, 4), take(0, 4)], [Some(4), Some(2), None]);
        assert!(ledger.by_handle.is_empty());
    }

    #[test]
    fn many_with_one_handle_are_found_from_either_end() {
        let mut ledger = filled(1000);
        for stamp in (1..=500).chain((501..=1000).rev()) {
            assert_eq!(take(&mut ledger, 100 * stamp, 1000), Some(stamp));
        }
    }
}
