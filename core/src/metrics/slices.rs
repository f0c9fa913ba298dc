//! A quantity over the run's time, in a fixed number of slices that widen as the run grows.

pub(super) const SLICES: usize = 128;
/// A microsecond or so.
const FIRST_WIDTH_LOG: u32 = 11;

/// Times are ticks since the start of the measurement.
#[derive(Clone)]
pub(super) struct Slices {
    width_log: u32,
    pub amounts: [f64; SLICES],
}

impl Default for Slices {
    fn default() -> Self {
        Self { width_log: FIRST_WIDTH_LOG, amounts: [0.0; SLICES] }
    }
}

impl Slices {
    /// Widens the slices until they reach a time. Any two that reach the same one line up.
    pub fn reach(&mut self, time: u64) {
        while time >> self.width_log >= SLICES as u64 {
            let narrow = self.amounts;
            let pair =
                |index: usize| narrow.get(2 * index..2 * index + 2).map_or(0.0, |it| it[0] + it[1]);
            self.amounts = std::array::from_fn(pair);
            self.width_log += 1;
        }
    }

    /// Spreads an amount evenly over a span, which may be an instant.
    pub fn spread(&mut self, from: u64, to: u64, amount: f64) {
        self.reach(to);
        let (first, last) = (from >> self.width_log, to >> self.width_log);
        if first >= last {
            self.amounts[last as usize] += amount;
            return;
        }
        let per_tick = amount / (to - from) as f64;
        for slice in first..=last {
            let (begin, end) = (slice << self.width_log, (slice + 1) << self.width_log);
            self.amounts[slice as usize] += per_tick * (end.min(to) - begin.max(from)) as f64;
        }
    }

    /// The amounts, in the slices of a run that ended at a time.
    pub fn until(&self, end: u64) -> [f64; SLICES] {
        let mut widened = self.clone();
        widened.reach(end);
        widened.amounts
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn widening_late_equals_being_wide_from_the_start(
            spans in prop::collection::vec((0..1u64 << 20, 0..1u64 << 20, 0..20u32, 0.0..9.0), 0..30)
        ) {
            let (mut late, mut early) = (Slices::default(), Slices::default());
            early.reach(1 << 41);
            for &(from, length, scale, amount) in &spans {
                for slices in [&mut late, &mut early] {
                    slices.spread(from << scale, (from + length) << scale, amount);
                }
            }
            let late = late.until(1 << 41);
            prop_assert!(late.iter().zip(early.amounts).all(|(late, early)| (late - early).abs() < 1e-9));
            let lost = late.iter().sum::<f64>() - spans.iter().map(|span| span.3).sum::<f64>();
            prop_assert!(lost.abs() < 1e-9);
        }
    }
}
