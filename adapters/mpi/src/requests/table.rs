//! The operations that are under way, by their requests' handles.
//!
//! A handle does not name one operation. MPI gives the same to all that complete at once, and may
//! hand one to another thread before the thread that completed it has told us. So entries pile up,
//! and a call gets the newest entry that was there when it began.

use crate::abi::Handle;

const END: u32 = u32::MAX;
const FEWEST_BUCKETS: usize = 64;

/// Orders entries by age.
pub type Stamp = u64;

struct Entry<T> {
    handle: Handle,
    stamp: Stamp,
    /// The next older entry of the bucket, or the next vacant one.
    next: u32,
    value: T,
}

/// A hash table with chains, which allocates only when it holds more than ever before.
pub struct Table<T> {
    /// As many as a power of two.
    buckets: Vec<u32>,
    entries: Vec<Entry<T>>,
    vacant: u32,
}

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self { buckets: Vec::new(), entries: Vec::new(), vacant: END }
    }

    /// Adds an entry, whose stamp is higher than all before.
    #[inline(always)]
    pub fn insert(&mut self, handle: Handle, stamp: Stamp, value: T) {
        let entry = Entry { handle, stamp, next: END, value };
        let index = match self.entries.get_mut(self.vacant as usize) {
            Some(vacant) => {
                let next = std::mem::replace(vacant, entry).next;
                std::mem::replace(&mut self.vacant, next)
            }
            None => self.append(entry),
        };
        self.link(index);
    }

    /// Passes the handle's newest value up to a stamp to `keep`, and removes it if that says no.
    #[inline(always)]
    pub fn update(&mut self, handle: Handle, latest: Stamp, keep: impl FnOnce(&mut T) -> bool) {
        let bucket = self.bucket(handle);
        let Some(&(mut index)) = self.buckets.get(bucket) else { return };
        let mut previous = END;
        while let Some(entry) = self.entries.get_mut(index as usize) {
            if entry.handle != handle || entry.stamp > latest {
                (previous, index) = (index, entry.next);
                continue;
            }
            if !keep(&mut entry.value) {
                let next = std::mem::replace(&mut entry.next, self.vacant);
                self.vacant = index;
                match self.entries.get_mut(previous as usize) {
                    Some(previous) => previous.next = next,
                    None => self.buckets[bucket] = next,
                }
            }
            return;
        }
    }

    #[inline(always)]
    fn bucket(&self, handle: Handle) -> usize {
        handle.slot(self.buckets.len())
    }

    #[inline(always)]
    fn link(&mut self, index: u32) {
        let bucket = self.bucket(self.entries[index as usize].handle);
        self.entries[index as usize].next = std::mem::replace(&mut self.buckets[bucket], index);
    }

    /// Called when no entry is vacant. The new one is not linked yet.
    #[cold]
    fn append(&mut self, entry: Entry<T>) -> u32 {
        let count = self.entries.len();
        if 2 * count >= self.buckets.len() {
            self.buckets = vec![END; (4 * count).max(FEWEST_BUCKETS).next_power_of_two()];
            self.entries.sort_unstable_by_key(|entry| entry.stamp);
            (0..count as u32).for_each(|index| self.link(index));
        }
        self.entries.push(entry);
        count as u32
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[derive(Clone, Debug)]
    enum Step {
        Insert(usize),
        Update { handle: usize, age: u64, keep: bool },
    }

    fn step() -> impl Strategy<Value = Step> {
        let handle = || prop_oneof![0..3usize, 0..200usize];
        prop_oneof![
            handle().prop_map(Step::Insert),
            (handle(), 0..20u64, any::<bool>()).prop_map(|(handle, age, keep)| Step::Update {
                handle,
                age,
                keep
            }),
        ]
    }

    proptest! {
        #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn it_finds_what_a_list_finds(steps in prop::collection::vec(step(), 0..600)) {
            let (mut table, mut list) = (Table::new(), Vec::new());
            for (stamp, step) in (0u64..).zip(steps) {
                match step {
                    Step::Insert(handle) => {
                        table.insert(Handle(handle), stamp, stamp);
                        list.push((handle, stamp));
                    }
                    Step::Update { handle, age, keep } => {
                        let latest = stamp.saturating_sub(age);
                        let mut found = None;
                        table.update(Handle(handle), latest, |value| {
                            found = Some(*value);
                            keep
                        });
                        let place = list.iter().rposition(|it| it.0 == handle && it.1 <= latest);
                        prop_assert_eq!(found, place.map(|place| list[place].1));
                        if let (Some(place), false) = (place, keep) {
                            list.remove(place);
                        }
                    }
                }
            }
        }
    }

    #[test]
    fn it_is_as_large_as_the_most_requests_at_once() {
        let mut table = Table::new();
        for stamp in 2..10_000 {
            table.insert(Handle(stamp as usize), stamp, ());
            table.update(Handle(stamp as usize - 2), stamp, |()| false);
        }
        assert_eq!(table.entries.len(), 3);
    }
}
