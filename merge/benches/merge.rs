//! The merge and the writer, with threads for ranks. The file goes nowhere.

#![expect(missing_docs, reason = "criterion's macros define undocumented functions")]

#[path = "../tests/merge/job.rs"]
mod job;

use std::io;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use tactus_formats::cube::write::Value;
use tactus_formats::cube::{MetricKind, ValueType};
use tactus_merge::{Cell, Part, PathId, Series, Transport, merge};

/// Four metrics on each path and thread. The last tenth of the paths depends on the rank.
fn part(rank: usize, threads: usize, path_count: usize) -> Part {
    let mut part = job::part(rank, threads);
    let mut paths = vec![PathId::ROOT];
    for path in 1..path_count {
        let variant = if path * 10 > path_count * 9 { rank % 8 } else { 0 };
        let region = part.tree.add_region(job::region(format!("function_{path}_{variant}")));
        paths.push(part.tree.add_path(paths[path / 4], region));
    }
    let row = |&path| (0..threads as u32).map(move |location| (path, location));
    let cell = |(path, location)| Cell { path, location, value: Value::Double(1.) };
    for name in ["visits", "time", "min_time", "max_time"] {
        let metric = job::metric(name, MetricKind::Inclusive, ValueType::Double);
        let cells = paths.iter().flat_map(row).map(cell).collect();
        part.series.push(Series { metric, cells, lacking: Default::default() });
    }
    part
}

fn write(rank: &dyn Transport, part: Part) {
    if let Some(mut merged) = merge(rank, part).unwrap() {
        // Text is not even formatted for a bare sink.
        merged.write_cube(io::BufWriter::new(io::sink())).unwrap();
    }
}

fn jobs(criterion: &mut Criterion) {
    for (ranks, threads, paths) in [(1, 1, 2), (1, 4, 1000), (64, 4, 1000)] {
        let parts: Vec<Part> = (0..ranks).map(|rank| part(rank, threads, paths)).collect();
        let name = format!("merge/{ranks} ranks x {threads} threads x {paths} paths");
        criterion.bench_function(&name, |bencher| {
            let run = |parts| job::run(parts, |rank, part| write(rank, part));
            bencher.iter_batched(|| parts.clone(), run, BatchSize::PerIteration);
        });
    }
}

criterion_group!(name = benches; config = Criterion::default().sample_size(20); targets = jobs);
criterion_main!(benches);
