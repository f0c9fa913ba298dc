//! The estimate of a trace beside the trace itself, for one kind of work at a time.

use tactus_tests::{MPICH, Scratch};

use super::json;

const TRACED: &str =
    "TACTUS_OVERHEAD_BUDGET=off SCOREP_ENABLE_TRACING=true SCOREP_EXPERIMENT_DIRECTORY=run";

fn with_threads(compiler: &str) -> Scratch {
    let scratch = Scratch::new();
    let flags = "-O2 -fopenmp -pthread $PROGRAMS/score/threads.c -o app";
    scratch.ok(&format!("scorep --user --thread=pthread {compiler} {flags}"));
    scratch
}

#[track_caller]
fn assert_estimated(scratch: &Scratch, line: &str) {
    scratch.ok(&format!("{TRACED} {line}"));
    let size = scratch.quietly("cat run/traces.* run/traces/* | wc -c");
    let size: f64 = size.trim().parse().unwrap();
    let estimate = json(scratch, "run")["trace_size"].as_f64().unwrap();
    assert!(size > 1e5 && (size..=1.5 * size).contains(&estimate), "{line}: {estimate} for {size}");
}

#[test]
fn functions_annotations_and_metrics_are_estimated_within_half() {
    let scratch = with_threads("gcc");
    for work in ["functions", "parameters", "instances", "counter", "pauses", "mutex", "create"] {
        assert_estimated(&scratch, &format!("./app {work}"));
    }
    for metrics in ["RUSAGE=ru_nvcsw", "RUSAGE=all", "RUSAGE_PER_PROCESS=ru_utime"] {
        assert_estimated(&scratch, &format!("SCOREP_METRIC_{metrics} ./app functions"));
    }
}

#[test]
fn openmp_is_estimated_within_half_on_both_runtimes() {
    for scratch in ["gcc", "clang"].map(with_threads) {
        for work in ["parallel", "constructs", "locks", "tasks", "taskloop", "untied"] {
            assert_estimated(&scratch, &format!("./app {work}"));
        }
    }
}

#[test]
fn mpi_is_estimated_within_half() {
    let scratch = Scratch::new();
    scratch.ok(&format!("scorep {} -O2 -w $PROGRAMS/score/messages.c -o app", MPICH.cc));
    let kinds =
        "send large isend persistent poll barrier allreduce ibcast communicators window file";
    for work in kinds.split(' ') {
        assert_estimated(&scratch, &format!("{} -n 2 ./app {work}", MPICH.run));
    }
}

#[test]
fn the_suggested_memory_needs_no_flush() {
    let scratch = Scratch::new();
    scratch.ok("scorep gcc -O2 $PROGRAMS/score/hot.c -o app");
    let is_flushed = |memory: &str| {
        scratch.ok(&format!("{TRACED} {memory} ./app 400000"));
        scratch.profile_in("run").tree().contains("TRACE BUFFER FLUSH")
    };
    assert!(is_flushed("SCOREP_TOTAL_MEMORY=4MB"));
    assert!(!is_flushed("env $(scorep-score run | grep -o 'SCOREP_TOTAL_MEMORY=[^ ]*')"));
}

#[test]
fn calls_that_the_profile_lacks_get_a_warning() {
    let scratch = with_threads("gcc");
    scratch.ok("SCOREP_PROFILING_MAX_CALLPATH_DEPTH=3 SCOREP_EXPERIMENT_DIRECTORY=run ./app tasks");
    let outcome = scratch.ok("tactus score run");
    assert!(matches!(outcome.messages()[..], [only] if only.contains("too low")), "{outcome:?}");
}
