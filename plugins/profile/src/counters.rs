//! What adapters and the program itself count on call paths.

use rustc_hash::FxHashMap;
use tactus_formats::cube::Tuple;
use tactus_sdk::metric::ValueType;
use tactus_sdk::user::UserDefinitions;
use tactus_sdk::{CounterId, Statistics};

use crate::amount::Amount;
use crate::plugin_metrics;

pub(crate) struct Counter {
    pub id: CounterId,
    pub definition: tactus_sdk::Counter,
    pub unique_name: String,
    pub value_type: ValueType,
}

/// In order of their ids.
pub(crate) fn all(counters: Vec<tactus_sdk::Counter>, user: &UserDefinitions) -> Vec<Counter> {
    let of_program: FxHashMap<_, _> = user.metrics.iter().copied().collect();
    let describe = |(id, definition): (CounterId, tactus_sdk::Counter)| {
        let (unique_name, value_type) = match of_program.get(&id) {
            Some(&value_type) => (plugin_metrics::unique_name(&definition.name), value_type),
            None => (definition.name.clone(), ValueType::Unsigned),
        };
        Counter { id, definition, unique_name, value_type }
    };
    (0..).map(CounterId).zip(counters).map(describe).collect()
}

/// A counter's values on a call path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counted {
    pub tuple: Tuple,
    /// Their sum again, with every digit.
    pub total: Amount,
}

impl Counted {
    pub fn new(values: &Statistics, value_type: ValueType) -> Self {
        let Statistics { count, min, max, sum, sum_of_squares } = *values;
        let total = Amount::total(value_type, sum);
        let [minimum, maximum, sum] = [min, max, sum].map(|bits| value_type.as_f64(bits));
        Self { tuple: Tuple { count, minimum, maximum, sum, sum_of_squares }, total }
    }

    pub fn add(&mut self, more: &Self) {
        self.tuple.add(&more.tuple);
        self.total = self.total.plus(more.total);
    }
}
