//! The built-in metrics count what a program is known to do, and say why when they cannot.

use tactus_tests::{Measured, OPEN_MPI, Scratch};

/// Each source, its name for page faults, and the metric's unique name.
const FAULTS: [(&str, &str, &str); 3] = [
    ("RUSAGE", "ru_minflt", "ru_minflt"),
    ("PERF", "page-faults", "page_faults"),
    ("PAPI", "perf::PAGE-FAULTS", "perf::PAGE_FAULTS"),
];

fn built(program: &str, libraries: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.quietly(&format!(
        "scorep gcc -O2 $PROGRAMS/counters/{program}.c -o app -pthread {libraries}"
    ));
    scratch
}

/// The program and Tactus cause a few more of their own.
#[track_caller]
fn assert_counts(run: &Measured, metric: &str, path: &str, expected: &[f64]) {
    let row = run.row(metric, path);
    let is_near = |(value, least): (&f64, &f64)| (*least..=least * 1.1).contains(value);
    assert!(
        row.len() == expected.len() && row.iter().zip(expected).all(is_near),
        "{metric} of {path} is {row:?}, not {expected:?}"
    );
}

#[track_caller]
fn assert_faults(run: &Measured, metric: &str) {
    assert_counts(run, metric, "main/touch", &[1000.0, 0.0]);
    assert_counts(run, metric, "THREADS/worker/touch", &[0.0, 300.0]);
}

#[test]
fn each_thread_gets_its_own_counts_linked_in_or_loaded() {
    let scratch = built("faults", "");
    for (source, token, metric) in FAULTS {
        let linked = scratch.measure(&format!("SCOREP_METRIC_{source}={token} ./app"));
        let loaded = scratch.measure(&format!(
            "LD_LIBRARY_PATH=$STAGE/lib SCOREP_METRIC_PLUGINS=tactus_{} \
             SCOREP_METRIC_TACTUS_{source}={token} ./app",
            source.to_lowercase()
        ));
        assert_faults(&linked, metric);
        assert_faults(&loaded, metric);
        assert_eq!(linked.profile.definitions().metrics, loaded.profile.definitions().metrics);
    }
}

#[test]
fn all_sources_and_lists_work_at_once() {
    let run = built("faults", "").measure(
        "SCOREP_METRIC_RUSAGE=All SCOREP_METRIC_PERF='Task-Clock; software/config=5,name=minor/' \
         SCOREP_METRIC_PERF_SEP=';' SCOREP_METRIC_PERF_PER_PROCESS=faults \
         SCOREP_METRIC_PAPI=perf::PAGE-FAULTS SCOREP_METRIC_PAPI_PER_PROCESS=perf::MINOR-FAULTS ./app",
    );
    for metric in ["ru_minflt", "minor", "perf::PAGE_FAULTS"] {
        assert_faults(&run, metric);
    }
    for metric in ["faults", "perf::MINOR_FAULTS"] {
        assert_counts(&run, metric, "main/touch", &[1000.0, 0.0]);
        assert_eq!(run.sum(metric, "THREADS/worker/touch"), 0.0);
    }
    assert_counts(&run, "ru_nvcsw", "main/nap", &[20.0, 0.0]);
    let on_cpu = run.sum("task_clock", "main/nap") * 1e-9;
    assert!(on_cpu > 0.0 && on_cpu < run.sum("time", "main/nap"), "{on_cpu}");
}

#[test]
fn an_unknown_counter_gets_one_warning_for_the_job_and_the_rest_count() {
    let scratch = Scratch::new();
    scratch.write(
        "app.c",
        "#include <mpi.h>\n#include \"work.h\"\n\
         int main(void) { MPI_Init(0, 0); touch(1000); return MPI_Finalize(); }",
    );
    scratch.quietly(&format!("scorep {} -I$PROGRAMS/counters app.c -o app", OPEN_MPI.cc));
    let lists = FAULTS.map(|(source, token, _)| format!("SCOREP_METRIC_{source}=nonsense,{token}"));
    let outcome = scratch.ok(&format!(
        "SCOREP_EXPERIMENT_DIRECTORY=out {} {} -n 2 ./app",
        lists.join(" "),
        OPEN_MPI.run
    ));
    let messages = outcome.messages();
    assert_eq!(messages.len(), 3, "{messages:?}");
    for (source, _, metric) in FAULTS {
        let start = format!("SCOREP_METRIC_{source}: nonsense is not ");
        assert!(messages.iter().any(|it| it.starts_with(&start)), "{messages:?}");
        assert_counts(&scratch.profile_in("out"), metric, "main/touch", &[1000.0; 2]);
    }
}

#[test]
fn context_switches_are_counted_or_refused_but_never_zero() {
    let scratch = built("faults", "");
    let paranoia: i32 =
        scratch.read("/proc/sys/kernel/perf_event_paranoid").trim().parse().unwrap();
    // SAFETY: It cannot fail.
    let is_root = unsafe { libc::geteuid() } == 0;
    let mut users = vec![("", is_root || paranoia < 2)];
    users.extend(is_root.then_some(("setpriv --bounding-set=-all --inh-caps=-all", paranoia < 2)));
    for (user, is_allowed) in users {
        for (source, list, switches, faults) in [
            ("PERF", "cs,faults", "cs", "faults"),
            ("PAPI", "perf::CS,perf::FAULTS", "perf::CS", "perf::FAULTS"),
        ] {
            let outcome = scratch.ok(&format!(
                "SCOREP_EXPERIMENT_DIRECTORY=out SCOREP_METRIC_{source}={list} {user} ./app"
            ));
            let (run, messages) = (scratch.profile_in("out"), outcome.messages());
            assert_faults(&run, faults);
            if is_allowed {
                assert!(messages.is_empty() && run.sum(switches, "main/nap") >= 20.0);
            } else {
                assert!(messages.len() == 1 && messages[0].contains("kernel mode"), "{messages:?}");
                assert_eq!(run.profile.metric(switches), None);
            }
        }
    }
}

#[test]
fn cycles_are_counted_or_the_missing_pmu_is_named() {
    let scratch = built("faults", "");
    let outcome =
        scratch.ok("SCOREP_EXPERIMENT_DIRECTORY=out SCOREP_METRIC_PERF=cycles,faults ./app");
    let run = scratch.profile_in("out");
    assert_faults(&run, "faults");
    match outcome.messages()[..] {
        [] => assert!(run.sum("cycles", "main/touch") > 1000.0),
        [message] => assert!(message.contains("cycles needs hardware counters"), "{message}"),
        _ => panic!("{}", outcome.stderr),
    }
}

#[test]
fn descriptors_close_with_their_thread_and_stay_out_of_children() {
    let scratch = built("descriptors", "");
    for (source, token, metric) in &FAULTS[1..] {
        let run = |what| scratch.measure(&format!("SCOREP_METRIC_{source}={token} ./app {what}"));
        assert_eq!(run("threads").stdout, "2 inside, 1 after\n", "{source}");
        let forked = run("child");
        assert_eq!(forked.stdout, "child 0\n");
        assert_counts(&forked, metric, "main/child/touch", &[500.0]);
    }
    let listing = scratch.measure("SCOREP_METRIC_PERF=faults ./app exec").stdout;
    assert!(listing.contains("/dev/null") && !listing.contains("perf_event"), "{listing}");
}

#[test]
fn a_program_that_closes_every_descriptor_keeps_its_files() {
    let scratch = built("descriptors", "");
    for (source, token, _) in &FAULTS[1..] {
        let run = scratch.measure(&format!("SCOREP_METRIC_{source}={token} ./app closing"));
        assert_eq!(run.stdout, "0 consumed\n", "{source}");
    }
}

#[test]
fn events_that_the_program_defines_late_are_exact_beside_another_component() {
    let scratch = built("defined", "-lsde");
    // All threads share the one counter, so the main thread must not read it once the worker has run.
    let outcome = scratch.ok("SCOREP_EXPERIMENT_DIRECTORY=out TACTUS_PTHREAD_CALLS=none \
         SCOREP_METRIC_PAPI='sde:::app::steps,perf::PAGE-FAULTS,!sde:::app::depth' ./app");
    let (run, messages) = (scratch.profile_in("out"), outcome.messages());
    let is_withdrawn = |message: &&str| message.contains("was no longer offered");
    assert!(messages.len() == 2 && messages.iter().all(is_withdrawn), "{messages:?}");
    assert_eq!(run.row("sde:::app::steps", "main/step"), [42.0, 0.0]);
    assert_eq!(run.row("sde:::app::steps", "THREADS/worker/step"), [0.0, 5.0]);
    assert_eq!(run.row("sde:::app::steps", "main")[0], 42.0);
    assert_counts(&run, "perf::PAGE_FAULTS", "main/touch", &[200.0, 0.0]);
    assert_eq!(run.row("sde:::app::depth", "main")[0], 9.0);
}

#[test]
fn a_program_that_uses_papi_itself_counts_as_before() {
    let run = built("own_papi", "-lpapi").measure("SCOREP_METRIC_PAPI=perf::PAGE-FAULTS ./app");
    assert_eq!(run.stdout, "5 hundred\n");
    assert_faults(&run, "perf::PAGE_FAULTS");
}

#[test]
fn a_library_that_is_not_papi_gets_a_warning() {
    let scratch = built("faults", "");
    let outcome = scratch.ok("gcc -shared -x c /dev/null -o libpapi.so && \
         LD_LIBRARY_PATH=$PWD SCOREP_METRIC_PAPI=PAPI_TOT_CYC,PAPI_TOT_INS ./app");
    let messages = outcome.messages();
    assert!(messages.len() == 1 && messages[0].contains("PAPI_library_init"), "{messages:?}");
}
