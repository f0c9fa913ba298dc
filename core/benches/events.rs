//! What an adapter pays for a visit, beside the two reads of the clock that it needs.
#![expect(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use tactus_core::definitions::define_region;
use tactus_core::measurement::{self, Parts};
use tactus_core::{clock, with_thread};
use tactus_sdk::{Paradigm, Region, RegionKind};

fn events(criterion: &mut Criterion) {
    let directory = tempfile::tempdir().expect("a temporary directory can be made");
    std::env::set_current_dir(&directory).expect("it can be entered");
    measurement::start(Parts {
        substrates: Vec::new(),
        settings: &[],
        metrics: &[],
        may_join_job: false,
    });
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR"))
        .expect("criterion looks for cargo's files");
    let region = define_region(Region::named("call", Paradigm::Mpi, RegionKind::Function));
    criterion
        .bench_function("two reads of the clock", |it| it.iter(|| (clock::now(), clock::now())));
    criterion.bench_function("an adapter's visit", |it| {
        it.iter(|| {
            let visit = with_thread(|thread| thread.enter(black_box(region), 1000));
            with_thread(|thread| thread.exit(visit.expect("the visit is recorded")))
        });
    });
}

criterion_group!(benches, events);
criterion_main!(benches);
