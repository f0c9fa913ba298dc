//! The names, files and lines of regions.

use tactus_tests::{C_COMPILERS, CXX_COMPILERS, LEVELS, Measured, Scratch};

/// `mangled_name file:begin-end` of each region called `name`.
fn described(run: &Measured, name: &str) -> Vec<String> {
    let folder = format!("{}/tests/programs/names/", tactus_tests::repository().display());
    let regions = run.profile.definitions().regions.iter().filter(|region| region.name == name);
    let mut found: Vec<_> = regions
        .map(|region| {
            let file = region.file.strip_prefix(&folder).unwrap_or(&region.file);
            let (begin, end) = (region.begin_line.unwrap_or(0), region.end_line.unwrap_or(0));
            format!("{} {file}:{begin}-{end}", region.mangled_name)
        })
        .collect();
    found.sort();
    found
}

#[test]
fn namesakes_have_their_own_files_and_lines() {
    for compiler in C_COMPILERS {
        for flags in ["-O0", "-O2", "-O3", "-O2 -g", "-O2 -flto", "-O2 -gdwarf-4 -gz"] {
            let scratch = Scratch::new();
            let sources = "$PROGRAMS/names/clones.c $PROGRAMS/names/../names/twin.c";
            scratch.quietly(&format!("scorep {compiler} {flags} {sources} -o app"));
            let run = scratch.measure("./app");
            let twins = described(&run, "twin");
            let begins: Vec<_> = twins.iter().map(|it| it.rsplit_once('-').unwrap().0).collect();
            assert_eq!(begins, ["twin clones.c:7", "twin twin.c:4"]);
            assert_eq!(described(&run, "other"), ["other twin.c:9-9"]);
            assert_eq!(run.sum("visits", "main/twin"), 2.0);
            assert_eq!(run.sum("visits", "main/other/twin"), 1.0);
        }
    }
}

#[test]
fn clones_and_parts_count_as_their_function() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc -O2 -DWIDE $PROGRAMS/names/{clones,twin}.c -o app");
    let symbols = scratch.quietly("nm app");
    for clone in ["twin.isra.0", "twin.constprop.0", "split.part.0", "wide.avx2"] {
        assert!(symbols.contains(clone), "gcc made no {clone}:\n{symbols}");
    }
    assert!(scratch.quietly("objdump --disassemble=split app").contains("<split.part.0>"));
    let run = scratch.measure("./app");
    run.assert_tree(
        "
        main 1
          twin 2
          other 1
            twin 1
          split 3
          wide 1",
    );
    assert_eq!(described(&run, "split"), ["split clones.c:13-20"]);
}

#[test]
fn cxx_names_are_demangled() {
    for compiler in CXX_COMPILERS {
        for level in LEVELS {
            let scratch = Scratch::new();
            scratch
                .quietly(&format!("scorep {compiler} {level} $PROGRAMS/names/shapes.cpp -o app"));
            let run = scratch.measure("./app");
            let count = "int shapes::count<double>(std::array<double, 3ul> const*)";
            run.assert_tree(&format!("main 1\n  shapes::Box::Box(char const*) 1\n  {count} 1"));
            assert_eq!(run.region(count).mangled_name, "_ZN6shapes5countIdEEiPKSt5arrayIT_Lm3EE");
            assert_eq!(run.region(count).begin_line, Some(15));
        }
    }
}

#[test]
fn fortran_names_read_as_written() {
    for flags in ["-O0", "-O2 -fno-inline", "-O2 -fno-inline -flto -g"] {
        let scratch = Scratch::new();
        scratch.quietly(&format!("scorep gfortran {flags} $PROGRAMS/names/solver.f90 -o app"));
        let run = scratch.measure("./app");
        run.assert_tree(
            "
            solver 1
              grid::refine 1
                halve 1
              binvcrhs 1",
        );
        assert_eq!(described(&run, "solver"), ["MAIN__ solver.f90:20-25"]);
        assert_eq!(described(&run, "binvcrhs"), ["binvcrhs_ solver.f90:15-18"]);
        assert_eq!(run.region("grid::refine").mangled_name, "__grid_MOD_refine");
    }
}

#[test]
fn a_fortran_program_keeps_its_name_when_inlined_into_main() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gfortran -O2 $PROGRAMS/names/solver.f90 -o app");
    let run = scratch.measure("./app");
    assert!(run.tree().starts_with("solver 1\n"), "{}", run.tree());
    assert_eq!(described(&run, "solver"), ["MAIN__ solver.f90:20-24"]);
}

#[test]
fn a_stripped_program_gets_the_same_names_in_every_run() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc $PROGRAMS/building/{main,work}.c -o app");
    let offset =
        |name| scratch.quietly(&format!("nm app | sed -n 's/^0*\\(.*\\) . {name}$/\\1/p'"));
    let [main, work, step] = ["main", "work", "step"].map(|name| offset(name).trim().to_owned());
    scratch.quietly("strip app");
    let expected = format!("app+0x{main} 1\n  app+0x{work} 2\n    app+0x{step} 2");
    scratch.measure("./app").assert_tree(&expected);
}

#[test]
fn names_are_found_when_the_loader_is_the_command() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc $PROGRAMS/building/{main,work}.c -o app");
    let run = scratch.measure("/lib64/ld-linux-x86-64.so.2 ./app");
    run.assert_tree("main 1\n  work 2\n    step 2");
}
