//! Parallel regions and barriers, under GCC's runtime and LLVM's.

use tactus_tests::{C_COMPILERS, LEVELS, Measured, Scratch};

/// Where GCC's code ends is known from its body. LLVM's runtime tells only where a region begins,
/// but it shows static loops.
fn teams_tree(loop_barrier: u32, closing_barriers: [u32; 2]) -> String {
    let [first, second] = closing_barriers;
    let (static_loop, rest) = match first {
        13 => ("!$omp for @teams.c:15 6\n                work 198", "work 12"),
        _ => ("work 210", ""),
    };
    format!(
        "
        main 1
          phases 2
            !$omp parallel @teams.c:13 6
              {static_loop}
              !$omp implicit barrier @teams.c:{loop_barrier} 6
              {rest}
              !$omp barrier @teams.c:19 6
              !$omp implicit barrier @teams.c:{first} 6
          unbalanced 1
            !$omp parallel @teams.c:26 3
              nap 3
              !$omp implicit barrier @teams.c:{second} 3
          nap 1"
    )
}

/// The line that a compiler gives to the end of a loop depends on how it optimised.
fn line_of_loop_barrier(run: &Measured) -> u32 {
    let regions = &run.profile.definitions().regions;
    let lines =
        regions.iter().filter(|it| it.role == "implicit barrier").filter_map(|it| it.begin_line);
    lines
        .into_iter()
        .find(|line| (15..=17).contains(line))
        .unwrap_or_else(|| panic!("{}", run.tree()))
}

fn check_teams(build: &str, closing_barriers: [u32; 2]) {
    let scratch = Scratch::new();
    scratch.quietly(build);
    let run = scratch.measure("./app");
    assert_eq!(run.stdout, "6\n");
    run.assert_tree(&teams_tree(line_of_loop_barrier(&run), closing_barriers));
    let threads = ["Process/Master thread", "Process/OMP thread 1", "Process/OMP thread 2"];
    assert_eq!(run.locations(), threads);

    let region = run.region("!$omp parallel @teams.c:13");
    assert_eq!((region.paradigm.as_str(), region.role.as_str()), ("openmp", "parallel"));
    assert!(region.file.ends_with("/tests/programs/teams.c"));

    // Workers continue the forking thread's call path, with its time but none of its visits.
    let parallel = "main/unbalanced/!$omp parallel @teams.c:26";
    let time = |path: &str| run.row("time", path);
    assert_eq!(run.row("visits", "main/unbalanced"), [1.0, 0.0, 0.0]);
    assert_eq!(time("main/unbalanced")[1..], time(parallel)[1..]);

    // The others wait while thread 1 sleeps, and nobody waits on through the serial sleep.
    let naps = time(&format!("{parallel}/nap"));
    let waits =
        time(&format!("{parallel}/!$omp implicit barrier @teams.c:{}", closing_barriers[1]));
    let forker = time("main/unbalanced")[0];
    assert!(naps[1] > 0.29, "{naps:?}");
    assert!(waits[0] > 0.15 && waits[2] > 0.15 && waits[1] < waits[0] / 2.0, "{waits:?}");
    assert!(time(parallel).iter().all(|&member| member <= forker + 1e-4), "{:?}", time(parallel));
}

#[test]
fn gccs_runtime() {
    for level in LEVELS {
        check_teams(&format!("scorep gcc {level} -fopenmp $PROGRAMS/teams.c -o app"), [20, 27]);
    }
}

#[test]
fn llvms_runtime() {
    for level in LEVELS {
        check_teams(&format!("scorep clang {level} -fopenmp $PROGRAMS/teams.c -o app"), [13, 26]);
    }
}

#[test]
fn gccs_code_on_llvms_runtime_is_counted_once() {
    let build =
        "scorep gcc -O2 -fopenmp -c $PROGRAMS/teams.c && scorep clang -fopenmp teams.o -o app";
    check_teams(build, [20, 27]);
}

#[test]
fn fortran() {
    for level in LEVELS {
        let scratch = Scratch::new();
        scratch.quietly(&format!("scorep gfortran {level} -fopenmp $PROGRAMS/teams.f90 -o app"));
        let tree = scratch.measure("./app").tree();
        let constructs: Vec<_> =
            tree.lines().filter_map(|line| line.trim().strip_prefix("!$omp ")).collect();
        let expected = [
            "parallel @teams.f90:5 2",
            "implicit barrier @teams.f90:11 2",
            "barrier @teams.f90:13 2",
            "implicit barrier @teams.f90:15 2",
        ];
        assert_eq!(constructs, expected);
    }
}

#[test]
fn other_constructs_keep_their_results_and_lose_no_visit() {
    for compiler in C_COMPILERS {
        for level in LEVELS {
            let scratch = Scratch::new();
            scratch.quietly(&format!(
                "scorep {compiler} {level} -fopenmp $PROGRAMS/constructs.c -o app"
            ));
            let run = scratch.measure("OMP_MAX_ACTIVE_LEVELS=2 ./app");
            assert_eq!(run.stdout, "11 45 66 12 12\n");
            let paths = crate::openmp_constructs::paths(&run);
            for top in
                ["main/dynamic", "main/sections", "TASKS", "main/changing_sizes", "main/nested"]
            {
                let work =
                    paths.iter().filter(|it| it.0.starts_with(top) && it.0.ends_with("/work"));
                assert_eq!(work.map(|it| it.1).sum::<u64>(), 12, "{top} in\n{}", run.tree());
            }
            let inner =
                "main/nested/!$omp parallel @constructs.c:57/!$omp parallel @constructs.c:58";
            assert_eq!(run.sum("visits", inner), 12.0);
        }
    }
}

#[test]
fn workers_that_move_between_nested_teams_keep_their_call_paths() {
    for (compiler, linker) in [("gcc", "gcc"), ("clang", "clang"), ("gcc", "clang")] {
        let scratch = Scratch::new();
        scratch.quietly(&format!(
            "scorep {compiler} -O2 -fopenmp -c $PROGRAMS/nested.c && scorep {linker} -fopenmp nested.o -o app"
        ));
        let run = scratch.measure("./app");
        for (function, line) in [("odd", 9), ("even", 15)] {
            let path = format!(
                "main/!$omp parallel @nested.c:28/{function}/!$omp parallel @nested.c:{line}/work"
            );
            assert_eq!(run.sum("visits", &path), 3000.0);
        }
        if compiler == linker {
            let inside = if compiler == "clang" { "/!$omp parallel @nested.c:21" } else { "" };
            assert_eq!(run.sum("visits", &format!("main/league{inside}/work")), 2.0);
        }
    }
}
