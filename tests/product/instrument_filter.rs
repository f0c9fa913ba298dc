//! Filter files at compile time.

use tactus_tests::{C_COMPILERS, CXX_COMPILERS, Scratch};

/// Both files have a static `helper`, and only that of `work.c` is compiled with the filter.
const WITHOUT_WORKS_HELPER: &str = "
    main 1
      helper 1
      work 1
        from_header 1
        leaf 1";

fn with_filter(block: &str, rules: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("cp $PROGRAMS/instrument_filter/* .");
    scratch.write("f", format!("SCOREP_{block}_NAMES_BEGIN\r\n{rules}\r\n"));
    scratch
}

#[track_caller]
fn check(scratch: &Scratch, build: &str, tree: &str) {
    let build = format!("set -e; filtered='scorep --instrument-filter=f'; {build}");
    assert_eq!(scratch.ok(&build).stderr, "");
    let run = scratch.measure("./app");
    assert_eq!(run.stdout, "7\n");
    run.assert_tree(tree);
}

#[test]
fn it_holds_for_just_the_files_compiled_with_it() {
    let scratch = with_filter("REGION", "EXCLUDE helper");
    for compiler in C_COMPILERS {
        for flags in ["-g0", "-O2 -fPIC -ffunction-sections -gz", "-O2 -flto -fuse-ld=gold"] {
            let flags =
                if compiler == "clang" { flags.replace("gold", "lld") } else { flags.into() };
            let (compile, link) = (flags.split(" -fuse").next().unwrap(), &flags);
            let build = format!(
                "$filtered {compiler} {compile} -c work.c; ar rcs libwork.a work.o
                 scorep {compiler} {link} main.c -L. -lwork -o app"
            );
            check(&scratch, &build, WITHOUT_WORKS_HELPER);
        }
        let at_once = format!(
            "scorep {compiler} -c main.c; cp work.c text; $filtered {compiler} -Werror main.o -lm -oapp -x c text"
        );
        check(&scratch, &at_once, WITHOUT_WORKS_HELPER);
    }
}

#[test]
fn an_excluded_function_calls_no_hook() {
    let scratch = with_filter("REGION", "EXCLUDE *");
    scratch.quietly("scorep --instrument-filter=f gcc -MD -c main.c work.c");
    let code = scratch.quietly("objdump -dr main.o work.o");
    assert!(
        code.contains("printf") && !code.contains("__fentry__") && !code.contains("__return__")
    );
    assert!(scratch.read("work.d").starts_with("work.o: work.c"));
}

#[test]
fn rules_for_files_and_several_filters() {
    let scratch = with_filter("FILE", "EXCLUDE */header.h /*/main.c");
    scratch.write("g", "SCOREP_REGION_NAMES_BEGIN EXCLUDE work leaf");
    scratch.write("h", "SCOREP_REGION_NAMES_BEGIN INCLUDE work from_header");
    let filtered = "$filtered --instrument-filter=g --instrument-filter=h";
    for compiler in ["gcc -O2", "gcc -gdwarf-4 -flto", "clang", "clang -O2 -flto=thin -fuse-ld=lld"]
    {
        check(
            &scratch,
            &format!("{filtered} {compiler} main.c work.c -o app"),
            "work 1\n  helper 1",
        );
    }
    let without_lines = format!("{filtered} gcc -g0 main.c work.c -o app");
    check(&scratch, &without_lines, "work 1\n  helper 1\n    from_header 1");
}

#[test]
fn cxx_rules_of_the_gcc_plugin() {
    let rules =
        r"EXCLUDE T\ twice(T)\ \[with\ T\ =\ long\ int\] int\ main() MANGLED _ZN7CounterC2Ev";
    let scratch = with_filter("REGION", rules);
    for compiler in CXX_COMPILERS {
        let build = format!("$filtered {compiler} -O1 templates.cpp -o app");
        check(&scratch, &build, "int twice<int>(int) 1");
    }
}

#[test]
fn fortran_names() {
    let scratch = with_filter("REGION", "EXCLUDE * INCLUDE sums tools::kept inner");
    for flags in ["-O0", "-O2 -fno-inline -flto"] {
        let build = format!("$filtered gfortran {flags} sums.f90 -o app");
        check(&scratch, &build, "sums 1\n  inner 1\n    tools::kept 1");
    }
}

#[test]
fn failures_and_what_cannot_be_filtered() {
    let scratch = with_filter("REGION", "EXCLUDE leaf");
    scratch.write("bad", "\nEXCLUDE leaf");
    let folder = scratch.path().display();
    for (file, message) in [
        ("bad", format!("--instrument-filter: {folder}/bad:2: 'EXCLUDE' is outside any block")),
        ("gone", format!("--instrument-filter: cannot read {folder}/gone: No such file")),
    ] {
        let build = scratch.run(&format!("scorep --instrument-filter={file} gcc -c work.c"));
        assert!(matches!(build.messages()[..], [one] if one.starts_with(&message)), "{build:?}");
        assert_eq!((build.status, scratch.names("work.o").len()), (1, 0));
    }
    scratch.write("wrong.c", "int x = y;");
    let build = scratch.run("scorep --instrument-filter=f gcc wrong.c work.c -o app");
    assert_eq!((build.status, build.stderr), (1, scratch.run("gcc -c wrong.c").stderr));
    for command in ["--hooks=functions gcc -c", "gcc -S", "gcc -mcmodel=large -c"] {
        let build = scratch.ok(&format!("scorep --instrument-filter=f {command} work.c"));
        assert!(matches!(build.messages()[..], [one] if one.contains("SCOREP_FILTERING_FILE")));
    }
}
