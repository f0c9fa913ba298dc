//! Runs in which ranks switched functions off at different times.

use tactus_analysis::{Caveat, Spread};
use tactus_formats::cube::MetricKind::{Exclusive, Inclusive};
use tactus_formats::cube::write::Value;
use tactus_formats::cube::{ValueType, marks};

use crate::{Run, sketch};

/// Both ranks do the same. Rank 0 switched `tiny` off early, in `solve`, and rank 1 never did.
pub fn run() -> Run {
    let tree = [
        ("app", [20., 20.], [1, 1]),
        (" solve", [12., 12.], [1, 1]),
        ("  tiny", [1., 10.], [100, 1000]),
        ("   leaf", [0.5, 5.], [1, 10]),
        ("  leaf", [4.5, 0.], [9, 0]),
        (" finish", [4., 4.], [1, 1]),
        ("  tiny", [0., 3.], [0, 300]),
    ];
    let mut found = sketch::definitions(&tree.map(|it| it.0), 2, 1);
    found.attributes = vec![(marks::VISIT_COST.into(), "2.5e-8".into())];
    found.metrics = vec![
        sketch::metric("time", Inclusive, ValueType::Double),
        sketch::metric("visits", Exclusive, ValueType::Unsigned(8)),
        sketch::metric(marks::SWITCHED_OFF, Exclusive, ValueType::Unsigned(8)),
    ];
    let cell = |metric, node: usize, rank: usize| match metric {
        0 => Value::Double(tree[node].1[rank]),
        1 => Value::Unsigned(tree[node].2[rank]),
        _ => Value::Unsigned(((node, rank) == (2, 0)).into()),
    };
    Run::of(&found, cell).unwrap()
}

#[test]
fn a_function_that_went_is_marked_on_all_its_paths() {
    let run = run();
    let marked = run.summary.call_paths.iter().map(|path| path.is_switched_off);
    assert!(marked.eq([false, false, true, false, false, false, true]));
    assert!(run.region("tiny").is_switched_off && !run.region("leaf").is_switched_off);
    assert_eq!(run.summary.caveats, [Caveat::SwitchedOff(1)]);
    assert!(run.summary.metrics.is_empty());
}

#[test]
fn what_ranks_switched_off_is_no_imbalance() {
    let run = run();
    let even = |time| Some(Spread { minimum: time, mean: time, maximum: time, maximum_rank: 0 });
    let of_regions = ["solve", "finish", "leaf", "tiny"].map(|name| run.region(name).spread);
    assert_eq!(of_regions, [even(7.), even(4.), even(5.), None]);
    let of_paths: Vec<_> = run.summary.call_paths.iter().map(|path| path.spread).collect();
    assert_eq!(of_paths, [even(20.), even(12.), None, even(5.), even(5.), even(4.), None]);
}
