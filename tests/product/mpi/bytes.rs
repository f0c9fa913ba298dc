//! The calls and bytes that correct programs must give.

use tactus_tests::{LEVELS, MPICH, MPIS, OPEN_MPI};

use super::{assert_bytes, build, measure};

#[test]
fn messages_count_where_they_start_and_where_they_complete() {
    for (mpi, level) in MPIS.into_iter().flat_map(|mpi| LEVELS.map(|level| (mpi, level))) {
        let run = measure(mpi, 2, "messages.c", level);
        assert_bytes(
            &run,
            "main",
            2,
            "
            blocking/MPI_Send [8, 0] [0, 0]
            blocking/MPI_Ssend [24, 0] [0, 0]
            blocking/MPI_Recv [0, 0] [0, 32]
            exchange/MPI_Sendrecv [4, 8] [8, 4]
            exchange/MPI_Sendrecv_replace [20, 0] [0, 20]
            derived/MPI_Isend [48, 0] [0, 0]
            derived/MPI_Wait [0, 0] [0, 48]
            completions/MPI_Send [216, 0] [0, 0]
            completions/MPI_Wait [0, 0] [0, 24]
            completions/MPI_Waitall [0, 0] [0, 24]
            completions/MPI_Waitany [0, 0] [0, 24]
            completions/MPI_Waitsome [0, 0] [0, 24]
            completions/MPI_Test [0, 0] [0, 24]
            completions/MPI_Testall [0, 0] [0, 24]
            completions/MPI_Testany [0, 0] [0, 24]
            completions/MPI_Testsome [0, 0] [0, 24]
            completions/MPI_Request_get_status [0, 0] [0, 24]
            many/MPI_Isend [800, 800] [0, 0]
            many/MPI_Waitall [0, 0] [800, 800]
            persistent/MPI_Startall [12, 24] [0, 0]
            persistent/MPI_Waitall [0, 0] [24, 12]
            persistent/MPI_Start [4, 8] [0, 0]
            persistent/MPI_Wait [0, 0] [8, 4]
            buffered/MPI_Start [300000, 0] [0, 0]
            buffered/MPI_Recv [0, 0] [0, 300000]
            matched/MPI_Send [28, 0] [0, 0]
            matched/MPI_Mrecv [0, 0] [0, 12]
            matched/MPI_Wait [0, 0] [0, 16]
            abandoned/MPI_Isend [24, 24] [0, 0]
            abandoned/MPI_Recv [0, 0] [24, 24]",
        );
        assert_eq!(run.row("visits", "main/many/MPI_Irecv"), [200.0, 200.0]);
        assert_eq!(run.locations(), ["MPI Rank 0/Master thread", "MPI Rank 1/Master thread"]);
    }
}

#[test]
fn the_messages_of_mpi_4_count_too() {
    assert_bytes(
        &measure(MPICH, 2, "mpi4.c", "-O2"),
        "main",
        1,
        "
        MPI_Sendrecv_c [4, 8] [8, 4]
        MPI_Isendrecv [12, 12] [0, 0]
        MPI_Wait [0, 0] [12, 12]
        MPI_Start [32, 0] [0, 0]
        MPI_Waitall [0, 0] [0, 32]",
    );
}

#[test]
fn every_form_of_a_collective_has_the_same_bytes() {
    for (mpi, form, counted_in) in [
        (OPEN_MPI, "BLOCKING", "MPI_Bcast"),
        (OPEN_MPI, "IMMEDIATE", "MPI_Wait"),
        (MPICH, "BLOCKING", "MPI_Bcast"),
        (MPICH, "IMMEDIATE", "MPI_Wait"),
        (MPICH, "PERSISTENT", "MPI_Wait"),
        (MPICH, "LARGE", "MPI_Bcast_c"),
    ] {
        let run = measure(mpi, 3, "collectives.c", &format!("-O2 -D{form}"));
        assert_eq!(run.sum("bytes_sent", &format!("main/bcast/{counted_in}")), 24.0);
        assert_bytes(
            &run,
            "main",
            1,
            "
            bcast [0, 24, 0] [8, 8, 8]
            scatter [0, 24, 0] [8, 8, 8]
            scatter_in_place [0, 16, 0] [8, 0, 8]
            scatterv [0, 24, 0] [4, 8, 12]
            gather [8, 8, 8] [0, 24, 0]
            gatherv_in_place [4, 0, 12] [0, 16, 0]
            reduce [8, 8, 8] [0, 24, 0]
            reduce_in_place [8, 0, 8] [0, 16, 0]
            allgather [24, 24, 24] [24, 24, 24]
            allgatherv [12, 24, 36] [24, 24, 24]
            allgatherv_in_place [8, 16, 24] [20, 16, 12]
            allreduce [24, 24, 24] [24, 24, 24]
            allreduce_in_place [16, 16, 16] [16, 16, 16]
            alltoall [24, 24, 24] [24, 24, 24]
            alltoallv [24, 24, 24] [12, 24, 36]
            alltoallv_in_place [20, 24, 28] [20, 24, 28]
            alltoallw [33, 33, 33] [3, 24, 72]
            reduce_scatter [24, 24, 24] [12, 24, 36]
            reduce_scatter_in_place [16, 16, 16] [16, 16, 16]
            scan [24, 16, 8] [8, 16, 24]
            scan_in_place [16, 8, 0] [0, 8, 16]
            exscan [16, 8, 0] [0, 8, 16]
            alone [8, 8, 8] [8, 8, 8]
            inter_bcast [8, 0, 0] [0, 0, 8]
            inter_gather [0, 0, 8] [8, 0, 0]
            inter_allgather [8, 8, 16] [8, 8, 16]
            on_line [8, 16, 8] [8, 16, 8]
            on_star [16, 8, 8] [16, 8, 8]
            on_arrows [32, 0, 0] [0, 8, 24]",
        );
    }
}

#[test]
fn groups_choose_the_calls_and_their_bytes() {
    let scratch = build(MPICH.cc, "messages.c", "-O2");
    let with = |groups| {
        scratch.measure(&format!("SCOREP_MPI_ENABLE_GROUPS={groups} {} -n 2 ./app", MPICH.run))
    };
    let run = with("default,~p2p,type");
    assert_eq!(run.sum("visits", "main/derived/MPI_Type_vector"), 2.0);
    assert_eq!(run.sum("visits", "main/derived/MPI_Wait"), 2.0);
    assert!(!run.tree().contains("send"), "{}", run.tree());
    assert_bytes(&run, "main", 2, "");

    let run = with("p2p");
    assert!(!run.tree().contains("MPI_Init"), "{}", run.tree());
    assert_eq!(run.row("bytes_received", "main/derived/MPI_Wait"), [0.0, 48.0]);
    let region = run.region("MPI_Send");
    assert_eq!([&region.file, &region.paradigm, &region.role], ["MPI", "mpi", "point2point"]);
}
