//! A read of three software counters, beside the bare `read` of the same group.
#![expect(missing_docs, reason = "criterion's macros make public functions")]

use std::fs;
use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use tactus_perf::Perf;
use tactus_sdk::metric::MetricPlugin;

extern "C" fn clock() -> u64 {
    0
}

/// It was opened first.
fn leader() -> Option<i32> {
    let is_counter = |it: &fs::DirEntry| {
        fs::read_link(it.path()).is_ok_and(|file| file.as_os_str() == "anon_inode:[perf_event]")
    };
    let counters = fs::read_dir("/proc/self/fd").ok()?.flatten().filter(is_counter);
    counters.filter_map(|it| it.file_name().to_str()?.parse().ok()).min()
}

fn reads(criterion: &mut Criterion) {
    let perf = Perf::start(clock).unwrap();
    let mut reader = perf.reader().unwrap();
    for token in ["task-clock", "minor-faults", "major-faults"] {
        if let Err(error) = perf.metrics(token).and_then(|metrics| reader.add(&metrics[0])) {
            return eprintln!("skipped: {error}");
        }
    }
    let (leader, mut values) = (leader().unwrap(), [0; 6]);
    criterion.bench_function("perf: bare read", |it| {
        // SAFETY: The buffer has that size.
        it.iter(|| assert_eq!(unsafe { libc::read(leader, values.as_mut_ptr().cast(), 48) }, 48))
    });
    criterion.bench_function("perf: Reader::read", |it| {
        it.iter(|| reader.read(black_box(&mut values[..3])))
    });
}

criterion_group!(benches, reads);
criterion_main!(benches);
