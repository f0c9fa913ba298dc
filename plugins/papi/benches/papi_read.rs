//! A read of two events, beside the bare `PAPI_read` of the same set.
#![expect(missing_docs, reason = "criterion's macros make public functions")]

use std::ffi::c_int;
use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use libloading::Library;
use tactus_papi::Papi;
use tactus_sdk::Failure;
use tactus_sdk::metric::{MetricPlugin, Reader};

/// PAPI gives out the lowest free handle.
const ONLY_SET: c_int = 0;

extern "C" fn clock() -> u64 {
    0
}

fn open() -> Result<(Box<dyn Reader>, Library), Failure> {
    let papi = Papi::start(clock)?;
    let metrics = [papi.metrics("perf::TASK-CLOCK")?, papi.metrics("perf::PAGE-FAULTS")?].concat();
    let mut reader = papi.reader()?;
    metrics.iter().try_for_each(|metric| reader.add(metric))?;
    // SAFETY: It is loaded already.
    Ok((reader, unsafe { Library::new("libpapi.so") }?))
}

fn reads(criterion: &mut Criterion) {
    let (mut reader, library) = match open() {
        Ok(opened) => opened,
        Err(error) => return eprintln!("skipped: {error}"),
    };
    let mut values = [0; 2];
    // SAFETY: This is its type in `papi.h`, and the set has two events.
    unsafe {
        let read =
            library.get::<unsafe extern "C" fn(c_int, *mut u64) -> c_int>("PAPI_read").unwrap();
        criterion.bench_function("papi: bare PAPI_read", |it| {
            it.iter(|| assert_eq!(read(ONLY_SET, values.as_mut_ptr()), 0))
        });
    }
    criterion
        .bench_function("papi: Reader::read", |it| it.iter(|| reader.read(black_box(&mut values))));
}

criterion_group!(benches, reads);
criterion_main!(benches);
