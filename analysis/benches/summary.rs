//! Opening and summarising a profile of 10 million values: the work of `tactus report`.

#[path = "../tests/summary/sketch.rs"]
mod sketch;

use criterion::{Criterion, Throughput};
use tactus_analysis::Summary;
use tactus_formats::cube::write::Value;
use tactus_formats::cube::{MetricKind, Profile, ValueType};

const CALL_PATHS: usize = 5000;
const RANKS: usize = 250;
const THREADS: usize = 4;
/// The length of each chain of calls.
const DEPTH: usize = 10;

fn main() {
    let name = |path| format!("{}f{}", " ".repeat(path % DEPTH), path % 997);
    let names: Vec<_> = (0..CALL_PATHS).map(name).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let mut definitions = sketch::definitions(&names, RANKS, THREADS);
    definitions.metrics = vec![
        sketch::metric("visits", MetricKind::Exclusive, ValueType::Unsigned(8)),
        sketch::metric("time", MetricKind::Inclusive, ValueType::Double),
    ];
    let file = sketch::file(&definitions, |metric, node, _| match metric {
        0 => Value::Unsigned(1),
        _ => Value::Double((DEPTH - node % DEPTH) as f64),
    });
    let cells = (CALL_PATHS * RANKS * THREADS) as u64;

    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut group = criterion.benchmark_group("report");
    group.throughput(Throughput::Elements(2 * cells)).bench_function("10M values", |bencher| {
        bencher.iter(|| {
            let summary = Summary::of(&Profile::open(&file).unwrap()).unwrap();
            assert_eq!(summary.total_time, cells as f64);
        });
    });
    group.finish();
    criterion.final_summary();
}
