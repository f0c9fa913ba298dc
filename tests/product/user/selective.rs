//! `SCOREP_SELECTIVE_CONFIG_FILE`.

use tactus_tests::{Measured, Scratch};

use super::{assert_tree, with_messages};

fn built() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("scorep --user gcc -O1 $PROGRAMS/user/selective.c");
    scratch
}

fn selecting(scratch: &Scratch, text: impl AsRef<[u8]>) -> (Measured, Vec<String>) {
    scratch.write("visits", text);
    with_messages(scratch, "SCOREP_SELECTIVE_CONFIG_FILE=visits ./a.out")
}

#[test]
fn only_the_listed_visits_are_recorded() {
    let scratch = built();
    let (run, messages) = selecting(&scratch, "\u{feff}step 0, 3:4\r\n");
    assert_eq!(messages, [""; 0]);
    assert_tree(
        &run,
        "
        MEASUREMENT OFF 4
        step i=0 1
          work 1
        step i=3 1
          work 1
        step i=4 1
          work 1",
    );
    assert_eq!(scratch.read("run/scorep.selective"), scratch.read("visits"));

    let (run, messages) = selecting(&scratch, "all\nstep 1");
    assert_eq!((run.tree().matches("  step 1").count(), messages.len()), (6, 0));
}

#[test]
fn what_selects_nothing_gets_a_message() {
    let scratch = built();
    let (run, messages) = selecting(&scratch, "step 5 2-3\nwork\nall 1:");
    assert_tree(&run, "MEASUREMENT OFF 2\nstep i=5 1\n  work 1");
    let expected = [
        r#"visits, line 1: "2-3" is no interval"#,
        r#""work" never began"#,
        r#"no visit of "all" was"#,
    ];
    assert_eq!(messages.len(), expected.len(), "{messages:?}");
    assert!(
        messages.iter().zip(expected).all(|(message, part)| message.contains(part)),
        "{messages:?}"
    );
}

#[test]
fn a_file_that_cannot_be_read_gets_a_message_and_all_is_recorded() {
    let scratch = built();
    let missing = with_messages(&scratch, "SCOREP_SELECTIVE_CONFIG_FILE=missing ./a.out");
    let in_utf_16 = selecting(&scratch, b"\xff\xfes\0t\0e\0p\0");
    for ((run, messages), cause) in
        [(missing, "/missing: No such file"), (in_utf_16, "save it as UTF-8")]
    {
        assert!(matches!(&messages[..], [only] if only.contains(cause)), "{messages:?}");
        assert_eq!(run.sum("visits", "main/all"), 1.);
    }
}
