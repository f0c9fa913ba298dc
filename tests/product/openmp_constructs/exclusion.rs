//! Critical sections, locks, atomic operations and flushes.

use super::{TOOLCHAINS, assert_below, build, paths, roles, trace};

const RESULT: &str = "45 1.0 1 0\n";

#[test]
fn waiting_is_apart_from_work() {
    for toolchain in TOOLCHAINS {
        let scratch = build(toolchain, "exclusion.c");
        let (run, replayed) = trace(&scratch, "TACTUS_OPENMP_CONSTRUCTS=all ./app");
        assert_eq!((run.stdout.as_str(), replayed["lock acquisitions"]), (RESULT, 8));
        let by_compiler = match toolchain.0 {
            "gcc" => "atomic:46 2\nimplicit barrier:48 2",
            _ => "flush:48 2\nimplicit barrier:31 2",
        };
        let in_team = format!(
            "critical (Totals):34 2
             critical (Totals):34/critical sblock:34 2
             critical (Totals):34/critical sblock:34/hold 2
             barrier:36 2
             omp_set_lock 2
             hold 2
             omp_unset_lock 2
             barrier:41 2
             omp_set_nest_lock 2
             omp_test_nest_lock 2
             omp_unset_nest_lock 4
             {by_compiler}"
        );
        assert_below(&run, "main/parallel:31", &in_team);
        assert_below(&run, "main/critical:52", "critical sblock:52 1");
        let lock = run.region("omp_set_lock");
        assert_eq!([&lock.paradigm, &lock.role, &lock.file], ["openmp", "wrapper", "OMP"]);

        let time =
            |path: &str| run.row("time", &format!("main/!$omp parallel @exclusion.c:31/{path}"));
        let critical = "!$omp critical (Totals) @exclusion.c:34";
        let (whole, body) =
            (time(critical), time(&format!("{critical}/!$omp critical sblock @exclusion.c:34")));
        assert!(body[0] > 0.19 && whole[1] - body[1] > body[1], "{whole:?} {body:?}");
        let (waits, work) = (time("omp_set_lock"), time("hold"));
        assert!(work[0] > 0.19 && waits[1] > waits[0] + work[1], "{waits:?} {work:?}");
    }
}

#[test]
fn the_finest_are_off_by_default_and_others_can_be_left_out() {
    for compiler in ["gcc", "clang"] {
        let scratch = build((compiler, compiler), "exclusion.c");
        let run = scratch.measure("TACTUS_OPENMP_CONSTRUCTS='default,~lock' ./app");
        let expected = ["barrier", "critical", "critical sblock", "implicit barrier", "parallel"];
        assert_eq!((run.stdout.as_str(), roles(&run)), (RESULT, expected.into()));
        let (run, replayed) =
            trace(&scratch, "TACTUS_OPENMP_CONSTRUCTS='default,~critical,~barrier' ./app");
        assert_eq!(roles(&run), ["implicit barrier", "parallel", "wrapper"]);
        assert_eq!((run.stdout.as_str(), replayed["lock acquisitions"]), (RESULT, 5));
    }
}

#[test]
fn a_construct_that_is_too_frequent_is_named_with_its_switch() {
    // A loaded machine may be slow enough to afford it, so the program says what its pace was.
    let scratch = build(("gcc", "gcc"), "frequent.c");
    let outcome = scratch.ok("./app");
    let seconds: f64 = outcome.stdout.trim().parse().unwrap();
    let advice = "TACTUS_OPENMP_CONSTRUCTS=default,~critical leaves them out";
    assert!(
        seconds > 2.0 || outcome.messages().iter().any(|it| it.ends_with(advice)),
        "{}",
        outcome.stderr
    );
    scratch.quietly("TACTUS_OPENMP_CONSTRUCTS='default,~critical' ./app");
}

#[test]
fn contended_holdings_do_not_overlap() {
    for compiler in ["gcc", "clang"] {
        let (run, replayed) = trace(&build((compiler, compiler), "contention.c"), "./app 500");
        assert_eq!((run.stdout.as_str(), replayed["lock acquisitions"]), ("1500\n", 1500));
        let bodies = paths(&run).into_iter().filter(|(path, _)| path.contains("critical sblock"));
        assert_eq!(bodies.map(|(_, visits)| visits).sum::<u64>(), 1500);
    }
}

#[test]
fn a_holding_may_end_on_another_thread() {
    for toolchain in TOOLCHAINS {
        let scratch = build(toolchain, "handover.c");
        trace(&scratch, "./app");
        let releases = scratch.quietly("otf2-print scorep-*/traces.otf2 | grep -c RELEASE_LOCK");
        assert_eq!(releases, "4\n");
    }
}
