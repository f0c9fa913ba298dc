//! The cost of recording a step in a batch, and an MPI event, between flushes.
#![expect(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use tactus_sdk::testing::SubstrateHost;
use tactus_sdk::{CommunicatorId, Event, LocationId, Message, RegionId, Step, Substrate};
use tactus_trace::Trace;

const BATCH: u64 = 256;
/// So many batches fit in the default memory.
const BETWEEN_FLUSHES: u64 = 4000;

/// `record` gets the time of a batch's first event.
fn time_batches(batches: u64, mut record: impl FnMut(&Trace, u64)) -> Duration {
    let rounds = (0..batches).step_by(BETWEEN_FLUSHES as usize).map(|done| {
        let host = SubstrateHost::new(Trace::always_on());
        let began = Instant::now();
        for batch in 0..BETWEEN_FLUSHES.min(batches - done) {
            record(host.substrate(), batch * BATCH * 30);
        }
        began.elapsed()
    });
    rounds.sum()
}

fn recording(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("trace");
    group.throughput(Throughput::Elements(BATCH));
    let mut steps: Vec<_> = (0..BATCH as u32)
        .map(|n| Step { time: 0, region: RegionId(n / 2), is_exit: n % 2 })
        .collect();
    group.bench_function("256 steps, with their stamping", |it| {
        it.iter_custom(|batches| {
            time_batches(batches, |trace, first| {
                steps.iter_mut().zip(0..).for_each(|(step, n)| step.time = first + 30 * n);
                trace.steps(LocationId(0), black_box(&steps));
            })
        });
    });
    let send =
        Event::MpiSend(Message { peer: 1, communicator: CommunicatorId(0), tag: 0, bytes: 8 });
    group.bench_function("256 sends", |it| {
        it.iter_custom(|batches| {
            time_batches(batches, |trace, first| {
                (0..BATCH).for_each(|n| {
                    trace.event(LocationId(0), first + 30 * n, black_box(&send), &[])
                });
            })
        });
    });
}

criterion_group!(benches, recording);
criterion_main!(benches);
