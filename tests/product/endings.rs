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
    for how in ["return", "chdir", "traps", "fork", "vfork"] {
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
