//! The counters of one call path.

use std::hint::black_box;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tactus_sdk::metric::ValueType;
use tactus_sdk::{CounterId, Statistics};

use crate::arch::without_float_traps;

/// A list with one entry for each counter that got a value. Few call paths have any.
#[derive(Default)]
pub(crate) struct Tallies(OnceLock<Box<Tally>>);

struct Tally {
    counter: CounterId,
    /// That of `min`, `max` and `sum`.
    value_type: ValueType,
    count: AtomicU64,
    min: AtomicU64,
    max: AtomicU64,
    sum: AtomicU64,
    /// The low and high half. Floating point would raise the program's exception flags.
    /// For doubles, the first is one.
    sum_of_squares: [AtomicU64; 2],
    others: Tallies,
}

impl Tallies {
    #[inline]
    pub fn add(&self, counter: CounterId, value: u64) {
        self.find(counter, ValueType::Unsigned).add_unsigned(value);
    }

    /// A counter's values are all of one type.
    #[inline]
    pub fn add_bits(&self, counter: CounterId, value_type: ValueType, bits: u64) {
        let tally = self.find(counter, value_type);
        match value_type {
            ValueType::Unsigned => tally.add_unsigned(bits),
            ValueType::Signed => tally.add_signed(bits as i64),
            ValueType::Double => {
                without_float_traps(|| tally.add_double(f64::from_bits(black_box(bits))))
            }
        }
    }

    #[inline]
    fn find(&self, counter: CounterId, value_type: ValueType) -> &Tally {
        let mut list = self;
        loop {
            let tally = list.0.get_or_init(|| Tally::new(counter, value_type));
            if tally.counter == counter {
                return tally;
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

/// There is only one writer.
#[inline(always)]
fn update(field: &AtomicU64, change: impl FnOnce(u64) -> u64) {
    field.store(change(field.load(Relaxed)), Relaxed);
}

impl Tally {
    fn new(counter: CounterId, value_type: ValueType) -> Box<Self> {
        let (min, max) = match value_type {
            ValueType::Unsigned => (u64::MAX, 0),
            ValueType::Signed => (i64::MAX as u64, i64::MIN as u64),
            ValueType::Double => (f64::INFINITY.to_bits(), f64::NEG_INFINITY.to_bits()),
        };
        Box::new(Self {
            counter,
            value_type,
            count: 0.into(),
            min: min.into(),
            max: max.into(),
            sum: 0.into(),
            sum_of_squares: Default::default(),
            others: Tallies::default(),
        })
    }

    #[inline]
    fn add_unsigned(&self, value: u64) {
        update(&self.min, |min| min.min(value));
        update(&self.max, |max| max.max(value));
        update(&self.sum, |sum| sum.saturating_add(value));
        self.add_square(value);
    }

    fn add_signed(&self, value: i64) {
        update(&self.min, |min| value.min(min as i64) as u64);
        update(&self.max, |max| value.max(max as i64) as u64);
        update(&self.sum, |sum| value.saturating_add(sum as i64) as u64);
        self.add_square(value.unsigned_abs());
    }

    fn add_double(&self, value: f64) {
        let number = f64::from_bits;
        update(&self.min, |min| value.min(number(min)).to_bits());
        update(&self.max, |max| value.max(number(max)).to_bits());
        update(&self.sum, |sum| (number(sum) + value).to_bits());
        update(&self.sum_of_squares[0], |sum| (number(sum) + value * value).to_bits());
        update(&self.count, |count| count + 1);
    }

    #[inline]
    fn add_square(&self, value: u64) {
        let squares = self.squares().saturating_add(u128::from(value).pow(2));
        self.sum_of_squares[0].store(squares as u64, Relaxed);
        self.sum_of_squares[1].store((squares >> 64) as u64, Relaxed);
        update(&self.count, |count| count + 1);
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
            sum_of_squares: match self.value_type {
                ValueType::Double => f64::from_bits(self.sum_of_squares[0].load(Relaxed)),
                _ => self.squares() as f64,
            },
        }
    }
}
