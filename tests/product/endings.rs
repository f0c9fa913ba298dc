//! However a program ends by itself, it keeps its exit status and leaves one profile.

use tactus_tests::{Measured, Scratch};

fn end_by(scratch: &Scratch, how: &str) -> Measured {
    let run = scratch.measure(&format!("./app {how}; echo $?"));
    assert_eq!(run.stdout, "7\n", "{how}");
    run
}

fn built() -> Scratch {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc -O2 $PROGRAMS/endings.c -o app -pthread -lm");
    scratch
}

#[test]
fn constructors_and_destructors_are_measured_and_children_are_not() {
    let scratch = built();
    for how in ["return", "chdir", "traps", "failed-exec", "fork", "vfork"] {
        end_by(&scratch, how).assert_tree(
            "
            before_main 1
            main 1
              leaf 1
              end 1
            after_main 1",
        );
    }
}

#[test]
fn visits_that_are_open_at_the_end_are_counted() {
    let scratch = built();
    for how in ["exit", "_exit", "exec", "small-stack"].into_iter().chain(["handler"; 10]) {
        let run = end_by(&scratch, how);
        assert_eq!(run.sum("visits", "main/end"), 1.0, "{how}");
        assert!(run.sum("time", "main/end") > 0.0, "{how}");
    }
}

#[test]
fn a_warning_neither_kills_the_program_nor_lands_in_its_file() {
    let scratch = Scratch::new();
    scratch.write(
        "app.c",
        "#include <fcntl.h>\n#include <unistd.h>\nint main(int argc, char **argv) {\n\
           if (argc > 1) { close(2); creat(argv[1], 0644); }\n\
           return 0; }",
    );
    scratch.quietly("scorep gcc app.c -o app");
    let warns_at_the_end = "SCOREP_PROFILING_MAX_CALLPATH_DEPTH=1 ./app";
    assert_eq!(scratch.ok(warns_at_the_end).messages().len(), 1);
    scratch.measure(&format!("{warns_at_the_end} data"));
    assert_eq!(scratch.read("data"), "");
    scratch.measure(&format!("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; {warns_at_the_end} 2>&4"));
}
