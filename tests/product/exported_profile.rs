//! The profile substrate gives the same result through the C interface as linked in.

mod trace;

use tactus_formats::cube::{Definitions, marks};
use tactus_tests::{MPICH, MPIS, Measured, Scratch};

const AS_PLUGIN: &str = "export LD_LIBRARY_PATH=$STAGE/lib SCOREP_ENABLE_PROFILING=false \
                         SCOREP_SUBSTRATE_PLUGINS=tactus_profile;";

/// With the name of the visit's cost, but not its value.
fn definitions(run: &Measured) -> Definitions {
    let mut definitions = run.profile.definitions().clone();
    let cost = definitions.attributes.iter_mut().find(|(name, _)| name == marks::VISIT_COST);
    cost.expect("the profile has the cost of a visit").1.clear();
    definitions
}

/// Runs the line both ways, and compares all but what differs from run to run.
#[track_caller]
fn measure_both(scratch: &Scratch, line: &str) -> [Measured; 2] {
    let runs = [scratch.measure(line), scratch.measure(&format!("{AS_PLUGIN} {line}"))];
    let [linked, loaded] = &runs;
    assert_eq!(loaded.stdout, linked.stdout);
    assert_eq!(loaded.tree(), linked.tree());
    assert_eq!(definitions(loaded), definitions(linked));
    assert!(scratch.read(loaded.directory.join("MANIFEST.md")).contains("profile.cubex"));
    runs
}

#[test]
fn threads_and_metrics() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc -O2 -fopenmp $PROGRAMS/teams.c -o app");
    for run in measure_both(&scratch, "SCOREP_METRIC_RUSAGE=ru_nvcsw ./app 'an argument'") {
        assert_eq!(run.row("visits", "main/phases"), [2.0, 0.0, 0.0]);
        assert!(run.sum("time", "main/nap") >= 0.6);
        assert!(run.sum("ru_nvcsw", "main/nap") >= 1.0);
    }
}

#[test]
fn ranks_and_their_bytes() {
    for mpi in MPIS {
        let scratch = Scratch::new();
        scratch.quietly(&format!("scorep {} $PROGRAMS/mpi/hello.c -o app", mpi.cc));
        let [linked, loaded] = measure_both(&scratch, &format!("{} -n 4 ./app", mpi.run));
        for metric in ["visits", "bytes_sent", "bytes_received"] {
            let row = loaded.row(metric, "main/MPI_Allreduce");
            assert_eq!(row, linked.row(metric, "main/MPI_Allreduce"));
            assert!(row.len() == 4 && !row.contains(&0.0), "{metric}: {row:?}");
        }
    }
}

#[test]
fn its_warning_reaches_the_user_once_for_the_job() {
    let scratch = Scratch::new();
    scratch.quietly(&format!("scorep {} $PROGRAMS/mpi/hello.c -o app", MPICH.cc));
    let line = format!("SCOREP_PROFILING_BASE_NAME=no/such {} -n 2 ./app", MPICH.run);
    let (linked, loaded) = (scratch.ok(&line), scratch.ok(&format!("{AS_PLUGIN} {line}")));
    assert_eq!(loaded.messages().len(), 1, "{}", loaded.stderr);
    assert_eq!(loaded.messages(), linked.messages());
}

#[test]
fn annotations_and_topologies() {
    let scratch = Scratch::new();
    scratch.quietly("scorep --user gcc $PROGRAMS/substrates/annotated.c -o app");
    let [_, loaded] = measure_both(&scratch, "./app");
    let definitions = format!("{:?}", loaded.profile.definitions());
    assert!(definitions.contains("jacobi") && definitions.contains("grid"), "{definitions}");
    assert_eq!(loaded.sum("error", "main/solve"), 0.25);
}
