//! What substrate plugins hear of annotations, threads, windows and files.
//!
//! The chronicles are those that the same plugin writes under Score-P 8.4, but for its topology of
//! processes and threads, and the place of topologies among the definitions.

use tactus_tests::{C_COMPILERS, MPICH, MPIS, Scratch};

const BUILD: &str = "gcc -fPIC -shared -I$STAGE/include";
const CHRONICLE: &str = "LD_LIBRARY_PATH=$PWD SCOREP_SUBSTRATE_PLUGINS=chronicle";
const EXTENDED: &str = "LD_LIBRARY_PATH=$PWD SCOREP_SUBSTRATE_PLUGINS=extended";

fn built(plugin: &str, compiler: &str, program: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.quietly(&format!(
        "{BUILD} $PROGRAMS/substrates/{plugin}.c -o libscorep_substrate_{plugin}.so && \
         scorep {compiler} $PROGRAMS/substrates/{program}.c -o app"
    ));
    scratch
}

/// One metric for each synchronicity and scope, with the values 10 to 13. Returns their settings.
pub fn build_meters(scratch: &Scratch) -> String {
    let mut settings = String::from("SCOREP_METRIC_PLUGINS=m0,m1,m2,m3");
    for (sync, scope) in ["PER_THREAD", "PER_PROCESS", "PER_HOST", "ONCE"].iter().enumerate() {
        scratch.ok(&format!(
            "{BUILD} -DNAME=m{sync} -DSYNC={sync} -DPER=SCOREP_METRIC_{scope} -DVALUE=1{sync} \
             $PROGRAMS/substrates/meter.c -o libm{sync}.so"
        ));
        settings += &format!(" SCOREP_METRIC_M{sync}=n{sync}");
    }
    settings
}

/// Rank 0's lines that begin so, without that beginning, and without the visits of some regions.
fn chronicle(scratch: &Scratch, beginning: &str, left_out: &[&str]) -> String {
    let text = scratch.read("chronicle.0");
    let is_left_out = |line: &&str| {
        let region = line.strip_prefix("enter ").or(line.strip_prefix("exit "));
        region.is_some_and(|region| left_out.iter().any(|name| region.starts_with(name)))
    };
    let lines = text.lines().filter_map(|line| line.strip_prefix(beginning));
    lines.filter(|line| !is_left_out(line)).collect::<Vec<_>>().join("; ")
}

#[test]
fn annotations() {
    let scratch = built("chronicle", "--user --nocompiler gcc", "annotated");
    scratch.quietly(&format!("{CHRONICLE} ./app"));
    let expected = "new_task T0; activate -1 0; enter solve; parameter shift(0) -3; \
        parameter order(1) 1099511627776; parameter method(2) jacobi; signed debt(0 2 4 0 2 1) -5; \
        unsigned cells(1 2 4 0 2 1) 6; double error(2 2 4 0 2 1) 0.25; exit solve; \
        rewind_point attempt; rewind_check attempt 1; rewind_point attempt; rewind_check attempt 0; \
        off MEASUREMENT OFF; on MEASUREMENT OFF; deactivate -1";
    assert_eq!(chronicle(&scratch, "0 ", &[]), expected);
    assert_eq!(chronicle(&scratch, "+ ", &[]), "topology; coordinates");

    let outcome = scratch.ok(&format!("IN_PAUSES=1 {CHRONICLE} ./app"));
    assert_eq!(
        outcome.messages(),
        [
            "SCOREP_SUBSTRATE_PLUGINS: chronicle asks for events while recording is off, and gets none"
        ]
    );
    assert_eq!(chronicle(&scratch, "0 ", &[]), expected);
}

#[test]
fn a_tasks_region_is_neither_entered_nor_left() {
    let scratch = built("chronicle", "--nocompiler gcc -g -fopenmp", "tasks");
    scratch.quietly(&format!("{CHRONICLE} ./app"));
    assert_eq!(
        chronicle(&scratch, "0 ", &["omp_", "!$omp create", "!$omp taskwait", "!$omp implicit"]),
        "new_task T0; activate -1 0; fork 8 1 1; team_begin 8 C0; enter !$omp parallel @tasks.c:8; \
         task_create 8 C0 0 1; new_task T1; task_begin !$omp task @tasks.c:10 8 C0 0 1 T1; \
         task_create 8 C0 0 2; new_task T2; task_begin !$omp task @tasks.c:12 8 C0 0 2 T2; \
         acquire 8 L0 1; release 8 L0 1; task_end !$omp task @tasks.c:12 8 C0 0 2 T2; old_task T2; \
         task_switch 8 C0 0 1 T1; task_end !$omp task @tasks.c:10 8 C0 0 1 T1; old_task T1; \
         task_switch 8 C0 0 0 T0; exit !$omp parallel @tasks.c:8; team_end 8 C0; join 8; deactivate -1"
    );
}

#[test]
fn untied_tasks_begin_and_end_once_with_one_handle() {
    for compiler in C_COMPILERS {
        let scratch = built("chronicle", &format!("--nocompiler {compiler} -fopenmp"), "untied");
        scratch.quietly(&format!("{CHRONICLE} ./app"));
        let text = scratch.read("chronicle.0");
        let handles = |event: &str| {
            let lines = text.lines().filter(|line| line.split(' ').nth(1) == Some(event));
            let mut handles: Vec<_> = lines.filter_map(|line| line.rsplit(' ').next()).collect();
            handles.sort_unstable();
            handles
        };
        let mut begun = handles("task_begin");
        assert_eq!([handles("task_end"), handles("old_task")], [begun.clone(), begun.clone()]);
        begun.dedup();
        assert_eq!(begun.len(), 20);
        assert!(!text.contains("enter !$omp task ") && !text.contains("exit !$omp task "));
        assert_eq!(handles("enter"), handles("exit"));
    }
}

#[test]
fn pthreads() {
    let scratch = built("chronicle", "--nocompiler --thread=pthread gcc -pthread", "threads");
    scratch.quietly(&format!("{CHRONICLE} ./app"));
    assert_eq!(
        ["0 ", "1 ", "2 "].map(|location| chronicle(&scratch, location, &["pthread_"])),
        [
            "new_task T0; activate -1 0; thread_create 9 C0 1; thread_wait 9 C0 1; deactivate -1",
            "new_task T1; activate 0 1; thread_begin 9 C0 1; thread_create 9 C0 2; \
             thread_wait 9 C0 2; thread_end 9 C0 1; deactivate 0",
            "new_task T2; activate 1 2; thread_begin 9 C0 2; acquire 9 L0 1; release 9 L0 1; \
             thread_end 9 C0 2; deactivate 1",
        ]
    );
}

#[test]
fn windows_and_files() {
    for mpi in MPIS {
        let scratch = built("chronicle", &format!("--nocompiler {}", mpi.cc), "one_sided");
        scratch.quietly(&format!("{CHRONICLE} {} -n 2 ./app", mpi.run));
        assert_eq!(
            chronicle(&scratch, "0 ", &["MPI_"]),
            "new_task T0; activate -1 0; rma_begin 1; win_create W0; rma_end 17 1 W0 -1 0 0; \
             rma_begin 3; rma_end 0 3 W0 -1 0 0; put W0 1 8 Q0; \
             rma_begin 3; complete W0 Q0; rma_end 0 3 W0 -1 0 0; \
             request_lock W0 1 0 1; get W0 1 4 Q1; complete W0 Q1; complete_remote W0 Q1; \
             release_lock W0 1 0; group_sync 1 W0 G0; group_sync 1 W0 G0; atomic W0 1 0 12 0 Q2; \
             complete W0 Q2; group_sync 3 W0 G0; group_sync 3 W0 G0; \
             rma_begin 1; win_destroy W0; rma_end 18 1 W0 -1 0 0; \
             open H0 3 1 0; io_begin H0 1 2 16 Q3 0; io_complete H0 1 16 Q3; seek H0 4 0 4; \
             io_begin H0 0 1 8 Q4 -1; io_issued H0 Q4; io_complete H0 0 8 Q4; close H0; \
             delete 2 F0; deactivate -1"
        );
        assert_eq!(chronicle(&scratch, "+ ", &[]), "topology; coordinates");
    }
}

#[test]
fn the_extension_gives_events_or_steps_and_definitions() {
    let scratch = built("extended", "--user --nocompiler gcc", "annotated");
    for (setting, counts) in [("", "1 visits and 0 steps"), ("STEPS=1", "0 visits and 1 steps")] {
        assert_eq!(
            scratch.quietly(&format!("{setting} {EXTENDED} ./app")),
            format!(
                "created 0 Master thread\nparameter 0 is -3\nended 0\nparameter 0: shift\n\
                 parameter 1: order\nparameter 2: method\ntopology grid of 2\n{counts}\n"
            )
        );
    }
}

#[test]
fn the_extension_gives_samples_on_the_ranks_that_take_them() {
    let scratch = built("extended", &format!("--nocompiler {}", MPICH.cc), "one_sided");
    let settings = build_meters(&scratch);
    scratch.quietly(&format!(
        "{settings} {EXTENDED} {} -outfile-pattern out.%r -n 2 ./app",
        MPICH.run
    ));
    for rank in 0..2 {
        let output = scratch.read(format!("out.{rank}"));
        assert!(output.contains(&format!("joined {rank} of 2\n")), "{output}");
        let visits: u32 =
            output.lines().last().unwrap().split(' ').next().unwrap().parse().unwrap();
        let events = 2 * visits;
        // The process's is read at its start and end too. The host's begins within `MPI_Init`.
        let counts = if rank == 0 { [0, events + 2, events + 1, 1] } else { [0, events + 2, 0, 0] };
        for (sync, count) in counts.into_iter().enumerate() {
            let (kind, value) = if count > 0 { (sync, 10 + sync) } else { (0, 0) };
            let line =
                format!("n{sync}: kind {sync}, {count} samples of kind {kind} and value {value}\n");
            assert!(output.contains(&line), "{line}{output}");
        }
    }
}

#[test]
fn only_a_plugin_that_says_so_lets_the_governor_act() {
    let scratch = built("extended", "gcc -O2", "busy");
    scratch.ok(&format!(
        "{BUILD} $PROGRAMS/../../examples/plugins/c-substrate/deepest.c -o libscorep_substrate_deepest.so"
    ));
    let visits = |plugins: &str| {
        scratch.ok(&format!("{EXTENDED}{plugins} SCOREP_EXPERIMENT_DIRECTORY=out ./app 5000000"));
        scratch.profile_in("out").sum("visits", "main/tiny")
    };
    assert!(visits("") < 5e6);
    assert_eq!(visits(",deepest"), 5e6);
}
