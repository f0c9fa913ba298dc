//! User regions among function hooks: wrappers, exceptions, and ends that do not match.

use tactus_tests::{CXX_COMPILERS, Scratch};

use super::{assert_tree, with_messages};

#[test]
fn a_region_that_a_wrapper_begins_belongs_to_the_wrappers_caller() {
    let scratch = Scratch::new();
    for build in [
        "scorep --user gcc -O2",
        "scorep --user clang -O2",
        "scorep --user --nocompiler gcc -finstrument-functions",
    ] {
        assert_tree(
            &scratch.measure(&format!("{build} $PROGRAMS/user/wrappers.c && ./a.out")),
            "
            main 1
              start_timer 1
                start 1
              total 1
                start 3
                loop 3
                  work 3
                  stop 3
                recurse 3
                  start 3
                  level 3
                    recurse 3
                      start 3
                      level 3
                        stop 3
                    stop 3
                start_step 3
                step 0
                  instance=1 1
                  instance=2 1
                  instance=3 1
                stop 1
              work 1",
        );
    }
    scratch.write(
        "filter",
        "SCOREP_REGION_NAMES_BEGIN EXCLUDE start* stop step SCOREP_REGION_NAMES_END",
    );
    assert_tree(
        &scratch.measure("scorep --user gcc -O2 $PROGRAMS/user/wrappers.c && SCOREP_FILTERING_FILE=filter ./a.out"),
        "
        main 1
          total 1
            loop 3
              work 3
            recurse 3
              level 3
                recurse 3
                  level 3
          work 1",
    );
}

#[test]
fn exceptions_end_the_regions_that_they_pass() {
    let scratch = Scratch::new();
    for compiler in CXX_COMPILERS {
        let build = format!("scorep --user {compiler} -O1 $PROGRAMS/user/guards.cpp");
        assert_tree(
            &scratch.measure(&format!("{build} && ./a.out")),
            "
            main 1
              timed 3
                Timer::Timer() 3
                timer 3
                  descend 3
                    guard 3
                      descend 3
                        guard 3
                  Timer::~Timer() 3
              caught 3
                work() 3",
        );
    }
}

#[test]
fn a_mistake_gets_one_warning_and_later_data_is_kept() {
    let scratch = Scratch::new();
    scratch.ok("scorep --user gcc -O1 $PROGRAMS/user/mistakes.c");
    let forgotten = r#"the region "a" is not ended on every way out of "leaves_early""#;
    for (mistake, message, path, visits) in [
        ("overlap", r#"the region "a" ends while "b" is open inside it"#, "main/a/b", 3.),
        ("typo", r#"the end of the region "A" does not match the begin of "a""#, "main/a", 3.),
        ("twice", r#"the region "a" ends in "main", where it did not begin"#, "main/a", 3.),
        ("always early", forgotten, "main/leaves_early", 3.),
        ("once early", forgotten, "main/leaves_early/a", 3.),
        ("function", r#"the region "function" is not ended"#, "main/function/function", 3.),
        ("handle", "a region is entered before SCOREP_USER_REGION_INIT", "main", 1.),
        ("metric", "a metric gets a value before SCOREP_USER_METRIC_INIT", "main", 1.),
        ("topology", r#"the topology "grid" is not recorded: it was created with 2"#, "main", 1.),
        ("coordinate", r#"a thread gets no place in the topology "grid""#, "main", 1.),
    ] {
        let (run, messages) = with_messages(&scratch, &format!("./a.out '{mistake}'"));
        assert!(matches!(&messages[..], [only] if only.starts_with(message)), "{messages:?}");
        assert_eq!([path, "main/later/work"].map(|it| run.sum("visits", it)), [visits, 1.]);
    }
    let (run, messages) = with_messages(&scratch, "./a.out never");
    assert_eq!(messages, [forgotten]);
    assert_tree(&run, "main 1\n  leaves_early 1\n  a 1\n    later 1\n      work 1");
    let (_, messages) = with_messages(&scratch, "./a.out exit");
    assert_eq!(
        messages,
        [r#"the region "a", which "leaves_early" began, is still open at the program's end"#]
    );
}
