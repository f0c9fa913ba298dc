//! Values of metrics, in a form that can be added up and taken apart.

use tactus_sdk::metric::ValueType;
use tactus_sdk::{RecordedMetric, Summary};

/// A metric's value over some stretch of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Amount {
    Integer(i128),
    Double(f64),
    /// A mean, as its product with its seconds.
    Level {
        integral: f64,
        time: f64,
    },
}

/// A metric's value on a call path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Amounts {
    /// With the callees.
    pub all: Amount,
    /// Without them.
    pub own: Amount,
}

impl Amount {
    /// From the raw bits of a call path that took `time`.
    pub fn new(metric: &RecordedMetric, bits: u64, time: f64) -> Self {
        match (metric.summary, metric.value_type) {
            (Summary::Mean, value_type) => match value_type.as_f64(bits) {
                mean if mean.is_finite() => Self::Level { integral: mean * time, time },
                _ => Self::Level { integral: 0., time: 0. },
            },
            (Summary::Total, value_type) => Self::total(value_type, bits),
        }
    }

    pub fn total(value_type: ValueType, bits: u64) -> Self {
        match value_type {
            ValueType::Unsigned => Self::Integer(bits.into()),
            ValueType::Signed => Self::Integer((bits as i64).into()),
            ValueType::Double => Self::Double(f64::from_bits(bits)),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.plus_times(1, other)
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus_times(-1, other)
    }

    fn plus_times(self, sign: i8, other: Self) -> Self {
        let add = |a: f64, b: f64| a + f64::from(sign) * b;
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Self::Integer(a + i128::from(sign) * b),
            (Self::Double(a), Self::Double(b)) => Self::Double(add(a, b)),
            (Self::Level { integral, time }, Self::Level { integral: more, time: longer }) => {
                Self::Level { integral: add(integral, more), time: add(time, longer) }
            }
            _ => unreachable!("{self:?} and {other:?} are not of one metric"),
        }
    }

    /// The total, or the mean if it covers any time.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Integer(total) => Some(total as f64),
            Self::Double(total) => Some(total),
            Self::Level { integral, time } => (time > 0.).then(|| integral / time),
        }
    }
}

impl Amounts {
    /// Nothing of a metric.
    pub fn zero(metric: &RecordedMetric) -> Self {
        let zero = Amount::new(metric, 0, 0.);
        Self { all: zero, own: zero }
    }
}
