//! A read of all sixteen fields, beside the bare `getrusage`.
#![expect(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;
use std::mem::MaybeUninit;

use criterion::{Criterion, criterion_group, criterion_main};
use tactus_rusage::Rusage;
use tactus_sdk::metric::MetricPlugin;

fn reads(criterion: &mut Criterion) {
    let mut usage = MaybeUninit::uninit();
    criterion.bench_function("rusage: bare getrusage", |it| {
        // SAFETY: There is room for the struct.
        it.iter(|| unsafe { libc::getrusage(libc::RUSAGE_THREAD, usage.as_mut_ptr()) })
    });
    let (mut reader, mut values) = (Rusage.reader().unwrap(), [0; 16]);
    Rusage.metrics("all").unwrap().iter().for_each(|metric| reader.add(metric).unwrap());
    criterion.bench_function("rusage: Reader::read", |it| {
        it.iter(|| reader.read(black_box(&mut values)))
    });
}

criterion_group!(benches, reads);
criterion_main!(benches);
