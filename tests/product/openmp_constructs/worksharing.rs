//! Loops, sections, single and master.

use super::{assert_below, build, paths, roles, trace};

#[test]
fn through_gccs_entry_points() {
    for toolchain in [("gcc", "gcc"), ("g++ -x c++", "g++"), ("gcc", "clang")] {
        let (run, replayed) = trace(&build(toolchain, "worksharing.c"), "./app");
        assert_eq!((run.stdout.as_str(), replayed["teams"]), ("404\n", 3));
        let is_cxx = toolchain.1 == "g++";
        let [call, work] = if is_cxx { ["()", "work(long)"] } else { ["", "work"] };
        let below = |top: &str, expected: &str| {
            assert_below(&run, &top.replace("()", call), &expected.replace("work", work));
        };
        for (top, threads) in [("main/parallel:81", 2), ("main", 1)] {
            below(&format!("{top}/loops()/for:17"), "work 4");
            below(
                &format!("{top}/loops()/for:20"),
                &format!("work 4\nimplicit barrier:20 {threads}"),
            );
            below(
                &format!("{top}/loops()/for:23"),
                &format!(
                    "ordered:25 4
                     ordered:25/ordered sblock:25 4
                     ordered:25/ordered sblock:25/work 4
                     implicit barrier:23 {threads}"
                ),
            );
            below(
                &format!("{top}/blocks()/sections:46"),
                &format!("section:46 2\nsection:46/work 2\nimplicit barrier:46 {threads}"),
            );
            below(
                &format!("{top}/blocks()/single:55"),
                "single sblock:55 1\nsingle sblock:55/work 1",
            );
        }
        below("main/parallel:81/doacross()/for:33", "work 8\nordered:33 6\nimplicit barrier:33 2");
        below("main/combined()/parallel:67/for:67", "work 4");
        below("main/combined()/parallel:70/sections:70", "section:70 2\nsection:70/work 2");
        // The runtime hears of no end of this one, so no work may be put inside it.
        let single = format!("main/blocks{call}/!$omp single @worksharing.c:53");
        let inside: Vec<_> =
            paths(&run).into_iter().filter(|it| it.0.starts_with(&single)).collect();
        assert_eq!(inside, [(single, 1)]);
        assert_eq!(run.region("!$omp for @worksharing.c:17").role, "loop");
    }
}

#[test]
fn through_ompt() {
    let (run, replayed) = trace(&build(("clang", "clang"), "worksharing.c"), "./app");
    assert_eq!((run.stdout.as_str(), replayed["teams"]), ("404\n", 3));
    for (top, threads) in [("main/parallel:81", 2), ("main", 1)] {
        let loops = format!(
            "for:14 {threads}
             for:14/work 4
             implicit barrier:14 {threads}
             for:17 {threads}
             for:17/work 4
             for:20 {threads}
             for:20/work 4
             implicit barrier:20 {threads}
             for:23 {threads}
             for:23/ordered:25 4
             for:23/ordered:25/ordered sblock:25 4
             for:23/ordered:25/ordered sblock:25/work 4
             implicit barrier:23 {threads}
             work {threads}"
        );
        assert_below(&run, &format!("{top}/loops"), &loops);
        let copying_barriers = 2 * threads;
        let blocks = format!(
            "sections:46 {threads}
             sections:46/work 2
             implicit barrier:46 {threads}
             single:53 {threads}
             single:53/single sblock:53 1
             single:53/single sblock:53/work 1
             single:55 {threads}
             single:55/single sblock:55 1
             single:55/single sblock:55/work 1
             implicit barrier:59 {copying_barriers}
             master:60 1
             master:60/work 1
             work {threads}"
        );
        assert_below(&run, &format!("{top}/blocks"), &blocks);
    }
    assert_below(&run, "main/parallel:81/doacross/for:33", "work 8");
    assert_below(&run, "main/combined/parallel:67/for:67", "work 4");
    assert_below(&run, "main/combined/parallel:70/sections:70", "work 2");
}

#[test]
fn calls_with_many_arguments_keep_them() {
    for linker in ["gcc", "clang"] {
        let (run, _) = trace(&build(("gcc", linker), "arguments.c"), "./app");
        assert_eq!(run.stdout, "45 45 45 45 45 4950\n");
        for line in [13, 18, 21, 26] {
            let path = format!("main/!$omp parallel @arguments.c:11/!$omp for @arguments.c:{line}");
            assert_eq!(run.sum("visits", &path), 2.0);
        }
    }
}

#[test]
fn fortran() {
    let (run, replayed) = trace(&build(("gfortran", "gfortran"), "constructs.f90"), "./app");
    assert_eq!(run.stdout, "14210\n");
    assert_eq!([replayed["lock acquisitions"], replayed["tasks"]], [8, 1]);
    let team = "constructs/parallel:11";
    let in_loop = "critical (sum):15 4
                   critical (sum):15/critical sblock:15 4
                   implicit barrier:19 2";
    assert_below(&run, &format!("{team}/do:12"), in_loop);
    assert_below(&run, "TASKS", "task:32 1");
    let visits = |below: &str| {
        run.sum("visits", &format!("constructs/!$omp parallel @constructs.f90:11/{below}"))
    };
    let locks = ["omp_set_lock", "omp_test_nest_lock", "omp_unset_nest_lock"];
    assert_eq!(locks.map(visits), [2.0, 2.0, 4.0]);
    let end = "!$omp sections @constructs.f90:30/!$omp implicit barrier @constructs.f90:37";
    assert_eq!(visits(end), 2.0);
}

#[test]
fn each_can_be_left_out_by_itself() {
    let groups: [(_, &[_]); 5] = [
        ("loop", &["loop"]),
        ("sections", &["section", "sections"]),
        ("single", &["single", "single sblock"]),
        ("master", &["master"]),
        ("ordered", &["ordered", "ordered sblock"]),
    ];
    for compiler in ["gcc", "clang"] {
        let scratch = build((compiler, compiler), "worksharing.c");
        let whole = scratch.measure("./app");
        for (group, its_roles) in groups {
            let run =
                scratch.measure(&format!("TACTUS_OPENMP_CONSTRUCTS='default,~{group}' ./app"));
            let mut expected = roles(&whole);
            expected.retain(|role| !its_roles.contains(role));
            assert_eq!((run.stdout.as_str(), roles(&run)), ("404\n", expected));
        }
        let run = scratch.measure("TACTUS_OPENMP_CONSTRUCTS=none ./app");
        assert_eq!(roles(&run), ["implicit barrier", "parallel"]);
        assert_below(&run, "main/parallel:81/loops", "work 18");
    }
}
