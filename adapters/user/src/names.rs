//! A table from names to values that threads read without a lock. Entries are never removed.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

/// The bits of a hash that choose among an entry's children.
const BITS: u32 = 2;

/// A tree in which a name's hash spells the way to its entry, so it never has to be rebuilt.
pub(crate) struct Names<T>(OnceLock<Box<Entry<T>>>);

struct Entry<T> {
    hash: u64,
    name: Box<[u8]>,
    value: T,
    children: [Names<T>; 1 << BITS],
}

impl<T> Names<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<&T> {
        self.find(name, |slot, _| slot.0.get().map(|entry| &**entry))
    }

    /// `define` runs once for each name, whichever threads ask.
    pub fn get_or_define(&self, name: &[u8], mut define: impl FnMut() -> T) -> &T {
        let found = self.find(name, |slot, hash| {
            let children = std::array::from_fn(|_| Self::new());
            let new = || Box::new(Entry { hash, name: name.into(), value: define(), children });
            Some(&**slot.0.get_or_init(new))
        });
        found.expect("the way ends at an entry that it finds or makes")
    }

    #[inline(always)]
    fn find<'a>(
        &'a self,
        name: &[u8],
        mut open: impl FnMut(&'a Self, u64) -> Option<&'a Entry<T>>,
    ) -> Option<&'a T> {
        let hash = FxBuildHasher.hash_one(name);
        let (mut slot, mut way) = (self, hash);
        loop {
            let entry = open(slot, hash)?;
            if entry.hash == hash && *entry.name == *name {
                return Some(&entry.value);
            }
            slot = &entry.children[way as usize % entry.children.len()];
            way = way.rotate_right(BITS);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    #[test]
    fn each_name_is_defined_once_whichever_threads_ask() {
        let (names, defined) = (Names::new(), AtomicUsize::new(0));
        let define = |number: usize| {
            let value = || (number, defined.fetch_add(1, Relaxed));
            assert_eq!(names.get_or_define(number.to_string().as_bytes(), value).0, number);
        };
        std::thread::scope(|scope| {
            scope.spawn(|| (0..5000).for_each(define));
            (0..5000).for_each(define);
        });
        assert_eq!(defined.load(Relaxed), 5000);
        assert_eq!(names.get(b"4321").map(|it| it.0), Some(4321));
        assert_eq!(names.get(b"5000"), None);
    }
}
