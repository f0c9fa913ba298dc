//! The checker accepts sound traces, and each of its checks can fail.

use tactus_tests::{MPICH, Scratch, repository};

use super::{replay, replay_with, try_replay};

#[test]
fn each_damage_to_a_sound_trace_is_found() {
    let scratch = Scratch::new();
    let found = scratch.ok(r#""$PYTHON" -B "$PROGRAMS/replay/damage.py""#).stdout;
    assert!(found.starts_with("found "), "{found}");

    let sound = replay_with(&scratch, "sound", "--no-profile");
    let kinds = ["messages", "collectives", "one-sided operations", "file operations", "tasks"];
    assert_eq!(kinds.map(|kind| sound[kind]), [3, 3, 1, 1, 1]);
    assert!(try_replay(&scratch, "sound", "").stderr.contains("profile.cubex is missing"));
    let fault = try_replay(&scratch, "sound", "--no-profile --unreceived 1").stderr;
    assert!(fault.contains("0 sends have no receive, and not 1"), "{fault}");

    scratch.ok("rm sound/traces/0.evt");
    let fault = try_replay(&scratch, "sound", "--no-profile").stderr;
    assert!(fault.contains("otf2-print -Werror rejects"), "{fault}");
}

#[test]
fn the_profile_of_another_run_is_found_to_differ() {
    let scratch = Scratch::new();
    scratch.quietly(&format!("scorep {} -O2 $PROGRAMS/replay/varied.c -o app", MPICH.cc));
    let run = |ranks, arguments| format!("{} -n {ranks} ./app {arguments}", MPICH.run);
    let traced = scratch.measure(&format!("SCOREP_ENABLE_TRACING=true {}", run(1, "2 0 8")));
    assert_eq!(replay(&scratch, &traced.directory)["call paths"], 7);
    for (ranks, arguments, fault) in [
        (1, "3 0 8", "Master thread: 2 in the trace, 3 in"),
        (1, "0 0 8", "Master thread: 2 in the trace, 0 in"),
        (1, "2 0 9", "bytes_received of main/MPI_Allreduce on MPI Rank 0/Master thread: 8 in"),
        (1, "2 100 8", "time of main/"),
        (2, "2 0 8", "the trace has the locations"),
    ] {
        let other = scratch.measure(&run(ranks, arguments));
        let [from, to] = [&other, &traced].map(|it| it.directory.join("profile.cubex"));
        std::fs::copy(from, to).expect("the profile can be copied");
        let found = try_replay(&scratch, &traced.directory, "").stderr;
        assert!(found.contains(fault), "{found}");
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn score_ps_own_traces_are_sound() {
    let (scratch, shared) = (Scratch::new(), repository().join("../shared"));
    let hybrid = replay(&scratch, shared.join("reference/hybrid/scorep_hybrid"));
    let kinds =
        ["locations", "call paths", "messages", "collectives", "teams", "lock acquisitions"];
    assert_eq!(kinds.map(|kind| hybrid[kind]), [4, 33, 13, 9, 8, 12]);
    for (name, messages) in [("mpi-10-ranks", 1440), ("ping-pong-papi", 16)] {
        let directory = shared.join("data/otf2").join(name);
        assert_eq!(replay_with(&scratch, directory, "--no-profile")["messages"], messages);
    }
}
