//! How each metric's values are kept.

use tactus_sdk::metric::{Origin, Synchronicity, ValueType};

use super::sources::Catalogue;

/// What a call path's value of a metric comes from.
#[derive(Clone, Copy)]
pub(super) enum Keeping {
    /// The rise of a slot.
    Total(usize),
    /// The rise of a slot with the level's integral, over that of the next one, which has the time
    /// during which a level was known.
    Mean(usize),
    /// The path's share of each time slice.
    Sliced,
}

pub(super) struct Layout {
    pub catalogue: Catalogue,
    /// For each metric.
    pub keeping: Vec<Keeping>,
    /// For each slot.
    pub is_double: Vec<bool>,
    pub strict_metrics: usize,
}

impl Layout {
    pub fn new(catalogue: Catalogue) -> Self {
        let (mut keeping, mut is_double, mut strict_metrics) = (Vec::new(), Vec::new(), 0);
        for definition in &catalogue.definitions {
            let (metric, slot) = (&definition.metric, is_double.len());
            keeping.push(match definition.schedule.synchronicity {
                Synchronicity::AsyncAtEvents | Synchronicity::Async => Keeping::Sliced,
                // Built-in metrics mean the same for a process as for a thread.
                Synchronicity::Optional
                    if metric.mode.is_level() && definition.source == Origin::Plugin =>
                {
                    is_double.extend([true, false]);
                    Keeping::Mean(slot)
                }
                synchronicity => {
                    strict_metrics += usize::from(synchronicity == Synchronicity::Strict);
                    is_double.push(metric.value_type == ValueType::Double);
                    Keeping::Total(slot)
                }
            });
        }
        Self { catalogue, keeping, is_double, strict_metrics }
    }
}
