//! A substrate plugin gets MPI's events. `listener.c` writes a line for each call that has any.

use std::collections::{BTreeMap, BTreeSet};

use tactus_tests::{MPICH, MPIS, Measured, Mpi, Scratch};

const INIT: &str = "MPI_Init_thread; begin; create c0; create c1; \
    end kind=17 c0 root=-1 sent=0 received=0";
const FINALIZE: &str = "MPI_Finalize; begin; destroy c0; destroy c1; \
    end kind=18 c0 root=-1 sent=0 received=0";

/// Runs a scene of `events.c`, and returns the profile and each rank's lines.
fn listen(mpi: Mpi, ranks: usize, groups: &str, scene: &str) -> (Measured, Vec<String>) {
    let scratch = Scratch::new();
    scratch.quietly(
        "gcc -shared -fPIC -I$STAGE/include $PROGRAMS/mpi/listener.c \
         -o libscorep_substrate_listener.so",
    );
    scratch.quietly(&format!("scorep {} $PROGRAMS/mpi/events.c -pthread -o app", mpi.cc));
    let run = scratch.measure(&format!(
        "SCOREP_MPI_ENABLE_GROUPS='{groups}' SCOREP_SUBSTRATE_PLUGINS=listener LD_LIBRARY_PATH=. \
         {} -n {ranks} ./app {scene}",
        mpi.run
    ));
    (run, (0..ranks).map(|rank| scratch.read(format!("events.{rank}"))).collect())
}

/// Checks rank 0's calls between `MPI_Init` and `MPI_Finalize`, and that all ranks' events pair up.
#[track_caller]
fn assert_events(mpis: &[Mpi], groups: &str, scene: &str, expected: &str) {
    let lines = [INIT].into_iter().chain(expected.trim().lines().map(str::trim)).chain([FINALIZE]);
    let expected: String = lines.flat_map(|line| [line, "\n"]).collect();
    for &mpi in mpis {
        let (_, logs) = listen(mpi, 3, groups, scene);
        assert!(
            logs[0] == expected,
            "{}: the events are\n{}and should be\n{expected}",
            mpi.cc,
            logs[0]
        );
        assert_paired(&logs);
    }
}

/// Every request that starts ends once, and every send has its receive.
#[track_caller]
fn assert_paired(logs: &[String]) {
    let mut in_flight = BTreeMap::new();
    for (rank, log) in logs.iter().enumerate() {
        let mut open = BTreeMap::new();
        for event in log.lines().flat_map(|line| line.split("; ").skip(1)) {
            let words: Vec<_> = event.split(' ').collect();
            let (name, id) = (words[0], words[words.len() - 1]);
            let envelope = matches!(name, "send" | "isend" | "recv" | "irecv").then(|| {
                let peer = words[1]["peer=".len()..].parse().unwrap();
                // c1 is `MPI_COMM_SELF`.
                let rank = if words[2] == "c1" { 0 } else { rank };
                let ends = if name.ends_with("send") { (rank, peer) } else { (peer, rank) };
                (ends, words[2..5].join(" "))
            });
            let mut count = |envelope: Option<_>, change| {
                if let Some(envelope) = envelope {
                    *in_flight.entry(envelope).or_insert(0) += change;
                }
            };
            count(envelope.clone(), if name.ends_with("send") { 1 } else { -1 });
            match name {
                "isend" | "posted" | "ibegin" => {
                    assert_eq!(open.insert(id, envelope), None, "{event}")
                }
                "gone" | "irecv" | "iend" => assert!(open.remove(id).is_some(), "{event}"),
                "cancelled" => count(open.remove(id).expect(event), -1),
                _ => {}
            }
        }
        assert!(open.is_empty(), "rank {rank} leaves {open:?}");
    }
    in_flight.retain(|_, count| *count != 0);
    assert!(in_flight.is_empty(), "no partner: {in_flight:?}");
}

#[test]
fn messages_have_their_peers_tags_and_requests() {
    assert_events(
        &MPIS,
        "default",
        "messages",
        "
        MPI_Irecv; posted r0
        MPI_Ssend; send peer=1 c0 tag=10 bytes=4
        MPI_Wait; irecv peer=2 c0 tag=12 bytes=12 r0
        MPI_Sendrecv; send peer=1 c0 tag=0 bytes=8; recv peer=2 c0 tag=2 bytes=8
        MPI_Isend; isend peer=1 c0 tag=0 bytes=0 r1
        MPI_Isend; isend peer=1 c0 tag=1 bytes=4 r2
        MPI_Isend; isend peer=1 c0 tag=2 bytes=8 r3
        MPI_Recv; recv peer=2 c0 tag=0 bytes=0
        MPI_Recv; recv peer=2 c0 tag=1 bytes=4
        MPI_Recv; recv peer=2 c0 tag=2 bytes=8
        MPI_Waitall; gone r1; gone r2; gone r3
        MPI_Startall; posted r4; isend peer=1 c0 tag=4 bytes=16 r5
        MPI_Testall; irecv peer=2 c0 tag=4 bytes=16 r4; gone r5
        MPI_Startall; posted r4; isend peer=1 c0 tag=4 bytes=16 r5
        MPI_Testall; irecv peer=2 c0 tag=4 bytes=16 r4; gone r5
        MPI_Irecv; posted r6
        MPI_Waitany; cancelled r6",
    );
}

#[test]
fn collectives_have_their_kinds_roots_and_bytes() {
    assert_events(&MPIS, "default", "collectives", "
        MPI_Barrier; begin; end kind=0 c0 root=-1 sent=0 received=0
        MPI_Bcast; begin; end kind=1 c0 root=1 sent=0 received=4
        MPI_Gather; begin; end kind=2 c0 root=0 sent=4 received=12
        MPI_Gatherv; begin; end kind=3 c0 root=0 sent=4 received=24
        MPI_Scatter; begin; end kind=4 c0 root=2 sent=0 received=4
        MPI_Scatterv; begin; end kind=5 c0 root=0 sent=24 received=4
        MPI_Allgather; begin; end kind=6 c0 root=-1 sent=12 received=12
        MPI_Allgatherv; begin; end kind=7 c0 root=-1 sent=12 received=24
        MPI_Alltoall; begin; end kind=8 c0 root=-1 sent=12 received=12
        MPI_Alltoallv; begin; end kind=9 c0 root=-1 sent=24 received=12
        MPI_Alltoallw; begin; end kind=10 c0 root=-1 sent=12 received=12
        MPI_Allreduce; begin; end kind=11 c0 root=-1 sent=12 received=12
        MPI_Reduce; begin; end kind=12 c0 root=2 sent=4 received=0
        MPI_Reduce_scatter; begin; end kind=13 c0 root=-1 sent=12 received=12
        MPI_Reduce_scatter_block; begin; end kind=14 c0 root=-1 sent=12 received=12
        MPI_Scan; begin; end kind=15 c0 root=-1 sent=12 received=4
        MPI_Exscan; begin; end kind=16 c0 root=-1 sent=8 received=0
        MPI_Ibarrier; ibegin r0
        MPI_Ibcast; ibegin r1
        MPI_Waitall; iend kind=0 c0 root=-1 sent=0 received=0 r0; iend kind=1 c0 root=0 sent=24 received=8 r1");
}

#[test]
fn a_communicator_has_an_id_of_its_own() {
    assert_events(
        &MPIS,
        "default",
        "communicators",
        "
        MPI_Comm_dup; begin; create c2; end kind=17 c0 root=-1 sent=0 received=0
        MPI_Sendrecv_replace; send peer=1 c2 tag=0 bytes=4; recv peer=2 c2 tag=0 bytes=4
        MPI_Comm_free; begin; destroy c2; end kind=18 c2 root=-1 sent=0 received=0
        MPI_Comm_dup; begin; create c3; end kind=17 c0 root=-1 sent=0 received=0
        MPI_Sendrecv_replace; send peer=1 c3 tag=0 bytes=4; recv peer=2 c3 tag=0 bytes=4
        MPI_Comm_free; begin; destroy c3; end kind=18 c3 root=-1 sent=0 received=0
        MPI_Comm_idup; ibegin r0
        MPI_Wait; create c4; iend kind=17 c0 root=-1 sent=0 received=0 r0
        MPI_Comm_free; begin; destroy c4; end kind=18 c4 root=-1 sent=0 received=0
        MPI_Comm_split; begin; create c5; end kind=17 c0 root=-1 sent=0 received=0
        MPI_Intercomm_create; begin; create c6; end kind=17 c6 root=-1 sent=0 received=0
        MPI_Bcast; begin; end kind=1 c6 root=-2 sent=4 received=0
        MPI_Bcast; begin; end kind=1 c6 root=-3 sent=0 received=0
        MPI_Bcast; begin; end kind=1 c6 root=0 sent=0 received=4
        MPI_Comm_split; begin; end kind=17 c0 root=-1 sent=0 received=0",
    );
}

#[test]
fn a_group_that_is_off_has_no_events_but_its_communicators_are_told_apart() {
    assert_events(
        &MPIS,
        "env,p2p",
        "communicators",
        "
        MPI_Sendrecv_replace; send peer=1 c2 tag=0 bytes=4; recv peer=2 c2 tag=0 bytes=4
        MPI_Sendrecv_replace; send peer=1 c3 tag=0 bytes=4; recv peer=2 c3 tag=0 bytes=4",
    );
}

#[test]
fn so_are_those_that_callbacks_make_and_free() {
    assert_events(
        &MPIS,
        "env,coll",
        "callbacks",
        "
        MPI_Barrier; begin; end kind=0 c2 root=-1 sent=0 received=0
        MPI_Barrier; begin; end kind=0 c3 root=-1 sent=0 received=0",
    );
}

#[test]
fn a_matched_receive_is_posted_by_its_probe() {
    assert_events(
        &MPIS,
        "env,p2p",
        "matched",
        "
        MPI_Isend; isend peer=1 c2 tag=1 bytes=4 r0
        MPI_Isend; isend peer=1 c0 tag=2 bytes=8 r1
        MPI_Mprobe; posted r2
        MPI_Mrecv; irecv peer=2 c2 tag=1 bytes=4 r2
        MPI_Improbe; posted r3
        MPI_Waitall; gone r0; gone r1; irecv peer=2 c0 tag=2 bytes=8 r3",
    );
}

#[test]
fn a_request_that_is_freed_under_way_still_ends() {
    for mpi in MPIS {
        let (run, logs) = listen(mpi, 3, "env,p2p", "freed");
        assert_paired(&logs);
        let frees: Vec<_> =
            logs[0].lines().filter(|it| it.starts_with("MPI_Request_free")).collect();
        assert_eq!(frees[0], "MPI_Request_free; gone r2");
        assert!(logs[0].contains("irecv peer=2 c0 tag=1 bytes=4 r0"), "{}", logs[0]);
        assert_eq!(frees[1], "MPI_Request_free; irecv peer=2 c0 tag=2 bytes=8 r1");
        assert_eq!(frees[2], "MPI_Request_free; cancelled r3");
        assert_eq!(run.row("bytes_received", "main/freed/MPI_Request_free"), [8.0; 3]);
        assert_eq!(run.row("bytes_received", "main/MPI_Finalize"), [4.0; 3]);
    }
}

#[test]
fn a_message_may_be_larger_than_any_count() {
    for mpi in MPIS {
        let (run, logs) = listen(mpi, 1, "p2p", "large");
        let line = |bytes: u64| {
            format!(
                "MPI_Sendrecv; send peer=0 c0 tag=0 bytes={bytes}; recv peer=0 c0 tag=0 bytes={bytes}\n"
            )
        };
        let bytes = (1 << 32) + (1 << 16);
        assert_eq!(logs[0], line(bytes) + &line(12));
        assert_eq!(run.sum("bytes_received", "main/large/MPI_Sendrecv"), (bytes + 12) as f64);
    }
}

#[test]
fn xreqtest_tells_of_the_requests_that_stay_open() {
    assert_events(
        &MPIS,
        "default,xreqtest",
        "polling",
        "
        MPI_Irecv; posted r0
        MPI_Irecv; posted r1
        MPI_Testany; tested r0; tested r1
        MPI_Send; send peer=0 c1 tag=2 bytes=4
        MPI_Waitany; tested r0; irecv peer=0 c1 tag=2 bytes=4 r1
        MPI_Send; send peer=0 c1 tag=1 bytes=4
        MPI_Wait; irecv peer=0 c1 tag=1 bytes=4 r0",
    );
}

#[test]
fn a_call_that_fails_ends_what_it_began_and_raises_no_other_error() {
    assert_events(
        &MPIS,
        "env,p2p,coll,cg",
        "errors",
        "
        MPI_Comm_dup; begin; create c2; end kind=17 c0 root=-1 sent=0 received=0
        MPI_Isend; isend peer=1 c2 tag=0 bytes=4 r0; cancelled r0
        MPI_Bcast; begin; end kind=1 c1 root=-1 sent=0 received=0
        MPI_Ibcast; ibegin r1; cancelled r1",
    );
}

#[test]
fn the_calls_of_mpi_4_have_events() {
    assert_events(
        &[MPICH],
        "default",
        "newer",
        "
        MPI_Isendrecv; isend peer=1 c0 tag=1 bytes=4 r0; posted r1
        MPI_Wait; gone r0; irecv peer=2 c0 tag=1 bytes=4 r1
        MPI_Sendrecv_c; send peer=1 c0 tag=2 bytes=8; recv peer=2 c0 tag=2 bytes=8
        MPI_Startall; isend peer=1 c0 tag=3 bytes=24 r2; posted r3; ibegin r4
        MPI_Waitall; gone r2; irecv peer=2 c0 tag=3 bytes=24 r3; \
            iend kind=11 c0 root=-1 sent=12 received=12 r4",
    );
}

#[test]
fn threads_keep_their_own_requests_and_communicators() {
    for mpi in MPIS {
        let (run, logs) = listen(mpi, 1, "default", "threads");
        assert_paired(&logs);
        let sends = logs[0].lines().filter(|line| line.starts_with("MPI_Isend"));
        let communicators: BTreeSet<_> = sends.map(|line| line.split(' ').nth(3)).collect();
        assert_eq!(communicators.len(), 400);
        assert_eq!(run.sum("bytes_received", "THREADS/talk/MPI_Wait"), 100.0 * 24.0);
    }
}
