//! Tasks.

use tactus_tests::Measured;

use super::{TOOLCHAINS, assert_below, build, paths, roles, trace};
use crate::replay::replay_with;

/// For runs with very many tasks. On a busy machine LLVM's threads take minutes over those, with or
/// without us, as they queue for one another's locks.
const MANY_TASKS: [(&str, &str); 2] = [("gcc", ""), ("clang", "OMP_THREAD_LIMIT=1 KMP_WARNINGS=0")];

/// The visits of the call paths that end in a name with this start.
fn visits(run: &Measured, top: &str, start: &str) -> u64 {
    let fits =
        |path: &str| path.starts_with(top) && path.rsplit('/').next().unwrap().starts_with(start);
    paths(run).iter().filter(|(path, _)| fits(path)).map(|(_, visits)| visits).sum()
}

#[test]
fn recursion_does_not_deepen_the_tree() {
    for toolchain in TOOLCHAINS {
        let scratch = build(toolchain, "tasks.c");
        for case in ["team", "outside"] {
            let (run, replayed) = trace(&scratch, &format!("./app {case} 10"));
            assert_eq!((run.stdout.as_str(), replayed["tasks"]), ("55\n", 176));
            let yields = if toolchain.0 == "gcc" { "untied task:18/taskyield:21 88" } else { "" };
            let expected = format!(
                "task:16 88
                 task:16/fibonacci 88
                 task:16/fibonacci/create task:16 54
                 task:16/fibonacci/create untied:18 54
                 task:16/fibonacci/taskwait:23 54
                 untied task:18 88
                 untied task:18/fibonacci 88
                 untied task:18/fibonacci/create task:16 33
                 untied task:18/fibonacci/create untied:18 33
                 untied task:18/fibonacci/taskwait:23 33
                 {yields}"
            );
            assert_below(&run, "TASKS", &expected);
        }

        let (run, replayed) = trace(&scratch, "./app nested 3");
        assert_eq!((run.stdout.as_str(), replayed["tasks"]), ("4\n", 10));
        assert_eq!(visits(&run, "", "with_inner_team"), 11);

        let folded = scratch.ok("SCOREP_ENABLE_TRACING=true SCOREP_EXPERIMENT_DIRECTORY=folded \
             SCOREP_PROFILING_MAX_CALLPATH_DEPTH=3 ./app team 6");
        let replayed = replay_with(&scratch, "folded", "--no-profile");
        assert_eq!((folded.stdout.as_str(), replayed["tasks"]), ("8\n", 24));
        let expected = "task:16 12\ntask:16/COLLAPSE 12\nuntied task:18 12";
        let collapsed = if toolchain.0 == "gcc" { 24 } else { 12 };
        let expected = format!("{expected}\nuntied task:18/COLLAPSE {collapsed}");
        assert_below(&scratch.profile_in("folded"), "TASKS", &expected);
    }
}

#[test]
fn a_task_that_runs_in_a_wait_is_no_waiting_time() {
    let run = build(("gcc", "gcc"), "tasks.c").measure("./app naps");
    let time = |path: &str| run.sum("time", path);
    let wait = "main/!$omp parallel @tasks.c:103/naps/!$omp taskwait @tasks.c:41";
    let [outer, inner] = [35, 37].map(|line| format!("!$omp task @tasks.c:{line}"));
    let stubs = [&outer, &inner].map(|task| time(&format!("{wait}/{task}")));
    let tasks = [&outer, &inner].map(|task| time(&format!("TASKS/{task}")));
    assert!((0..2).all(|it| (stubs[it] - tasks[it]).abs() < 1e-9), "{stubs:?} {tasks:?}");
    // The outer task stands still during the nap.
    let nap = time(&format!("TASKS/{inner}/nap"));
    assert!(nap > 0.099 && tasks[0] + nap <= time(wait), "{tasks:?} {nap}");
}

#[test]
fn memory_does_not_grow_with_the_number_of_tasks() {
    for (compiler, threads) in MANY_TASKS {
        let scratch = build((compiler, compiler), "tasks.c");
        let [few, many] = [10, 25].map(|size| {
            let run = scratch
                .measure(&format!("{threads} TACTUS_OVERHEAD_BUDGET=off ./app memory {size}"));
            (run.stdout.trim().parse::<u64>().unwrap(), visits(&run, "TASKS", "fibonacci"))
        });
        assert_eq!([few.1, many.1], [176, 242_784]);
        assert!(many.0 < few.0 + 2048, "{few:?} {many:?} kilobytes");
    }
}

#[test]
fn the_governor_may_switch_off_a_function_in_interrupted_tasks() {
    for (compiler, threads) in MANY_TASKS {
        let scratch = build((compiler, compiler), "tasks.c");
        let outcome = scratch.ok(&format!(
            "{threads} SCOREP_EXPERIMENT_DIRECTORY=out TACTUS_OVERHEAD_BUDGET=0.01% ./app team 25"
        ));
        assert_eq!(outcome.stdout, "75025\n");
        let run = scratch.profile_in("out");
        assert!(visits(&run, "TASKS", "fibonacci") < 242_784, "{}", run.tree());
        assert_eq!(run.sum("visits", "TASKS/!$omp task @tasks.c:16"), 121_392.0);
        assert_eq!(run.sum("visits", "TASKS/!$omp untied task @tasks.c:18"), 121_392.0);
        assert_eq!(visits(&run, "", "!$omp taskwait"), 121_392);
    }
}

#[test]
fn cancelled_constructs_end() {
    for compiler in ["gcc", "clang"] {
        let scratch = build((compiler, compiler), "tasks.c");
        let (run, replayed) = trace(&scratch, "OMP_CANCELLATION=true ./app cancel");
        assert_eq!(run.stdout, "1\n");
        assert_eq!([replayed["tasks"], replayed["cancelled tasks"]], [1, 19]);
        assert_eq!(visits(&run, "main/", "!$omp taskgroup"), 1);
        let after_both = "main/cancelled_worksharing/!$omp parallel @tasks.c:71/fibonacci";
        assert!(run.sum("visits", after_both) >= 1.0);
    }
}

#[test]
fn tasks_and_their_waits_can_be_left_out() {
    for compiler in ["gcc", "clang"] {
        let scratch = build((compiler, compiler), "tasks.c");
        let (run, _) = trace(&scratch, "TACTUS_OPENMP_CONSTRUCTS=taskwait ./app team 8");
        assert_eq!(roles(&run), ["implicit barrier", "parallel", "taskwait"]);
        assert_eq!((run.stdout.as_str(), visits(&run, "main/", "fibonacci")), ("21\n", 67));
        let (run, replayed) = trace(&scratch, "TACTUS_OPENMP_CONSTRUCTS=task ./app team 8");
        assert!(!roles(&run).contains(&"taskwait"));
        assert_eq!((run.stdout.as_str(), replayed["tasks"]), ("21\n", 66));
    }
}

#[test]
fn their_data_is_as_without_us() {
    for compiler in ["g++", "clang++"] {
        let scratch = build((compiler, compiler), "task_data.cpp");
        let (run, _) = trace(&scratch, "./app");
        let aligned = if compiler == "g++" { "alignment 5\n" } else { "" };
        let twice = format!("copies 1122\n{aligned}loops 3509449\n").repeat(2);
        assert_eq!(run.stdout, twice + "dependences 14\ndetached 1101\n");
        let tasks = |line| run.sum("visits", &format!("TASKS/!$omp task @task_data.cpp:{line}"));
        assert_eq!([34, 62, 72, 77, 89, 104, 106].map(tasks), [2.0, 8.0, 4.0, 6.0, 1.0, 1.0, 1.0]);
        assert_eq!(visits(&run, "main/", "!$omp taskloop"), 8);
    }
}
