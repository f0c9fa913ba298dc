//! Compilers are recognised by what they are.

use tactus_tests::Scratch;

use super::{TREE, builds_measured_app, with_sources};

/// Writes `./cc`, a gcc that preprocesses with only the given macros.
fn pretend(scratch: &Scratch, macros: &str) {
    scratch.write(
        "cc",
        format!("#!/bin/sh\n[ $1 = -E ] && set -- -undef {macros} \"$@\"\nexec gcc \"$@\""),
    );
    scratch.ok("chmod +x cc");
}

#[test]
fn wrappers_launchers_and_misleading_names() {
    for (command, hook) in [
        ("scorep mpicc.mpich", "__fentry__"),
        ("scorep mpicc.mpich -cc=clang", "xray_instr_map"),
        ("OMPI_CC=clang scorep mpicc.openmpi", "xray_instr_map"),
        ("scorep env MPICH_CC=clang nice mpicc.mpich", "xray_instr_map"),
        ("ln -s $(command -v clang) gcc; scorep ./gcc", "xray_instr_map"),
        ("scorep --hooks=functions gcc", "__cyg_profile_func_enter"),
        ("scorep --hooks=functions clang -O2", "__cyg_profile_func_enter"),
    ] {
        let last = command.rsplit(';').next().unwrap();
        builds_measured_app(&format!(
            "{command} -c main.c work.c; objdump -ht work.o | grep -q {hook}; {last} main.o work.o -o app"
        ));
    }
}

#[test]
fn other_vendors_get_their_flags() {
    let scratch = with_sources();
    for (macros, flags) in [
        ("-D__clang__ -D__INTEL_LLVM_COMPILER", "-fxray-instrument"),
        ("-D__clang__ -D_CRAYC", "-fxray-instrument"),
        ("-D__GNUC__=12 -D__INTEL_COMPILER", "-finstrument-functions -debug minimal -O2"),
        ("-D__GNUC__=12 -D__NVCOMPILER", "-Minstrument=functions -gopt"),
        ("-D_CRAYFTN", "-hfunc_trace -G2"),
        ("-D__flang__ -D__flang_major__=21", "-finstrument-functions -g"),
        ("-D__GNUC__=8", "-finstrument-functions-exclude-file-list=/usr/include/"),
    ] {
        pretend(&scratch, macros);
        let command = scratch.quietly("scorep --dry-run ./cc -c main.c").replace('\'', "");
        assert!(command.contains(flags), "{macros}: {command}");
    }
    let offloading = scratch.quietly("scorep --dry-run clang --offload-arch=gfx90a -c main.c");
    assert!(offloading.contains("-Xarch_host -finstrument-functions-after-inlining"));
}

#[test]
fn the_names_of_crays_hooks_lead_to_ours() {
    let scratch = with_sources();
    pretend(&scratch, "-D_CRAYFTN");
    scratch.quietly(
        "gcc -finstrument-functions -c main.c work.c && ld -r main.o work.o -o all.o &&
         objcopy --redefine-sym __cyg_profile_func_enter=__pat_tp_func_entry \
                 --redefine-sym __cyg_profile_func_exit=__pat_tp_func_return all.o &&
         scorep ./cc all.o -o app",
    );
    scratch.measure("./app").assert_tree(TREE);
}

#[test]
fn an_unknown_compiler_builds_with_one_message() {
    let scratch = with_sources();
    scratch.write("cc", "#!/bin/sh\ntest \"$1\" = -E && exit 1\nexec gcc \"$@\"");
    let build = scratch.ok("chmod +x cc; scorep ./cc -c main.c work.c && scorep ./cc *.o -o app");
    assert!(
        matches!(build.messages()[..], [one] if one.contains("\"./cc\" is an unknown compiler"))
    );
    scratch.measure("./app").assert_tree("");
    scratch.quietly("scorep --hooks=functions ./cc main.c work.c -o app");
    scratch.measure("./app").assert_tree(TREE);
}

#[test]
fn code_for_another_processor_is_left_alone() {
    let scratch = with_sources();
    scratch.write("work.f90", "end");
    for command in [
        "gcc -m32 -c work.c",
        "gfortran -m32 -c work.f90",
        "clang --target=aarch64-linux-gnu -c work.c",
    ] {
        let build = scratch.ok(&format!("scorep {command} -o ours.o"));
        assert!(matches!(build.messages()[..], [one] if one.contains("only x86-64")));
        scratch.ok(&format!("{command} && cmp work.o ours.o"));
    }
}

#[test]
fn a_hook_that_the_compiler_lacks_is_refused() {
    let build = with_sources().run("scorep --hooks=xray gcc -c main.c");
    assert_eq!(build.status, 1);
    assert!(
        matches!(build.messages()[..], [one] if one.starts_with("--hooks=xray: \"gcc\" is gcc"))
    );
}
