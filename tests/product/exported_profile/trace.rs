//! So does the trace.

use tactus_tests::{MPIS, Scratch};

use crate::replay::replay_with;

const LINKED: &str = "SCOREP_ENABLE_TRACING=true";
const AS_PLUGIN: &str = "SCOREP_SUBSTRATE_PLUGINS=tactus_trace";
const RUN: &str = "LD_LIBRARY_PATH=$STAGE/lib:$PWD SCOREP_EXPERIMENT_DIRECTORY=run";

/// The definitions and each location's events, without times and the system's ids.
const PRINT: &str = r"set -o pipefail; otf2-print -Werror -G run/traces.otf2 | grep -v ^CLOCK_PROP &&
    otf2-print -Werror run/traces.otf2 | awk '$2 ~ /^[0-9]+$/ { $3 = 0; print }' |
    sed -E 's/(ProcessId|ThreadId)[^)]*//g' | sort -s -k2,2n";

#[track_caller]
fn trace_both(scratch: &Scratch, line: &str) -> String {
    let [linked, loaded] = [LINKED, AS_PLUGIN].map(|how| {
        scratch.quietly(&format!("export {RUN} {how}; rm -rf run; {line}"));
        assert!(scratch.read("run/MANIFEST.md").contains("traces.otf2"));
        scratch.quietly(PRINT)
    });
    assert_eq!(loaded, linked);
    loaded
}

#[test]
fn annotations_tasks_and_threads() {
    let scratch = Scratch::new();
    for (program, flags, record) in [
        ("annotated", "--user gcc", "PARAMETER_STRING"),
        ("tasks", "gcc -fopenmp", "THREAD_TASK_SWITCH"),
        ("threads", "--thread=pthread gcc -pthread", "THREAD_WAIT"),
    ] {
        scratch.quietly(&format!("scorep {flags} $PROGRAMS/substrates/{program}.c -o app"));
        assert!(trace_both(&scratch, "./app").contains(record));
    }
}

#[test]
fn ranks_with_windows_files_and_metrics_of_every_kind() {
    let scratch = Scratch::new();
    let settings = crate::plugin_events::build_meters(&scratch);
    for mpi in MPIS {
        scratch.quietly(&format!("scorep {} $PROGRAMS/substrates/one_sided.c -o app", mpi.cc));
        let trace = trace_both(&scratch, &format!("{settings} {} -n 2 ./app", mpi.run));
        for part in ["RMA_PUT", "IO_SEEK", "CART_TOPOLOGY", "; 10)", "; 11)", "; 12)", "; 13)"] {
            assert!(trace.contains(part), "{part}: {trace}");
        }
    }
}

#[test]
fn its_flushes_reach_the_profile_and_other_plugins() {
    let scratch = Scratch::new();
    scratch.quietly(
        "gcc -fPIC -shared -I$STAGE/include $PROGRAMS/substrates/chronicle.c \
         -o libscorep_substrate_chronicle.so && scorep gcc -O2 $PROGRAMS/substrates/busy.c -o app",
    );
    // Alone it takes steps, and beside the other it takes single events.
    for others in ["", ",chronicle"] {
        let small = "SCOREP_TOTAL_MEMORY=32k TACTUS_OVERHEAD_BUDGET=off";
        scratch.ok(&format!("rm -rf run; {RUN} {small} {AS_PLUGIN}{others} ./app 10000"));
        let flushes = replay_with(&scratch, "run", "--no-profile")["flushes"];
        assert!(flushes > 0 && scratch.profile_in("run").tree().contains("TRACE BUFFER FLUSH"));
        if !others.is_empty() {
            let pair = "0 flush TRACE BUFFER FLUSH\n0 flushed TRACE BUFFER FLUSH\n";
            assert_eq!(scratch.read("chronicle.0").matches(pair).count() as u64, flushes);
        }
    }
}
