//! The ways of putting a program together.

use tactus_tests::{C_COMPILERS, MPIS, Scratch};

use super::{TREE, builds_measured_app, with_sources};

fn needed(scratch: &Scratch, file: &str) -> Vec<String> {
    let listing =
        scratch.quietly(&format!("objdump -p {file} | awk '$1 == \"NEEDED\" {{ print $2 }}'"));
    listing.lines().map(str::to_owned).collect()
}

#[test]
fn objects_archives_libraries_and_partial_links() {
    for compiler in C_COMPILERS {
        let cc = format!("scorep {compiler} -O2 -Wall -Werror");
        for build in [
            format!("{cc} -c main.c work.c; {cc} main.o work.o -o app"),
            format!(
                "{cc} -c work.c; ar rc libwork.a work.o; {cc} main.c -L. -Wl,-Bstatic -lwork -Wl,-Bdynamic -o app"
            ),
            format!(
                "{cc} -fPIC -shared -Wl,-z,defs work.c -o libwork.so; {cc} main.c -L. -lwork -Wl,-rpath,$PWD -o app"
            ),
            format!("{cc} -c main.c; {cc} -r work.c -o both.o main.o; {cc} both.o -o app"),
            format!("{cc} -S work.c; {cc} -c work.s; {cc} main.c work.o -o app"),
        ] {
            let run = builds_measured_app(&build);
            assert_eq!(run.region("work").begin_line, Some(9));
            assert!(run.region("work").file.ends_with("/work.c"));
        }
    }
}

#[test]
fn users_flags_do_not_undo_ours() {
    for compiler in C_COMPILERS {
        for flags in [
            "-fno-pie -no-pie",
            "-fPIC -pie -fno-plt",
            "-foptimize-sibling-calls -fcf-protection=full",
            "-s -Wl,-O1,--strip-all -Xlinker -s",
            "-ffunction-sections -Wl,--gc-sections",
            "-ffunction-sections -Wl,--gc-sections -fuse-ld=lld",
            "-ffunction-sections -Wl,--gc-sections -fuse-ld=gold",
            "-fvisibility=hidden -Wl,--as-needed,-z,now",
            "-mcmodel=large",
            "-finstrument-functions",
        ] {
            builds_measured_app(&format!("scorep {compiler} -O2 main.c work.c {flags} -o app"));
        }
    }
    builds_measured_app("scorep gcc -O2 -pg -mno-fentry main.c work.c -o app");
}

#[test]
fn link_time_optimisation() {
    for (compiler, link) in [
        ("gcc -flto", "gcc -flto"),
        ("gcc -flto", "gcc"),
        ("clang -flto", "clang -flto"),
        ("clang -flto=thin", "clang -flto=thin -fuse-ld=lld"),
    ] {
        let compile = format!("scorep {compiler} -O2 -Werror -c main.c work.c");
        let run = builds_measured_app(&format!(
            "{compile}; scorep {link} -O2 -Werror main.o work.o -o app"
        ));
        assert_eq!(run.region("step").begin_line, Some(4));
    }
}

#[test]
fn an_instrumented_library_under_a_plain_executable() {
    for compiler in C_COMPILERS {
        let scratch = with_sources();
        scratch.quietly(&format!("scorep {compiler} -O2 -fPIC -shared work.c -o libwork.so"));
        scratch.quietly("gcc main.c -L. -lwork -Wl,-rpath,$PWD -o app");
        scratch.measure("./app").assert_tree("work 2\n  step 2");
        assert!(!scratch.quietly("nm -D libwork.so").contains("__fentry__"));
    }
}

#[test]
fn a_library_that_is_loaded_by_a_relative_path_and_unloaded() {
    for compiler in C_COMPILERS {
        for (host, tree) in [("scorep gcc", TREE), ("gcc", "work 2\n  step 2")] {
            let scratch = with_sources();
            scratch.quietly(&format!("scorep {compiler} -O2 -fPIC -shared work.c -o libwork.so"));
            scratch.quietly(&format!("{host} plugin_host.c -ldl -o app"));
            let run = scratch.measure("./app");
            run.assert_tree(tree);
            assert_eq!(run.region("step").begin_line, Some(4));
        }
    }
}

#[test]
fn the_runtime_comes_first_and_the_real_libraries_stay() {
    for mpi in MPIS {
        let scratch = with_sources();
        let arguments = "-Wl,--as-needed -fopenmp ranks.c";
        scratch.quietly(&format!("{} {arguments} -o plain", mpi.cc));
        scratch.quietly(&format!("scorep {} {arguments} -o app", mpi.cc));
        let plain = needed(&scratch, "plain");
        assert!(
            ["libmpi", "libgomp"].iter().all(|name| plain.iter().any(|it| it.starts_with(name)))
        );
        assert_eq!(needed(&scratch, "app"), [vec!["libtactus.so".to_owned()], plain].concat());
        let run = scratch.measure(&format!("{} -n 2 ./app", mpi.run));
        assert_eq!(run.row("visits", "main/MPI_Init"), [1.0, 0.0, 1.0, 0.0]);
    }
}

#[test]
fn configure_checks_find_only_what_is_there() {
    let scratch = Scratch::new();
    for (symbol, provider) in [
        ("MPI_Init", "mpicc.mpich"),
        ("PMPI_Init", "mpicc.openmpi"),
        ("GOMP_parallel", "gcc -fopenmp"),
    ] {
        scratch
            .write("conftest.c", format!("char {symbol}(); int main() {{ return {symbol}(); }}"));
        for compiler in C_COMPILERS {
            let check = scratch.run(&format!("scorep {compiler} conftest.c"));
            assert_eq!(check.status, 1);
            assert!(check.stderr.contains(&format!("undefined reference to `{symbol}'")));
        }
        scratch.quietly(&format!("scorep {provider} conftest.c"));
    }
}

#[test]
fn a_static_program_builds_with_one_message_and_runs() {
    for command in
        ["gcc -static", "gcc -static-pie", "clang -static", "--hooks=functions gcc -static"]
    {
        let scratch = with_sources();
        scratch.quietly(&format!("scorep {command} -c main.c work.c"));
        let link = scratch.ok(&format!("scorep {command} main.o work.o -o app"));
        assert!(matches!(link.messages()[..], [one] if one.contains("will not be measured")));
        assert_eq!(scratch.quietly("./app"), "50\n");
        assert_eq!(scratch.names("scorep-"), [""; 0]);
    }
}

#[test]
fn an_installation_works_wherever_it_is_copied() {
    for compiler in ["gcc", "mpicc.mpich -cc=clang"] {
        builds_measured_app(&format!(
            "cp -RP $STAGE 'my tools, v2'; ln -s 'my tools, v2/bin/scorep' scorep
             ./scorep {compiler} main.c work.c -o app
             ldd app | grep -q 'my tools, v2/lib/libtactus.so'"
        ));
    }
}

#[test]
fn an_incomplete_installation_is_named() {
    let scratch = with_sources();
    let link = scratch.run("mkdir bin; cp $STAGE/bin/tactus bin; bin/tactus cc gcc main.c work.c");
    assert_eq!(link.status, 1);
    assert!(matches!(link.messages()[..], [one] if one.contains("lib/libtactus.so\" is missing")));
}
