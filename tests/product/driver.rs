//! The compiler driver.

mod by_hand;
mod command_lines;
mod compilers;
mod linking;

use tactus_tests::{Measured, Scratch};

const TREE: &str = "
    main 1
      work 2
        step 2";

/// A directory with the sources of `programs/building`.
fn with_sources() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("cp $PROGRAMS/building/* .");
    scratch
}

/// Runs `build`, which must print nothing, and checks the whole profile of its `app`.
#[track_caller]
fn builds_measured_app(build: &str) -> Measured {
    let scratch = with_sources();
    assert_eq!(scratch.ok(&format!("set -e; {build}")).stderr, "");
    let run = scratch.measure("./app");
    assert_eq!(run.stdout, "50\n");
    run.assert_tree(TREE);
    run
}
