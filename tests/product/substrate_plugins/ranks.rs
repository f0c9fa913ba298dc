//! Substrate plugins in an MPI job.

use tactus_tests::{MPIS, OPEN_MPI, repository};

use super::{APP, BUILD, build_diary, built, calls, lines, with};

#[test]
fn every_call_between_ranks_gives_the_right_values() {
    for (mpi, size) in MPIS.into_iter().zip([6, 3]) {
        let scratch = built(&format!("{} -DWITH_MPI {APP}", mpi.cc));
        scratch
            .ok(&format!("{BUILD} $PROGRAMS/substrates/ranks.c -o libscorep_substrate_ranks.so"));
        let run = scratch.measure(&format!("{} {} -n {size} ./app", with("ranks"), mpi.run));
        assert_eq!(run.stdout, format!("checked {size}\n").repeat(2 * size));

        scratch.quietly(&format!("scorep gcc {APP}"));
        let alone = scratch.ok(&format!("{} MISUSE=1 ./app", with("ranks")));
        assert_eq!(alone.stdout, "checked 1\n".repeat(2));
        let failure = "a substrate plugin's bcast between ranks failed: there is no rank 1";
        assert_eq!(alone.messages(), [failure]);
    }
}

#[test]
fn messages_and_collectives_arrive_with_their_arguments() {
    let scratch = built(&format!("{} -DWITH_MPI {APP}", OPEN_MPI.cc));
    scratch.quietly(&format!(
        "{} {} -n 1 sh -c './app >0' : -n 1 sh -c './app >1'",
        with("a"),
        OPEN_MPI.run
    ));
    let [first, second] = ["0", "1"].map(|rank| scratch.read(rank));
    assert_eq!(
        lines(&first, "a: 0 >"),
        ["message peer 1 tag 7 bytes 12", "collective 1 root 1 sent 0 received 8"]
    );
    assert_eq!(
        lines(&second, "a: 0 >"),
        ["request known peer 0 tag 7 bytes 12", "collective 1 root 1 sent 16 received 8"]
    );
    assert!(
        first.contains(
            "enter MPI_Init\na: get_requirement 0\na: dump_manifest\na: init_mpp 0 of 2\n"
        )
    );
    assert!(second.contains("enter MPI_Init\na: get_requirement 0\na: init_mpp 1 of 2\n"));
    assert_eq!(lines(&first, "a: +paradigm "), ["MPI class 0 type 6"]);
}

#[test]
fn a_plugin_that_one_rank_lacks_is_dropped_on_all() {
    let scratch = built(&format!("{} -DWITH_MPI {APP}", OPEN_MPI.cc));
    build_diary(&scratch, "b", "'-DINIT=!!getenv(\"FAIL\")'");
    for (odd_one, cause) in [
        ("FAIL=1", "failed to start: its init returned 1"),
        ("SCOREP_SUBSTRATE_PLUGINS=a", "is not listed on every rank"),
    ] {
        for ranks in ["-n 2 ./app : -n 1 env ODD ./app", "-n 1 env ODD ./app : -n 2 ./app"] {
            let ranks = ranks.replace("ODD", odd_one);
            let outcome = scratch.ok(&format!("{} {} {ranks}", with("b,a"), OPEN_MPI.run));
            let warning = format!("SCOREP_SUBSTRATE_PLUGINS: b {cause}; measuring without it");
            assert_eq!(outcome.messages(), [warning]);
            let count = |call| outcome.stdout.matches(call).count();
            assert_eq!(
                [count("a: finalize"), count("b: init_mpp"), count("b: write_data")],
                [3, 0, 0]
            );
        }
    }
}

#[test]
fn the_example_finds_the_jobs_deepest_call() {
    let scratch = built(&format!("{} -DWITH_MPI {APP}", OPEN_MPI.cc));
    let example = repository().join("examples/plugins/c-substrate");
    scratch.ok(&format!("cp '{}'/* . && make CFLAGS='-Wall -Wextra -Werror'", example.display()));
    scratch.write(
        "deep.c",
        "#include <mpi.h>\nint down(int n) { return n ? down(n - 1) : 0; }\n\
         int main(void) { int rank; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank);\n\
           down(rank == 1 ? 9 : 3); return MPI_Finalize(); }",
    );
    scratch.quietly(&format!("scorep {} deep.c -o deep", OPEN_MPI.cc));
    let run = scratch.measure(&format!("{} {} -n 3 ./deep", with("deepest"), OPEN_MPI.run));
    assert_eq!(
        scratch.read(run.directory.join("deepest.txt")),
        "down is 11 calls deep on rank 1\n"
    );
}

#[test]
fn a_plugin_stays_alone_if_mpi_is_loaded_late() {
    let scratch = built("gcc $PROGRAMS/mpi/loader.c -o app");
    scratch.ok(&format!("{} -shared -fPIC $PROGRAMS/mpi/hello.c -o hello.so", OPEN_MPI.cc));
    let outcome = scratch.ok(&format!("{} {} -n 2 ./app ./hello.so", with("a"), OPEN_MPI.run));
    let [message] = outcome.messages()[..] else { panic!("{}", outcome.stderr) };
    assert!(message.contains("a takes each rank for a job of its own"), "{message}");
    let count = |call| outcome.stdout.matches(call).count();
    assert_eq!([count("init_mpp"), count("init_mpp 0 of 1"), count("a: finalize")], [2, 2, 2]);
    assert_eq!(scratch.names("scorep-").len(), 1);
}

#[test]
fn a_program_that_never_starts_its_mpi_is_a_job_of_one() {
    let scratch = built(&format!("{} -Wl,--no-as-needed {APP}", OPEN_MPI.cc));
    let run = scratch.measure(&format!("{} ./app", with("a")));
    let end = "exit main; get_requirement 0; dump_manifest; init_mpp 0 of 1; 0 program_end app";
    assert!(calls(&run.stdout, "a: ").contains(end), "{}", run.stdout);
}
