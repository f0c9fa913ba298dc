//! The counters of one call path.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tactus_sdk::{CounterId, Statistics};

/// A list with one entry for each counter that got a value. Few call paths have any.
#[derive(Default)]
pub(crate) struct Tallies(OnceLock<Box<Tally>>);

struct Tally {
    counter: CounterId,
    count: AtomicU64,
    min: AtomicU64,
    max: AtomicU64,
    sum: AtomicU64,
    /// The low and high half. Floating point would raise the program's exception flags.
    sum_of_squares: [AtomicU64; 2],
    others: Tallies,
}

impl Tallies {
    #[inline]
    pub fn add(&self, counter: CounterId, value: u64) {
        let mut list = self;
        loop {
            let tally = list.0.get_or_init(|| Tally::new(counter));
            if tally.counter == counter {
                return tally.add(value);
            }
            list = &tally.others;
        }
    }

    pub fn read(&self) -> impl Iterator<Item = (CounterId, Statistics)> {
        std::iter::successors(self.0.get(), |tally| tally.others.0.get())
            .map(|tally| (tally.counter, tally.read()))
            .filter(|(_, statistics)| statistics.count > 0)
    }
}

impl Tally {
    fn new(counter: CounterId) -> Box<Self> {
        Box::new(Self {
            counter,
            count: 0.into(),
            min: u64::MAX.into(),
            max: 0.into(),
            sum: 0.into(),
            sum_of_squares: Default::default(),
            others: Tallies::default(),
        })
    }

    #[inline]
    fn add(&self, value: u64) {
        if value < self.min.load(Relaxed) {
            self.min.store(value, Relaxed);
        }
        if value > self.max.load(Relaxed) {
            self.max.store(value, Relaxed);
        }
        self.sum.store(self.sum.load(Relaxed).saturating_add(value), Relaxed);
        let squares = self.squares().saturating_add(u128::from(value).pow(2));
        self.sum_of_squares[0].store(squares as u64, Relaxed);
        self.sum_of_squares[1].store((squares >> 64) as u64, Relaxed);
        self.count.store(self.count.load(Relaxed) + 1, Relaxed);
    }

    fn squares(&self) -> u128 {
        let [low, high] = self.sum_of_squares.each_ref().map(|half| u128::from(half.load(Relaxed)));
        high << 64 | low
    }

    fn read(&self) -> Statistics {
        Statistics {
            count: self.count.load(Relaxed),
            min: self.min.load(Relaxed),
            max: self.max.load(Relaxed),
            sum: self.sum.load(Relaxed),
            sum_of_squares: self.squares() as f64,
        }
    }
}
