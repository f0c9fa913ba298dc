//! Other versions of libotf2, none at all, and `tactus convert`.

use tactus_tests::{MPICH, Scratch};

use super::{TRACED, built, count, files, printed};
use crate::replay::replay;

const WITHOUT: &str = "TACTUS_OTF2_LIBRARY=/nowhere/libotf2.so";
/// The one of the Python package.
const NEWER: &str =
    "TACTUS_OTF2_LIBRARY=$(echo ${PYTHON%/bin/*}/lib/*/site-packages/_otf2/_otf2*.so)";

#[test]
fn without_libotf2_the_run_says_so_first_and_its_raw_trace_converts_later() {
    let scratch = built(&format!("{} -pthread", MPICH.cc), "mpi/communicators.c");
    let outcome = scratch.ok(&format!("{TRACED} {WITHOUT} {} -n 4 ./app", MPICH.run));
    let [message] = outcome.messages()[..] else { panic!("{outcome:?}") };
    assert!(message.contains("/nowhere/libotf2.so") && message.contains("tactus convert"));
    assert_eq!(files(&scratch, "out"), "MANIFEST.md profile.cubex scorep.cfg traces.raw");
    assert!(scratch.read("out/MANIFEST.md").contains("traces.raw"));

    scratch.quietly("tactus convert out");
    let converted = replay(&scratch, "out");
    assert_eq!(count(&printed(&scratch, "-I"), "Version", "3.0"), 1);
    scratch.quietly(&format!("{NEWER} tactus convert out/traces.raw/"));
    assert_eq!(count(&printed(&scratch, "-I"), "Version", "3.2"), 1);
    assert_eq!(replay(&scratch, "out"), converted);
    assert!(converted["messages"] > 0 && converted["communicators"] > 2);
}

#[test]
fn one_rank_without_the_library_keeps_the_whole_trace_raw() {
    let scratch = built(&format!("{} -DMPI", MPICH.cc), "trace/visits.c");
    let ranks = format!("-n 2 ./app 1 : -n 1 env {WITHOUT} ./app 1");
    assert_eq!(scratch.ok(&format!("{TRACED} {} {ranks}", MPICH.run)).messages().len(), 1);
    scratch.quietly("test ! -e out/traces.otf2 && tactus convert out");
    assert_eq!(replay(&scratch, "out")["processes"], 3);
}

#[test]
fn a_run_uses_the_library_that_is_named_and_refuses_an_unknown_version() {
    let scratch = built("gcc", "trace/visits.c");
    scratch.quietly(&format!("{TRACED} {NEWER} ./app 1"));
    assert_eq!(count(&printed(&scratch, "-I"), "Version", "3.2"), 1);
    assert!(scratch.quietly(&format!("{NEWER} tactus doctor otf2")).contains("libotf2 3.2.0"));

    scratch.write(
        "future.c",
        "int OTF2_Archive_GetVersion(void *archive, char *major, char *minor, char *fix)
         { *major = 4, *minor = 1, *fix = 0; return 0; }",
    );
    scratch.quietly(
        "gcc -shared -fPIC future.c -o libotf2.so -Wl,--no-as-needed -lopen-trace-format2",
    );
    let future = "TACTUS_OTF2_LIBRARY=$PWD/libotf2.so";
    let outcome = scratch.ok(&format!("{TRACED} {future} ./app 1 2>&1"));
    assert!(outcome.stdout.starts_with("tactus: ") && outcome.stdout.contains("is libotf2 4.1"));
    let doctor = scratch.run(&format!("{future} tactus doctor otf2"));
    assert!(doctor.status == 1 && doctor.stdout.contains("is libotf2 4.1"), "{doctor:?}");
    // On the library path it is passed over.
    scratch.quietly(&format!("{TRACED} LD_LIBRARY_PATH=$PWD ./app 1 && test -e out/traces.otf2"));
}

#[test]
fn a_run_that_is_not_traced_does_not_look_for_the_library() {
    let scratch = built("gcc", "trace/visits.c");
    let looks = |settings| {
        scratch.ok(&format!("{settings} LD_DEBUG=libs ./app 1")).stderr.contains("libotf2")
    };
    assert_eq!([looks(""), looks(TRACED)], [false, true]);
}

#[test]
fn convert_names_what_is_wrong_and_reads_events_that_were_cut_off() {
    let scratch = built("gcc", "trace/visits.c");
    scratch.ok(&format!("{TRACED} {WITHOUT} ./app 1000 && mv out raw"));
    let refusal = |scratch: &Scratch, damage: &str| {
        let outcome =
            scratch.run(&format!("rm -rf out; cp -r raw out; {damage} tactus convert out"));
        assert_eq!(outcome.status, 1, "{outcome:?}");
        scratch.quietly("! ls -A out 2>&- | grep -E 'traces($|.def|.otf2)'");
        outcome.stderr
    };
    for (damage, expected) in [
        ("rm -r out;", "cannot read out: No such file"),
        ("rm -r out/traces.raw;", "out has no traces.raw"),
        (WITHOUT, "libotf2 cannot be loaded"),
        ("rm out/traces.raw/0.events;", "0.events: No such file"),
        ("truncate -s 50 out/traces.raw/0.definitions;", "0.definitions: it is damaged or cut off"),
        ("cp app out/traces.raw/0.events;", "0.events: it is no part of a raw trace"),
        ("printf 'Tactus events \\n\\11' > out/traces.raw/0.events;", "version 9 of the format"),
        ("ulimit -f 10;", "cannot write the archive in out"),
    ] {
        let message = refusal(&scratch, damage);
        assert!(message.contains(expected) && message.lines().count() == 1, "{message}");
    }
    let mine = scratch.run("mkdir traces && touch traces/mine && tactus convert raw -o .");
    assert!(mine.status == 1 && mine.stderr.contains("traces/: Directory not empty"), "{mine:?}");
    assert_eq!(files(&scratch, "traces"), "mine");

    scratch.quietly("truncate -s 2001 out/traces.raw/0.events && tactus convert out");
    let lines = printed(&scratch, "");
    assert!((200..250).contains(&count(&lines, "ENTER", "")));
    assert_eq!(count(&lines, "ENTER", ""), count(&lines, "LEAVE", ""));
}
