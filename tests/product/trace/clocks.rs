//! Ranks whose clocks differ in offset, in drift and in kind.

use tactus_tests::{MPICH, Scratch};

use super::{TRACED, built, printed, shared_library};
use crate::replay::replay_with;

const KERNEL: &str = "SCOREP_TIMER=clock_gettime";

/// For each rank, the time, the offset and the error of its first and its last measurement.
fn offsets(scratch: &Scratch, ranks: &[&str]) -> Vec<[[f64; 3]; 2]> {
    let parts: Vec<_> = ranks.iter().map(|settings| format!("-n 1 env {settings} ./app")).collect();
    scratch.quietly(&format!("{TRACED} {} {}", MPICH.run, parts.join(" : ")));
    // The replay fails if any message arrives before it was sent.
    assert_eq!(replay_with(scratch, "out", "--no-profile")["messages"], 10 * ranks.len() as u64);
    let numbers = |line: &String| {
        let words: Vec<_> = line.split([' ', ',']).filter_map(|word| word.parse().ok()).collect();
        [words[1], words[2], words[3]]
    };
    let lines = printed(scratch, "-C --silent");
    let all: Vec<_> =
        lines.iter().filter(|it| it.starts_with("CLOCK_OFFSET")).map(numbers).collect();
    assert_eq!(all.len(), 2 * ranks.len());
    all.as_chunks().0.to_vec()
}

#[test]
fn offsets_and_drift_are_measured_and_ranks_that_share_a_clock_share_its_correction() {
    let scratch = built(MPICH.cc, "trace/ring.c");
    shared_library(&scratch, "trace/skew.c", "skew.so");
    let skewed = |percent, seconds| {
        format!("{KERNEL} LD_PRELOAD=$PWD/skew.so SKEW_PERCENT={percent} SKEW_SECONDS={seconds}")
    };
    let (fast, slow) = (skewed(30, 500), skewed(-30, 0));
    let measured = offsets(&scratch, &[KERNEL, &fast, &slow, KERNEL, &fast]);
    assert_eq!([measured[3], measured[4]], [measured[0], measured[1]]);
    assert_eq!(measured[0].map(|[_, offset, _]| offset), [0.0; 2]);
    for (rank, rate, ahead) in [(1, 1.3, 500e9), (2, 0.7, 0.0)] {
        for [time, offset, error] in measured[rank] {
            let true_offset = (time - ahead) / rate - time;
            // The error is printed with six digits, and counts the rank's own ticks.
            assert!((offset - true_offset).abs() <= 1.001 * error / rate + 10.0, "{measured:?}");
        }
    }
}

#[test]
fn ranks_may_have_different_timers() {
    let scratch = built(MPICH.cc, "trace/ring.c");
    let measured = offsets(&scratch, &["SCOREP_TIMER=tsc", KERNEL, "SCOREP_TIMER=tsc"]);
    assert_eq!(measured[2], measured[0]);
    offsets(&scratch, &[KERNEL, "SCOREP_TIMER=tsc"]);
}
