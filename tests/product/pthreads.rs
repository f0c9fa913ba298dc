//! Pthreads and `std::thread`.

use tactus_formats::cube::marks;
use tactus_tests::{CXX_COMPILERS, Measured, Scratch};

use crate::replay::replay;

const TRACED: &str = "SCOREP_ENABLE_TRACING=1";
const ONE_THREAD: [&str; 2] = ["Process/Master thread", "Process/Pthread thread 1"];

fn built(command: &str, source: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.quietly(&format!("scorep {command} -pthread $PROGRAMS/pthreads/{source} -o app"));
    scratch
}

#[track_caller]
fn assert_visits(run: &Measured, expected: &[(&str, u32)]) {
    for &(path, visits) in expected {
        assert_eq!(run.sum("visits", path), f64::from(visits), "{path} in\n{}", run.tree());
    }
}

#[test]
fn every_call_and_every_way_to_end() {
    for command in ["gcc -O2", "gcc -fno-pie -no-pie", "clang -O2 -fno-plt -Wl,-z,now"] {
        let scratch = built(command, "lives.c");
        for settings in ["", TRACED] {
            let run = scratch.measure(&format!("{settings} ./app"));
            assert_visits(
                &run,
                &[
                    ("main/pthread_create", 7),
                    ("main/pthread_join", 4),
                    ("main/pthread_tryjoin_np", 1),
                    ("main/pthread_detach", 1),
                    ("main/pthread_cancel", 1),
                    ("main/pthread_mutex_trylock", 2),
                    ("main/pthread_cond_timedwait", 1),
                    ("main/pthread_cond_destroy", 1),
                    ("THREADS/exits/pthread_exit", 1),
                    ("THREADS/signals/pthread_mutex_lock", 1),
                    ("THREADS/signals/pthread_cond_signal", 1),
                    ("THREADS/is_cancelled/pthread_mutex_unlock", 1),
                    ("THREADS/detached", 2),
                ],
            );
            assert_eq!(run.locations(), ONE_THREAD);
            let create = run.region("pthread_create");
            assert_eq!([&create.paradigm, &create.role], ["pthread", "thread create"]);
            if settings == TRACED {
                let trace = replay(&scratch, &run.directory);
                assert_eq!([trace["pthreads"], trace["joined pthreads"]], [6, 4]);
                assert_eq!(trace["lock acquisitions"], 5);
            }
        }
    }
}

#[test]
fn std_thread() {
    for compiler in CXX_COMPILERS {
        let scratch = built(&format!("{compiler} -O2"), "standard.cpp");
        let run = scratch.measure(&format!("{TRACED} ./app"));
        assert_eq!(run.stdout, "7 1\n");
        let produce = "THREADS/produce(std::shared_ptr<int>)";
        assert_visits(
            &run,
            &[
                ("main/pthread_create", 1),
                ("main/pthread_cond_wait", 1),
                (&format!("{produce}/pthread_mutex_lock"), 1),
                (&format!("{produce}/pthread_cond_signal"), 1),
            ],
        );
        let trace = replay(&scratch, &run.directory);
        assert_eq!([trace["joined pthreads"], trace["lock acquisitions"]], [1, 3]);
    }
}

#[test]
fn short_threads_cost_what_those_alive_at_once_do() {
    let scratch = built("gcc -O2", "many.c");
    let [few, many] = [400, 20_000].map(|count| scratch.measure(&format!("./app {count}")));
    assert_visits(&many, &[("main/pthread_create", 20_000), ("main/pthread_join", 20_000)]);
    assert_eq!(many.locations().len(), 5);
    let [few, many] = [few, many].map(|run| run.stdout.trim().parse::<u32>().unwrap());
    assert!(many < few + 1000, "{few} KiB grew to {many}");

    let traced = scratch.measure(&format!("{TRACED} ./app 400"));
    let trace = replay(&scratch, &traced.directory);
    assert_eq!([trace["locations"], trace["joined pthreads"]], [5, 400]);
}

#[test]
fn only_the_calls_of_code_linked_with_scorep_count() {
    let scratch = built("gcc", "uses_library.c");
    let library = "gcc -shared -fPIC -pthread $PROGRAMS/pthreads/library.c -o library.so";
    scratch.quietly(library);
    let run = scratch.measure("./app");
    run.assert_tree("main 1");
    assert_eq!(run.locations(), ONE_THREAD[..1]);

    let run = scratch.measure(&format!("{TRACED} ./app call-back"));
    assert_visits(&run, &[("THREADS/called_back/pthread_mutex_lock", 2)]);
    assert_eq!(run.locations(), ONE_THREAD);
    assert_eq!(replay(&scratch, &run.directory)["lock acquisitions"], 2);

    scratch.quietly(&format!("scorep --nocompiler {library}"));
    let run = scratch.measure("./app");
    assert_visits(&run, &[("main/pthread_create", 4), ("THREADS/pthread_mutex_unlock", 4)]);
}

#[test]
fn old_condition_variables_keep_their_own_functions() {
    assert_eq!(built("gcc", "old_conditions.c").measure("./app").stdout, "7\n");
}

#[test]
fn lock_calls_go_by_setting_or_by_the_governor() {
    let scratch = built("gcc -O2", "locks.c");
    let has_unlock = |line: &str| scratch.measure(line).tree().contains("pthread_mutex_unlock");
    assert!(!has_unlock("TACTUS_PTHREAD_CALLS=all,~locks ./app 10"));
    assert!(!scratch.measure("TACTUS_PTHREAD_CALLS=none ./app 10").tree().contains("pthread"));
    scratch.write("all", "SCOREP_REGION_NAMES_BEGIN EXCLUDE * pthread_*");
    assert!(has_unlock("SCOREP_FILTERING_FILE=all ./app 10"));
    let exact = scratch.measure("TACTUS_OVERHEAD_BUDGET=off ./app 500000");
    assert_visits(&exact, &[("main/add/pthread_mutex_unlock", 500_000)]);

    let outcome = scratch.ok("SCOREP_EXPERIMENT_DIRECTORY=governed ./app 5000000");
    assert_eq!(outcome.stdout, "10000000\n");
    assert!(matches!(outcome.messages()[..], [one] if one.starts_with("switched off")));
    let governed = scratch.profile_in("governed");
    let unlock = "main/add/pthread_mutex_unlock";
    assert!(
        governed.sum("visits", unlock) < 2e6 && governed.sum(marks::SWITCHED_OFF, unlock) > 0.0
    );
    assert!(!has_unlock("SCOREP_FILTERING_FILE=governed/governor.filter ./app 10"));
}

#[test]
fn a_trace_stays_whole_without_some_of_the_lock_calls() {
    let scratch = built("gcc -O2", "locks.c");
    for (gone, acquisitions) in [("pthread_mutex_unlock", 200), ("pthread_mutex_lock", 0)] {
        scratch.write("gone", format!("SCOREP_REGION_NAMES_BEGIN EXCLUDE MANGLED {gone}"));
        let run = scratch.measure(&format!("{TRACED} SCOREP_FILTERING_FILE=gone ./app 100"));
        assert_eq!(replay(&scratch, &run.directory)["lock acquisitions"], acquisitions);
    }
}

#[test]
fn threads_that_end_abruptly_leave_a_whole_trace() {
    let scratch = built("gcc -O2", "abrupt.c");
    for metrics in ["", "SCOREP_METRIC_RUSAGE=ru_utime"] {
        let run = scratch.measure(&format!("{TRACED} {metrics} TACTUS_OVERHEAD_BUDGET=off ./app"));
        assert_eq!(run.stdout, "1\n");
        replay(&scratch, &run.directory);
    }
}
