//! Filter files at run time.

use tactus_tests::{C_COMPILERS, CXX_COMPILERS, Measured, Scratch};

fn with_filter(scratch: &Scratch, rules: &str, line: &str) -> Measured {
    scratch.write("rules", rules);
    scratch.measure(&format!("SCOREP_FILTERING_FILE=rules {line}"))
}

fn regions(rules: &str) -> String {
    format!("SCOREP_REGION_NAMES_BEGIN\n{rules}\nSCOREP_REGION_NAMES_END\n")
}

#[test]
fn a_filtered_function_is_patched_out_and_its_callees_go_to_its_caller() {
    for compiler in C_COMPILERS {
        let scratch = Scratch::new();
        scratch.quietly(&format!("scorep {compiler} -O2 $PROGRAMS/governor/hot.c -o app"));
        let line = "TACTUS_OVERHEAD_BUDGET=off SHOW_PATCHES=1 ./app";
        let run = with_filter(&scratch, &regions("EXCLUDE t?ny s* INCLUDE slow"), line);
        run.assert_tree("main 1\n  rare 100\n  slow 100\n  after 1");
        assert_eq!(run.stdout, "2\n");
        assert!(run.profile.definitions().regions.iter().all(|region| region.name != "tiny"));
    }
}

#[test]
fn fortran_routines_go_by_their_names_without_debug_information() {
    let scratch = Scratch::new();
    scratch
        .quietly("scorep gfortran $PROGRAMS/governor/solver.f -o app && strip --strip-debug app");
    let as_saved =
        "\u{feff}SCOREP_REGION_NAMES_BEGIN\r\n\tEXCLUDE binvcrhs\r\n\tMANGLED lhsinit_\r\n";
    let tree = with_filter(&scratch, as_saved, "./app").tree();
    assert!(tree.ends_with("  x_solve 1\n") && tree.lines().count() == 2, "{tree}");
}

#[test]
fn rules_for_files_need_debug_information() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc -g -O2 $PROGRAMS/governor/hot.c -o app");
    let rules = "SCOREP_FILE_NAMES_BEGIN EXCLUDE */governor/hot.c SCOREP_FILE_NAMES_END\n";
    let rules = rules.to_owned() + &regions("INCLUDE tiny");
    assert_eq!(with_filter(&scratch, &rules, "./app burst").tree(), "");
    let outcome = scratch.ok("strip --strip-debug app; SCOREP_FILTERING_FILE=rules ./app burst");
    assert!(matches!(outcome.messages()[..], [line] if line.ends_with("compile them with -g")));
}

#[test]
fn the_standard_library_is_left_out_unless_it_is_included_by_name() {
    for compiler in CXX_COMPILERS {
        let scratch = Scratch::new();
        scratch.quietly(&format!("scorep {compiler} -O0 $PROGRAMS/governor/sorts.cpp -o app"));
        let is_standard = |run: &Measured| {
            let names = run.profile.definitions().regions.iter().map(|it| &it.mangled_name);
            names.filter(|name| name.contains("St4sort") || name.starts_with("_ZNSt")).count()
        };
        let run = scratch.measure("./app");
        assert!(is_standard(&run) == 0 && run.tree().contains("\n    app::before(int, int) "));
        assert_eq!(is_standard(&with_filter(&scratch, &regions("INCLUDE *"), "./app")), 0);
        assert_eq!(
            is_standard(&with_filter(&scratch, &regions("INCLUDE *std::sort<*"), "./app")),
            1
        );
        let from_gcc_plugin = regions(r"EXCLUDE bool\ app::before(int,\ int)");
        assert!(!with_filter(&scratch, &from_gcc_plugin, "./app").tree().contains("before"));
    }
}

#[test]
fn a_filter_that_cannot_be_used_is_named_and_the_run_goes_on_without_it() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc -O2 $PROGRAMS/governor/hot.c -o app");
    scratch.write("bad", "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE tiny\nSCOREP_FILE_NAMES_END\n");
    let missing = scratch.path().join("missing").display().to_string();
    for (file, parts) in [("bad", ["bad", "3"]), ("missing", [&missing, "No such file"])] {
        let line = format!("SCOREP_EXPERIMENT_DIRECTORY={file}.out SCOREP_FILTERING_FILE={file}");
        let outcome = scratch.ok(&format!("{line} ./app burst"));
        let [message] = outcome.messages()[..] else { panic!("{outcome:?}") };
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
        assert_eq!(scratch.profile_in(format!("{file}.out")).sum("visits", "main/tiny"), 20_000.0);
    }
}
