//! Traces of MPI programs replay, and have Score-P's records.

use tactus_tests::{MPICH, MPIS, Measured, Mpi, OPEN_MPI, Scratch};

use super::build;
use super::printed::{assert_lines, communicators, print, records};
use crate::replay::{Replayed, replay_with};

fn trace(scratch: &Scratch, mpi: Mpi, job: &str) -> (Measured, Replayed) {
    trace_with(scratch, mpi, job, "")
}

/// For a job that has bytes without events, so that its trace does not imply its profile.
fn trace_alone(scratch: &Scratch, mpi: Mpi, job: &str) -> (Measured, Replayed) {
    trace_with(scratch, mpi, job, "--no-profile")
}

fn trace_with(scratch: &Scratch, mpi: Mpi, job: &str, checks: &str) -> (Measured, Replayed) {
    let run = scratch.measure(&format!("SCOREP_ENABLE_TRACING=true {} {job}", mpi.run));
    let replayed = replay_with(scratch, &run.directory, checks);
    (run, replayed)
}

#[test]
fn one_sided_operations_complete_in_every_mode() {
    for mpi in MPIS {
        let scratch = build(mpi.cc, "windows.c", "");
        let (run, replayed) = trace(&scratch, mpi, "-n 2 ./app");
        assert_eq!((replayed["windows"], replayed["one-sided operations"]), (2, 22));
        assert_lines(&records(&scratch, &run, "RMA_"), include_str!("windows.txt"));
        let names = print(&scratch, &run, "-G", r#"s/^RMA_WIN .*Name: "([^"]*)".*/\1/p"#);
        assert_lines(&names, "halo\nMPI_Win_create window\nFailed calls");

        let run = scratch.measure(&format!("{} -n 2 ./app", mpi.run));
        let moved = |path| ["bytes_put", "bytes_get"].map(|metric| run.row(metric, path));
        assert_eq!(moved("main/fence/MPI_Put"), [[16.0, 20.0], [0.0; 2]]);
        assert_eq!(moved("main/lock/MPI_Get_accumulate"), [[0.0; 2], [8.0; 2]]);
        assert_eq!(moved("main/lock_all/MPI_Rget_accumulate"), [[4.0; 2]; 2]);
    }
}

#[test]
fn files_have_their_operations_and_none_of_mpis_own_calls() {
    for (mpi, options) in [(OPEN_MPI, "--mca io ompio"), (OPEN_MPI, "--mca io ^ompio"), (MPICH, "")]
    {
        let scratch = build(mpi.cc, "files.c", "");
        let (run, replayed) = trace(&scratch, mpi, &format!("{options} -n 2 ./app"));
        assert_eq!((replayed["files"], replayed["file operations"]), (3, 18));
        assert_lines(&records(&scratch, &run, "IO_"), include_str!("files.txt"));
        let found = run.profile.definitions();
        let is_mpi =
            |node: usize| found.regions[found.call_nodes[node].region].name.starts_with("MPI_");
        assert!(!found.call_nodes.iter().any(|it| it.parent.is_some_and(is_mpi)), "{}", run.tree());

        let run = scratch.measure(&format!("{} {options} -n 2 ./app", mpi.run));
        assert_eq!(run.row("io_bytes_written", "main/blocking/MPI_File_write_at_all"), [12.0, 0.0]);
        assert_eq!(run.row("io_bytes_read", "main/blocking/MPI_File_read"), [8.0; 2]);
        assert_eq!(run.row("io_bytes_written", "main/immediate/MPI_Wait"), [16.0; 2]);
        assert_eq!(run.row("io_bytes_read", "main/split/MPI_File_read_all_end"), [28.0; 2]);
    }
}

#[test]
fn every_communicator_is_one_definition() {
    for (mpi, groups) in MPIS.into_iter().zip(["default", "p2p,coll"]) {
        let scratch = build(mpi.cc, "communicators.c", "-pthread");
        let (run, replayed) =
            trace(&scratch, mpi, &format!("-n 4 env SCOREP_MPI_ENABLE_GROUPS={groups} ./app"));
        assert_eq!(replayed["messages"], 105);
        assert_lines(&communicators(&scratch, &run), include_str!("communicators.txt"));
    }
}

#[test]
fn topologies_are_in_the_profile_unless_switched_off() {
    let scratch = build(OPEN_MPI.cc, "communicators.c", "-pthread");
    let grids = |setting| {
        let run = scratch.measure(&format!("{setting} {} -n 4 ./app", OPEN_MPI.run));
        let names = run.profile.definitions().topologies.iter().map(|it| it.name.clone());
        names.filter(|name| name.contains("MPI")).collect::<Vec<_>>()
    };
    assert_eq!(grids(""), ["MPI_Cartesian_2x2", "Sub MPI_Cartesian_2", "Sub MPI_Cartesian_2"]);
    assert_eq!(grids("SCOREP_TOPOLOGY_MPI=false"), [""; 0]);
}

#[test]
fn messages_and_collectives_of_every_form_replay() {
    for mpi in MPIS {
        let (_, replayed) = trace(&build(mpi.cc, "messages.c", ""), mpi, "-n 2 ./app");
        assert_eq!((replayed["messages"], replayed["unfinished requests"]), (457, 0));
    }
    for (mpi, form) in
        [(OPEN_MPI, "-DBLOCKING"), (OPEN_MPI, "-DIMMEDIATE"), (MPICH, "-DPERSISTENT")]
    {
        let (_, replayed) = trace(&build(mpi.cc, "collectives.c", form), mpi, "-n 3 ./app");
        assert_eq!((replayed["collectives"], replayed["neighbourhood bytes"]), (35, 192), "{form}");
    }
    let (_, replayed) = trace(&build(MPICH.cc, "events.c", "-pthread"), MPICH, "-n 3 ./app newer");
    assert_eq!((replayed["messages"], replayed["collectives"]), (9, 3));
}

#[test]
fn what_is_made_during_a_pause_can_be_used_after_it() {
    for mpi in MPIS {
        let scratch = build(&format!("--user {}", mpi.cc), "pauses.c", "");
        let (run, replayed) = trace(&scratch, mpi, "-n 2 ./app");
        let kinds = ["messages", "requests", "one-sided operations", "file operations", "pauses"];
        assert_eq!(kinds.map(|kind| replayed[kind]), [2, 4, 2, 2, 2]);
        assert!(!run.tree().contains("MPI_Pcontrol"));
    }
}

#[test]
fn several_programs_with_different_groups_are_one_job() {
    for mpi in MPIS {
        let scratch = build(mpi.cc, "events.c", "-pthread");
        let job = "-n 1 ./app messages : -n 2 env SCOREP_MPI_ENABLE_GROUPS=coll ./other messages";
        scratch.ok("cp app other");
        let (run, replayed) = trace_alone(&scratch, mpi, job);
        assert_eq!((replayed["processes"], replayed["messages"]), (3, 0));
        assert_eq!(run.row("visits", "main/messages"), [1.0; 3]);
        assert_eq!(run.row("bytes_sent", "main/messages/MPI_Ssend"), [4.0, 0.0, 0.0]);
    }
}

/// Debian's MPICH cannot start processes.
#[test]
fn processes_outside_the_job_leave_the_trace_valid() {
    let run = "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 \
        --mca btl self,tcp --mca btl_tcp_if_include lo";
    let (mpi, scratch) = (Mpi { run, ..OPEN_MPI }, build(OPEN_MPI.cc, "outside.c", ""));
    scratch.quietly(&format!("{} $PROGRAMS/mpi/outside.c -o child", mpi.cc));
    let (run, replayed) = trace_alone(&scratch, mpi, "-n 2 -x SCOREP_MPI_ENABLE_GROUPS=all ./app");
    assert_eq!(replayed["messages"], 2);
    assert_eq!(run.row("bytes_sent", "main/MPI_Sendrecv_replace"), [8.0; 2]);
    assert_lines(
        &communicators(&scratch, &run),
        "MPI_COMM_SELF: self
        MPI_COMM_WORLD: [0, 1]
        ours: [0, 1]
        port: [0] [1]",
    );
}
