//! The function hooks.

use tactus_tests::{C_COMPILERS, CXX_COMPILERS, LEVELS, Scratch};

const CALLS: &str = "
    main 1
      leaf 1000
      ends_in_a_call 1000
        leaf 1000
      recurse 1
        recurse 1
          recurse 1
      nap 2";

/// Calls `check` with a directory that holds `app`, for each compiler and level.
fn with_each_build(compilers: &[&str], arguments: &str, check: impl Fn(&Scratch)) {
    for compiler in compilers {
        for level in LEVELS {
            let scratch = Scratch::new();
            scratch.quietly(&format!("scorep {compiler} {level} $PROGRAMS/{arguments} -o app"));
            check(&scratch);
        }
    }
}

#[test]
fn every_visit_is_counted_on_its_call_path() {
    let compilers = ["gcc", "clang", "--hooks=functions gcc", "--hooks=functions clang"];
    with_each_build(&compilers, "calls.c", |scratch| {
        let run = scratch.measure("./app");
        assert_eq!(run.stdout, "2003\n");
        run.assert_tree(CALLS);
        assert_eq!(run.locations(), ["Process/Master thread"]);
    });
}

#[test]
fn times_are_in_seconds_with_either_clock() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc -O2 $PROGRAMS/calls.c -o app");
    for timer in ["tsc", "clock_gettime"] {
        let began = std::time::Instant::now();
        let run = scratch.measure(&format!("SCOREP_TIMER={timer} ./app"));
        let whole = began.elapsed().as_secs_f64();
        run.assert_tree(CALLS);
        let [time, min, max] = ["time", "min_time", "max_time"].map(|it| run.sum(it, "main/nap"));
        assert!(
            0.0099 < min && 0.0396 < max && (min + max - time).abs() < 1e-9,
            "{min} {max} {time}"
        );
        assert!(time < run.sum("time", "main") && run.sum("time", "main") < run.sum("time", ""));
        assert!(run.sum("time", "") < whole);
    }
}

#[test]
fn calls_below_the_depth_limit_are_folded() {
    with_each_build(&["gcc", "clang", "--hooks=functions gcc"], "calls.c", |scratch| {
        let run = scratch.ok(
            "SCOREP_PROFILING_MAX_CALLPATH_DEPTH=3 SCOREP_EXPERIMENT_DIRECTORY=out ./app 20000",
        );
        let [message] = run.messages()[..] else { panic!("{run:?}") };
        assert!(message.starts_with("SCOREP_PROFILING_MAX_CALLPATH_DEPTH: calls more than 3 deep"));
        scratch.profile_in("out").assert_tree(
            "
            main 1
              leaf 1000
              ends_in_a_call 1000
                COLLAPSE 1000
              recurse 1
                COLLAPSE 1
              nap 2",
        );
    });
}

#[test]
fn exceptions_end_the_visits_that_they_leave() {
    with_each_build(&CXX_COMPILERS, "exceptions.cpp", |scratch| {
        let run = scratch.measure("./app");
        assert_eq!(run.stdout, "50\n");
        run.assert_tree(
            "
            main 1
              middle(int) 100
                thrower(int) 100
              after() 100",
        );
    });
}

#[test]
fn jumps_end_the_visits_that_they_leave() {
    with_each_build(&C_COMPILERS, "jumps.c", |scratch| {
        scratch.measure("./app").assert_tree(
            "
            main 1
              returns_at_once 1000
                middle 1000
                  jump 1000
              middle 1000
                jump 1000
              after 1000",
        );
    });
}

#[test]
fn hooks_keep_arguments_results_errno_and_flags() {
    let wide = if is_x86_feature_detected!("avx") { "-mavx" } else { "" };
    let arguments = format!("registers.c {wide} -lm");
    with_each_build(&C_COMPILERS, &arguments, |scratch| {
        let plain = scratch.quietly(&format!("gcc $PROGRAMS/{arguments} -o plain && ./plain"));
        // The second clock sends every event the long way.
        for timer in ["tsc", "clock_gettime"] {
            let run = scratch.measure(&format!("SCOREP_TIMER={timer} ./app"));
            assert_eq!(run.stdout, plain);
            assert_eq!(run.sum("visits", "main/vectors") + run.sum("visits", "main/extended"), 6.0);
        }
    });
}

#[test]
fn an_optimize_attribute_changes_no_result() {
    with_each_build(&["gcc"], "pressure.c", |scratch| {
        assert_eq!(scratch.measure("./app").stdout, "114308\n114308\n");
    });
}

#[test]
fn contained_procedures_nest_although_they_push_before_the_hook() {
    with_each_build(&["gfortran"], "contained.f90 -fno-inline", |scratch| {
        let run = scratch.measure("./app");
        assert_eq!(run.stdout, "130\n");
        let visits = |line: &str| (line.len() - line.trim_start().len(), line.ends_with(" 10"));
        let tree = run.tree();
        let below_outer: Vec<_> =
            tree.lines().skip_while(|it| !it.contains("outer")).map(visits).collect();
        let depth = below_outer[0].0;
        assert_eq!(
            below_outer[1..],
            [(depth + 2, true), (depth + 4, true), (depth + 2, true)],
            "{tree}"
        );
    });
}

#[test]
fn threads_that_end_pass_their_location_on_and_others_count_until_the_finish() {
    with_each_build(&C_COMPILERS, "pthreads.c -pthread", |scratch| {
        let run = scratch.measure("./app");
        run.assert_tree(
            "
            main 1
              pthread_create 201
              pthread_join 200
            THREADS 0
              short_lived 200
                leaf 200
                pthread_exit 200
              never_ends 1",
        );
        assert_eq!(run.locations(), ["Process/Master thread", "Process/Pthread thread 1"]);
        assert!(run.sum("time", "THREADS/never_ends") > 0.019);
    });
}

#[test]
fn signal_handlers_and_a_malloc_with_hooks_disturb_no_count() {
    with_each_build(&C_COMPILERS, "interrupted.c", |scratch| {
        let run = scratch.measure("TACTUS_OVERHEAD_BUDGET=off ./app");
        assert_eq!(run.sum("visits", "main/leaf").to_string(), run.stdout.trim());
    });
}

#[test]
fn a_library_at_the_address_of_an_unloaded_one_has_its_own_names() {
    for compiler in C_COMPILERS {
        let scratch = Scratch::new();
        let build = format!("scorep {compiler} -O2 $PROGRAMS/reloads.c");
        scratch.quietly(&format!(
            "{build} -o app && for n in one two; do {build} -shared -fPIC -DNAME=$n -o lib$n.so; done"
        ));
        let run = scratch.measure("./app");
        run.assert_tree(
            "
            main 1
              use 2
                one 2
                two 2",
        );
        assert_eq!(run.stdout, "same address\n");
        assert_eq!(run.region("one").begin_line, Some(6));
    }
}
