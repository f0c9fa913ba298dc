//! Parameters and instances: whose time they get, and the bounds on their number.

use tactus_tests::Scratch;

use super::{assert_tree, with_messages};

fn built() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("scorep --user --nocompiler gcc -O1 $PROGRAMS/user/bounds.c");
    scratch
}

#[test]
fn a_parameter_that_comes_last_gets_the_whole_visit_and_all_its_digits() {
    let run = built().measure("SCOREP_METRIC_RUSAGE=ru_nvcsw ./a.out late");
    assert_tree(&run, "solve iterations=1234567890123 1");
    assert!(run.sum("time", "solve") >= 0.02 && run.sum("ru_nvcsw", "solve") >= 1.);
}

#[test]
fn values_past_the_limit_share_a_call_path() {
    let (run, messages) = with_messages(&built(), "TACTUS_MAX_PARAMETER_VALUES=2 ./a.out values");
    assert_tree(&run, "solve case='case 0' 1\nsolve case='case 1' 1\nsolve case='(other)' 199998");
    let [values, texts] = &messages[..] else { panic!("{messages:?}") };
    assert!(
        values.starts_with(r#"TACTUS_MAX_PARAMETER_VALUES: the parameter "case" has too many"#)
    );
    assert!(texts.contains("have filled 16 MiB"), "{texts}");
}

#[test]
fn late_instances_are_added_up_in_growing_runs_unless_that_is_switched_off() {
    let scratch = built();
    let few = "SCOREP_PROFILING_CLUSTER_COUNT=2";
    let (run, messages) = with_messages(&scratch, &format!("{few} ./a.out instances"));
    assert_tree(
        &run,
        "
        step 0
          instance=1 1
          instance=2 1
          instance=3..4 2
          instance=5..8 4
          instance=9..16 3",
    );
    assert!(
        matches!(&messages[..], [only] if only.contains(r#"dynamic region "step""#)),
        "{messages:?}"
    );
    for setting in
        ["SCOREP_PROFILING_ENABLE_CLUSTERING=false", "SCOREP_PROFILING_CLUSTERED_REGION=other"]
    {
        let run = scratch.measure(&format!("{few} {setting} ./a.out instances"));
        assert_eq!(run.tree().matches("instance=").count(), 11);
    }
}

#[test]
fn regions_below_the_depth_limit_end_properly() {
    let scratch = Scratch::new();
    scratch.ok("scorep --user gcc $PROGRAMS/user/bounds.c");
    let (run, messages) =
        with_messages(&scratch, "SCOREP_PROFILING_MAX_CALLPATH_DEPTH=7 ./a.out depth");
    assert!(matches!(&messages[..], [only] if only.contains("COLLAPSE")), "{messages:?}");
    assert_tree(
        &run,
        "
        main 1
          descend 1
            level left=5 1
              descend 1
                level 1
                  COLLAPSE 1
          work 1",
    );
}
