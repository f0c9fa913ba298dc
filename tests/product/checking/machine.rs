//! What `tactus plugin list` and `tactus doctor` say must be what runs then do.

use tactus_tests::Scratch;

use super::{section, with_plugins};

fn first_words<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    lines.iter().filter_map(|line| line.split_whitespace().next()).collect()
}

#[test]
fn listed_metrics_are_measured_without_a_warning() {
    let scratch = Scratch::new();
    scratch.ok("scorep gcc $PROGRAMS/calls.c -o calls");
    let list = scratch.quietly("tactus plugin list");
    let mut tried = Vec::new();
    for variable in ["SCOREP_METRIC_RUSAGE", "SCOREP_METRIC_PERF", "SCOREP_METRIC_PAPI"] {
        let mut lines = section(&list, &format!("{variable} (or {variable}_PER_PROCESS)"));
        assert!(!lines.is_empty(), "{list}");
        lines.retain(|line| !line.starts_with('(') && !line.starts_with("None"));
        for token in first_words(&lines).into_iter().take(12) {
            scratch.quietly(&format!("TACTUS_OVERHEAD_BUDGET=off {variable}='{token}' ./calls"));
            tried.push(token);
        }
    }
    assert!(tried.contains(&"ru_utime") && !tried.contains(&"ru_nswap"), "{list}");
    let all = scratch.quietly("tactus plugin list --all");
    let (_, unavailable) = all.split_once("Not available: Linux always leaves it at zero").unwrap();
    assert!(unavailable.contains("ru_nswap"), "{all}");
}

#[test]
fn plugins_are_listed_without_being_loaded() {
    let scratch = with_plugins();
    scratch.ok("cp libprobe.so libmisnamed.so && echo text >libtext.so && mkfifo libpipe.so");
    let list = scratch.quietly("FAULT=constructor LD_LIBRARY_PATH=/absent:. tactus plugin list");
    let metrics = section(&list, "SCOREP_METRIC_PLUGINS");
    let probes: Vec<_> = metrics.iter().filter(|line| line.starts_with("probe ")).collect();
    assert!(
        matches!(probes[..], [it] if it.ends_with("./libprobe.so (its metrics go in SCOREP_METRIC_PROBE)")),
        "{list}"
    );
    assert!(first_words(&metrics).contains(&"tactus_rusage"), "{list}");
    assert!(first_words(&section(&list, "SCOREP_SUBSTRATE_PLUGINS")).contains(&"probe"));
}

#[test]
fn the_doctor_tries_compilers_and_mpis() {
    let scratch = Scratch::new();
    let report = scratch.run("tactus doctor").stdout;
    for line in [
        "ok     the runtime, in /",
        "ok     the scorep on PATH is this one",
        "ok     gcc gives a profile, with --hooks=fentry",
        "ok     clang++ gives a profile, with --hooks=xray",
        "ok     gfortran gives a profile",
        "builds a measured program for Open MPI v",
        "builds a measured program for MPICH Version",
        "ok     clock_gettime: ",
        "metrics for SCOREP_METRIC_RUSAGE, such as ru_utime",
        "gives no warning",
    ] {
        assert!(report.contains(line), "{line}: {report}");
    }
    assert_eq!(scratch.names(""), [""; 0]);

    scratch.write("gcc", "#!/bin/sh\necho 'error: no licence' >&2; exit 1\n");
    let outcome = scratch.run("chmod +x gcc && PATH=$PWD $STAGE/bin/tactus doctor compilers MPI");
    let compilers = section(&outcome.stdout, "compilers");
    assert!(compilers[0].starts_with("FAULT  gcc: error: no licence"), "{outcome:?}");
    assert!(compilers[2].starts_with("no     no Fortran compiler is on PATH"));
    assert!(section(&outcome.stdout, "mpi")[0].starts_with("no     no mpicc"));
    assert_eq!(outcome.status, 1);
}

#[test]
fn the_doctor_agrees_with_runs_about_perf() {
    let scratch = Scratch::new();
    scratch.ok("scorep gcc $PROGRAMS/calls.c -o calls");
    let report = scratch.quietly("tactus doctor perf");
    for event in ["task-clock", "context-switches", "instructions"] {
        let line = report.lines().find(|line| line.contains(event)).unwrap();
        let run =
            scratch.ok(&format!("TACTUS_OVERHEAD_BUDGET=off SCOREP_METRIC_PERF={event} ./calls"));
        assert_eq!(line.starts_with("  ok"), run.messages().is_empty(), "{line}: {run:?}");
    }
}

#[test]
fn the_doctor_finds_mistakes_in_the_environment_and_moves_no_results() {
    let scratch = Scratch::new();
    for (setting, expected) in [
        ("SCOREP_EXPERIMENT_DIR=x", "did you mean SCOREP_EXPERIMENT_DIRECTORY?"),
        ("SCOREP_METRIC_RUSAGE=ru_time", "ru_time"),
        ("SCOREP_METRIC_PLUGINS=absent", "libabsent.so"),
        ("SCOREP_EXPERIMENT_DIRECTORY=absent/run", "cannot write in absent"),
    ] {
        let outcome = scratch.run(&format!("{setting} tactus doctor environment"));
        let lines = section(&outcome.stdout, "environment");
        assert!(matches!(lines[..], [it] if it.contains(expected)), "{outcome:?}");
        assert_eq!(outcome.status, 1);
    }
    scratch.ok(
        "mkdir run && SCOREP_VERBOSE=1 SCOREP_EXPERIMENT_DIRECTORY=./run tactus doctor environment",
    );
    assert_eq!(scratch.names(""), ["run"]);
}

#[test]
fn the_doctor_names_a_file_that_the_installation_lacks() {
    let outcome = Scratch::new().run(
        "cp -RP $STAGE copy && rm copy/lib/tactus/hooks.o && copy/bin/tactus doctor installation",
    );
    assert!(outcome.stdout.contains("/copy/lib/tactus/hooks.o\" is missing"), "{outcome:?}");
    assert!(outcome.stdout.contains("/copy/bin first to build with Tactus"));
    assert_eq!(outcome.status, 1);
}
