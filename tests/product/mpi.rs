//! MPI programs give the right visits and bytes, and behave as they do unmeasured.

use tactus_tests::{LEVELS, MPICH, MPIS, Measured, Mpi, OPEN_MPI, Scratch};

fn build(compiler: &str, source: &str, options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.quietly(&format!("scorep {compiler} $PROGRAMS/mpi/{source} {options} -o app"));
    scratch
}

fn measure(mpi: Mpi, ranks: u32, source: &str, options: &str) -> Measured {
    build(mpi.cc, source, options).measure(&format!("{} -n {ranks} ./app", mpi.run))
}

/// A line for each call path below `top` that has bytes, cut to some levels: the path, the bytes
/// that each rank sent, and those that it received.
fn bytes(run: &Measured, top: &str, levels: usize) -> Vec<String> {
    let (tree, mut names) = (run.tree(), Vec::new());
    let mut lines = Vec::new();
    for line in tree.lines() {
        names.truncate((line.len() - line.trim_start().len()) / 2);
        names.extend(line.trim_start().rsplit_once(' ').map(|(name, _visits)| name));
        let rows = ["bytes_sent", "bytes_received"].map(|it| run.row(it, &names.join("/")));
        if names[0] == top && rows.iter().flatten().any(|&bytes| bytes != 0.0) {
            let path = names[1..names.len().min(1 + levels)].join("/");
            lines.push(format!("{path} {:.0?} {:.0?}", rows[0], rows[1]));
        }
    }
    lines
}

#[track_caller]
fn assert_bytes(run: &Measured, top: &str, levels: usize, expected: &str) {
    let expected: Vec<_> = expected.trim().lines().map(str::trim).collect();
    let (expected, found) = (expected.join("\n"), bytes(run, top, levels).join("\n"));
    assert!(found == expected, "the bytes are\n{found}\nand should be\n{expected}");
}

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
fn fortran_gives_what_c_gives() {
    for mpi in MPIS {
        for (compiler, source, options, main, callbacks) in [
            (mpi.cc, "twin.c", "-O0", "main", "farewell 2"),
            (mpi.fc, "twin.F90", "-O0", "twin", "old_farewell 1\n    farewell 1"),
            (
                mpi.fc,
                "twin.F90",
                "-O2 -fno-inline -DUSE_MPI",
                "twin",
                "old_farewell 1\n    farewell 1",
            ),
        ] {
            let run = build(compiler, source, options).measure(&format!("{} -n 2 ./app", mpi.run));
            assert_eq!(run.stdout, "deleted 2\ndeleted 1\nfinalized T\n", "{compiler} {options}");
            run.assert_tree(&format!(
                "
{main} 2
  MPI_Init 2
  MPI_Comm_rank 2
  work 2
    MPI_Comm_rank 2
    MPI_Comm_size 2
    MPI_Irecv 2
    MPI_Isend 2
    MPI_Waitall 2
    MPI_Sendrecv 2
    MPI_Allreduce 2
    MPI_Gatherv 2
    MPI_Cart_create 2
    MPI_Cart_rank 2
    MPI_Comm_free 2
    MPI_File_open 2
    MPI_File_write_all 2
    MPI_File_close 2
  MPI_Finalize 2
    {callbacks}
  MPI_Finalized 2"
            ));
            assert_bytes(
                &run,
                main,
                2,
                "
                work/MPI_Isend [4, 8] [0, 0]
                work/MPI_Waitall [0, 0] [8, 4]
                work/MPI_Sendrecv [12, 12] [12, 12]
                work/MPI_Allreduce [16, 16] [16, 16]
                work/MPI_Gatherv [4, 8] [12, 0]",
            );
        }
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

#[test]
fn finalize_looks_real_and_the_work_after_it_is_measured() {
    for mpi in MPIS {
        let scratch = build(mpi.cc, "finalize.c", "-O2");
        let end_by = |how| scratch.measure(&format!("{} -n 2 ./app {how}", mpi.run));
        for how in ["buffered", "fork", "_exit", "exec"] {
            let run = end_by(how);
            assert_eq!(run.stdout, "finalized 1\n", "{how}");
            assert_eq!(run.row("visits", "main/afterwards"), [1.0, 1.0], "{how}");
        }
        assert_eq!(end_by("atexit").sum("visits", "end/MPI_Finalize"), 2.0);
        assert_eq!(end_by("destructor").sum("visits", "last/end/MPI_Finalize"), 2.0);
        assert_eq!(end_by("late").stdout, "finalized 1\nslept\n");

        let run = end_by("callbacks");
        scratch.quietly(&format!("{} $PROGRAMS/mpi/finalize.c -o plain", mpi.cc));
        assert_eq!(run.stdout, scratch.quietly(&format!("{} -n 2 ./plain callbacks", mpi.run)));
        assert_eq!(run.sum("visits", "main/end/MPI_Finalize/farewell/MPI_Allreduce"), 4.0);
    }
}

#[test]
fn a_library_may_initialise_mpi_before_we_have_started() {
    for mpi in MPIS {
        let scratch = Scratch::new();
        scratch.write(
            "early.c",
            "#include <mpi.h>\n__attribute__((constructor)) void early(void) { MPI_Init(0, 0); }",
        );
        scratch.write("app.c", "#include <mpi.h>\nint main(void) { return MPI_Finalize(); }");
        scratch.quietly(&format!("{} -shared -fPIC early.c -o libearly.so", mpi.cc));
        scratch
            .quietly(&format!("scorep {} app.c -Wl,--no-as-needed ./libearly.so -o app", mpi.cc));
        let run = scratch.measure(&format!("{} -n 2 ./app", mpi.run));
        assert_eq!(run.row("visits", "main/MPI_Finalize"), [1.0, 1.0]);
    }
}

#[test]
fn a_job_without_finalize_ends_and_says_why_it_has_no_profile() {
    let outcome =
        build(MPICH.cc, "finalize.c", "-O2").run(&format!("{} -n 1 ./app never", MPICH.run));
    assert_ne!(outcome.status, 124, "it hung");
    assert!(outcome.messages()[0].contains("without MPI_Finalize"), "{outcome:?}");
}

#[test]
fn errors_reach_the_program_unchanged() {
    for mpi in MPIS {
        let run = build(mpi.cxx, "errors.cpp", "-O2").measure(&format!("{} -n 1 ./app", mpi.run));
        assert_eq!(run.stdout, "4 errors\nfailed 1\ncaught\n");
        for escape in ["jumps", "throws"] {
            assert_eq!(run.sum("visits", &format!("main/{escape}/deeper/deeper/MPI_Barrier")), 1.0);
        }
        assert_bytes(
            &run,
            "main",
            2,
            "
            truncated/MPI_Send [8] [0]
            truncated/MPI_Ssend [16] [0]
            truncated/MPI_Waitall [0] [8]",
        );
    }
}

#[test]
fn threads_that_share_handles_keep_their_own_bytes() {
    for mpi in MPIS {
        let run = measure(mpi, 1, "threads.c", "-O2 -pthread");
        let sent = run.row("bytes_sent", "THREADS/talk/MPI_Issend");
        assert_eq!(sent.iter().sum::<f64>(), 5000.0 * 40.0);
        assert_eq!(run.row("bytes_received", "THREADS/talk/MPI_Wait"), sent);
        assert_eq!(run.sum("bytes_received", "THREADS/talk/MPI_Waitall"), 0.0);
    }
}

const PRELOAD: &str = "env LD_PRELOAD=$STAGE/lib/libtactus.so";

#[test]
fn an_mpi_that_is_loaded_and_closed_at_run_time_is_found() {
    for mpi in MPIS {
        let scratch = Scratch::new();
        scratch.quietly("gcc $PROGRAMS/mpi/loader.c -o loader");
        scratch.quietly(&format!("{} -shared -fPIC $PROGRAMS/mpi/hello.c -o hello.so", mpi.cc));
        for scope in ["", "global"] {
            let run =
                scratch.measure(&format!("{} -n 2 {PRELOAD} ./loader ./hello.so {scope}", mpi.run));
            assert_eq!(run.stdout, "2 ranks\n");
            assert_eq!(run.row("bytes_sent", "MPI_Allreduce"), [4.0, 4.0]);
        }
    }
}

#[test]
fn without_mpi_the_questions_get_no_and_other_calls_fail() {
    let outcome = build("gcc", "loader.c", "").ok("./app");
    assert_eq!(outcome.stdout, "failed 1\n");
    assert!(matches!(outcome.messages()[..], [only] if only.starts_with("MPI_Barrier was called")));
}

#[test]
fn an_unknown_mpi_is_timed_with_one_warning() {
    let scratch = Scratch::new();
    scratch.write("mpi.c", "int MPI_Init() { return 0; } int MPI_Finalize() { return 7; }");
    scratch.write(
        "app.c",
        "int MPI_Init(), MPI_Finalize(); int main() { MPI_Init(); return MPI_Finalize(); }",
    );
    scratch
        .quietly("gcc -shared -fPIC mpi.c -o libstub.so && scorep gcc app.c ./libstub.so -o app");
    let outcome = scratch.run("SCOREP_EXPERIMENT_DIRECTORY=run ./app");
    assert_eq!(outcome.status, 7);
    assert!(matches!(outcome.messages()[..], [only] if only.contains("libstub.so")), "{outcome:?}");
    scratch.profile_in("run").assert_tree("main 1\n  MPI_Init 1\n  MPI_Finalize 1");
}

#[test]
fn another_tool_works_before_and_after_us() {
    for mpi in MPIS {
        let scratch = Scratch::new();
        scratch.quietly(&format!("{} $PROGRAMS/mpi/hello.c -o app", mpi.cc));
        scratch.quietly(&format!("{} -shared -fPIC $PROGRAMS/mpi/tool.c -o tool.so", mpi.cc));
        for order in ["$STAGE/lib/libtactus.so:./tool.so", "./tool.so:$STAGE/lib/libtactus.so"] {
            let run = scratch.measure(&format!("{} -n 2 env LD_PRELOAD={order} ./app", mpi.run));
            assert_eq!(run.stdout, "2 ranks\nthe tool saw 2\n");
            assert_eq!(run.row("visits", "MPI_Allreduce"), [1.0, 1.0]);
        }
    }
}
