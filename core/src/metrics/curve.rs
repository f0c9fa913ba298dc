//! An asynchronous metric over time, from its samples.

use tactus_sdk::metric::{Metric, Mode, Sample, ValueType};

use super::slices::{SLICES, Slices};

/// An amount is spread over the span that its mode gives it. A level is integrated over that span,
/// and the first and the last one hold until the ends of the run.
#[derive(Clone)]
pub(super) struct Curve {
    mode: Mode,
    value_type: ValueType,
    /// The clock's time at the start of the measurement.
    origin: u64,
    previous: Option<Sample>,
    slices: Slices,
}

impl Curve {
    pub fn new(metric: &Metric, origin: u64) -> Self {
        let (mode, value_type) = (metric.mode, metric.value_type);
        Self { mode, value_type, origin, previous: None, slices: Slices::default() }
    }

    /// What lies before the start or after `now` is cut off.
    pub fn add(&mut self, sample: Sample, now: u64) {
        let earlier = self.previous;
        let time = sample.time.max(earlier.map_or(0, |it| it.time));
        self.previous = Some(Sample { time, ..sample });
        let value = self.value_type.as_f64(sample.value);
        let before = earlier.map(|it| self.value_type.as_f64(it.value));
        let from = earlier.map_or(self.origin.min(time), |it| it.time);
        let span = (time - from) as f64;
        let (from, amount) = match self.mode {
            Mode::AccumulatedStart => {
                (from, earlier.map_or(0.0, |it| self.rise(it.value, sample.value)))
            }
            Mode::AccumulatedPoint | Mode::RelativePoint => (time, value),
            Mode::AccumulatedLast | Mode::RelativeLast => (from, value),
            Mode::AccumulatedNext | Mode::RelativeNext => (from, before.unwrap_or(0.0)),
            Mode::AbsolutePoint => (from, span * (before.unwrap_or(value) + value) / 2.0),
            Mode::AbsoluteLast => (from, span * value),
            Mode::AbsoluteNext => (from, span * before.unwrap_or(value)),
        };
        self.spread(from, time, amount, now);
    }

    /// The amount, or the level's integral, in each slice of a run. None without any sample.
    pub fn until(&self, end: u64) -> Option<[f64; SLICES]> {
        let last = self.previous?;
        let mut whole = self.clone();
        let (value, rest) = (self.value_type.as_f64(last.value), end.saturating_sub(last.time));
        if self.mode.is_level() {
            whole.spread(last.time, last.time + rest, value * rest as f64, end);
        } else if matches!(self.mode, Mode::AccumulatedNext | Mode::RelativeNext) {
            whole.spread(last.time, last.time + rest, value, end);
        }
        Some(whole.slices.until(end - self.origin))
    }

    /// Integers are subtracted as such: a large counter's steps may be finer than a double's.
    fn rise(&self, from: u64, to: u64) -> f64 {
        match self.value_type {
            ValueType::Double => f64::from_bits(to) - f64::from_bits(from),
            ValueType::Signed | ValueType::Unsigned => to.wrapping_sub(from) as i64 as f64,
        }
    }

    fn spread(&mut self, from: u64, to: u64, amount: f64, now: u64) {
        let (begin, end) = (from.max(self.origin), to.min(now));
        if begin <= end && amount.is_finite() {
            let inside = if from == to { 1.0 } else { (end - begin) as f64 / (to - from) as f64 };
            self.slices.spread(begin - self.origin, end - self.origin, amount * inside);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUARTER: u64 = 1 << 30;
    const ORIGIN: u64 = 5 * QUARTER;

    /// The four quarters of a run, for the values 10 and 30 at the end of the first and the third.
    fn quarters(mode: Mode, times: [u64; 2]) -> [f64; 4] {
        let end = ORIGIN + 4 * QUARTER - 1;
        let mut curve = Curve::new(&Metric { mode, ..Metric::counter("it") }, ORIGIN);
        for (time, value) in times.into_iter().zip([10, 30]) {
            curve.add(Sample { time: time * QUARTER, value }, end);
        }
        let unit = if mode.is_level() { QUARTER as f64 } else { 1.0 };
        let slices = curve.until(end).unwrap();
        std::array::from_fn(|it| {
            (slices.chunks(SLICES / 4).nth(it).unwrap().iter().sum::<f64>() / unit).round()
        })
    }

    #[test]
    fn each_mode_covers_its_own_span() {
        for (mode, expected) in [
            (Mode::AccumulatedStart, [0, 10, 10, 0]),
            (Mode::AccumulatedPoint, [0, 10, 0, 30]),
            (Mode::RelativePoint, [0, 10, 0, 30]),
            (Mode::AccumulatedLast, [10, 15, 15, 0]),
            (Mode::AccumulatedNext, [0, 5, 5, 30]),
            (Mode::AbsolutePoint, [10, 20, 20, 30]),
            (Mode::AbsoluteLast, [10, 30, 30, 30]),
            (Mode::AbsoluteNext, [10, 10, 10, 30]),
        ] {
            assert_eq!(quarters(mode, [6, 8]), expected.map(f64::from), "{mode:?}");
        }
    }

    #[test]
    fn what_lies_outside_the_run_is_cut_off() {
        assert_eq!(quarters(Mode::AccumulatedStart, [0, 10]), [2.0; 4]);
        assert_eq!(quarters(Mode::AccumulatedPoint, [0, 10]), [0.0; 4]);
        assert_eq!(quarters(Mode::AbsoluteNext, [0, 1]), [30.0; 4]);
    }
}
