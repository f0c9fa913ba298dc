//! The traces of the other tests' programs are sound, and imply their profiles.

use tactus_formats::cube::marks::SWITCHED_OFF;
use tactus_tests::{C_COMPILERS, MPICH, Measured, Mpi, OPEN_MPI, Scratch};

use super::{Replayed, replay};

fn build(compiler: &str, source: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.quietly(&format!("scorep {compiler} -O2 -g -w $PROGRAMS/{source} -o app"));
    scratch
}

/// The governor may speak, so messages are allowed.
fn trace(scratch: &Scratch, line: &str) -> (Measured, Replayed) {
    scratch.ok(&format!(
        "rm -rf run; export SCOREP_ENABLE_TRACING=true SCOREP_EXPERIMENT_DIRECTORY=run; {line}"
    ));
    (scratch.profile_in("run"), replay(scratch, "run"))
}

#[test]
fn calls_exceptions_and_jumps() {
    let calls = build("gcc", "calls.c");
    assert_eq!(trace(&calls, "./app").1["visits"], 3006);
    let (run, deep) = trace(&calls, "SCOREP_PROFILING_MAX_CALLPATH_DEPTH=3 ./app 10");
    assert_eq!((deep["visits"], run.sum("visits", "main/recurse/COLLAPSE")), (3013, 1.0));
    assert_eq!(trace(&build("clang", "jumps.c"), "./app").1["visits"], 6001);
    assert!(trace(&build("g++", "exceptions.cpp"), "./app").1["call paths"] > 3);
}

#[test]
fn visits_that_are_open_at_the_end() {
    let scratch = build("gcc -Wl,--no-as-needed -lm", "endings.c");
    for ending in ["exit", "_exit", "exec"] {
        let (run, _) = trace(&scratch, &format!("./app {ending} || true"));
        assert_eq!(run.sum("visits", "main/end"), 1.0);
    }
}

#[test]
fn teams_and_nested_teams_that_flush() {
    for compiler in C_COMPILERS {
        let compiler = format!("{compiler} -fopenmp");
        assert_eq!(trace(&build(&compiler, "teams.c"), "./app").1["teams"], 3);
        let nested = trace(&build(&compiler, "nested.c"), "SCOREP_TOTAL_MEMORY=200k ./app").1;
        assert!(nested["teams"] >= 2001 && nested["flushes"] > 0, "{nested:?}");
    }
}

#[test]
fn short_lived_threads_and_one_that_never_ends() {
    let replayed = trace(&build("gcc -pthread", "pthreads.c"), "./app").1;
    assert_eq!((replayed["pthreads"], replayed["joined pthreads"]), (201, 200));
}

#[test]
fn functions_that_the_governor_switches_off() {
    let scratch = build("gcc -pthread", "governor/hot.c");
    for scene in ["recursion", "running"] {
        let (run, _) = trace(&scratch, &format!("./app {scene}"));
        assert!(run.profile.metric(SWITCHED_OFF).is_some(), "{scene}");
    }
}

#[test]
fn messages_and_collectives() {
    let line = |mpi: Mpi, ranks| format!("{} -n {ranks} ./app", mpi.run);
    assert!(trace(&build(OPEN_MPI.cc, "mpi/messages.c"), &line(OPEN_MPI, 2)).1["messages"] > 200);
    for (mpi, form) in [(OPEN_MPI, ""), (MPICH, "-DIMMEDIATE")] {
        let scratch = build(&format!("{} {form}", mpi.cc), "mpi/collectives.c");
        assert_eq!(trace(&scratch, &line(mpi, 3)).1["collectives"], 35);
    }
    let mpi4 = build(MPICH.cc, "mpi/mpi4.c");
    assert!(trace(&mpi4, &line(MPICH, 2)).1["messages"] >= 4);
}
