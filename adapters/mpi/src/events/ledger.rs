//! Finds the operation that a request stands for.
//!
//! As in `requests::table`, a handle may stand for several. There any of them will do, but an event
//! names its own, so the variable that holds the handle decides between them where it can.

use std::collections::{BTreeMap, BTreeSet};

use crate::abi::Handle;

/// Orders entries by age.
pub type Stamp = u64;

/// A request as the program passes it.
#[derive(Clone, Copy)]
pub struct Ticket {
    pub handle: Handle,
    /// The address of the variable that holds it.
    pub place: usize,
}

pub struct Ledger<T> {
    by_age: BTreeMap<(Handle, Stamp), (usize, T)>,
    by_place: BTreeSet<(Handle, usize, Stamp)>,
}

impl<T> Ledger<T> {
    pub const fn new() -> Self {
        Self { by_age: BTreeMap::new(), by_place: BTreeSet::new() }
    }

    pub fn insert(&mut self, Ticket { handle, place }: Ticket, stamp: Stamp, value: T) {
        self.by_age.insert((handle, stamp), (place, value));
        self.by_place.insert((handle, place, stamp));
    }

    /// Passes the ticket's value, of those up to a stamp, to `keep`, and removes it if that says no.
    pub fn update(&mut self, ticket: Ticket, latest: Stamp, keep: impl FnOnce(&mut T) -> bool) {
        let Ticket { handle, place } = ticket;
        let here = self.by_place.range((handle, place, 0)..=(handle, place, latest)).next_back();
        let latest = here.map_or(latest, |&(.., stamp)| stamp);
        let found = self.by_age.range_mut((handle, 0)..=(handle, latest)).next_back();
        if let Some((&(_, stamp), (place, value))) = found
            && !keep(value)
        {
            self.by_place.remove(&(handle, *place, stamp));
            self.by_age.remove(&(handle, stamp));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variable_decides_and_then_the_age() {
        let ticket = |place| Ticket { handle: Handle(7), place };
        let mut ledger = Ledger::new();
        for stamp in 1..=4 {
            ledger.insert(ticket(100 * stamp as usize), stamp, stamp);
        }
        let mut take = |place, latest| {
            let mut found = None;
            ledger.update(ticket(place), latest, |&mut value| found.replace(value).is_some());
            found
        };
        assert_eq!(take(100, 4), Some(1));
        assert_eq!(take(400, 3), Some(3), "an entry that came after the call began is not its own");
        assert_eq!([take(100, 4), take(0, 4), take(0, 4)], [Some(4), Some(2), None]);
        assert!(ledger.by_place.is_empty());
    }
}
