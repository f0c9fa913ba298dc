//! The example plugins, built and run on programs whose values are known.

use tactus_tests::{MPICH, MPIS, Scratch, repository, stage};

/// Builds an example of the workspace, and copies its library into the scratch directory.
fn build_with_cargo(scratch: &Scratch, package: &str, library: &str) {
    let (checkout, target) = (repository().display(), stage().with_file_name("debug"));
    scratch.ok(&format!("cd '{checkout}' && cargo build --offline --package {package}"));
    scratch.ok(&format!("cp '{}' .", target.join(library).display()));
}

#[test]
fn the_c_metric_gives_each_function_its_writes() {
    let scratch = Scratch::new();
    let example = repository().join("examples/plugins/c-metric");
    scratch.quietly(&format!(
        "cp '{}'/* . && make -B CFLAGS='-Wall -Wextra -Werror' && tactus plugin check ./libio.so",
        example.display()
    ));
    scratch.quietly("scorep gcc $PROGRAMS/examples/writes.c");
    let run = scratch
        .measure("LD_LIBRARY_PATH=. SCOREP_METRIC_PLUGINS=io SCOREP_METRIC_IO='writ*' ./a.out");
    for (path, bytes, calls) in [
        ("main", 3050.0, 8.0),
        ("main/large", 3000.0, 3.0),
        ("main/small", 50.0, 5.0),
        ("main/silent", 0.0, 0.0),
    ] {
        assert_eq!(run.sum("written_bytes", path), bytes, "{path}");
        assert_eq!(run.sum("write_calls", path), calls, "{path}");
    }
}

#[test]
fn the_energy_metric_counts_a_host_once_and_across_a_wrap() {
    let scratch = Scratch::new();
    build_with_cargo(&scratch, "energy", "libenergy.so");
    let zone = "sys/class/powercap/intel-rapl:0";
    scratch.quietly(&format!(
        "mkdir -p {zone} sys/class/powercap/intel-rapl && cd {zone} && \
         echo package-0 >name && echo 0 >energy_uj && echo 2000000 >max_energy_range_uj"
    ));
    scratch.quietly(&format!("scorep {} $PROGRAMS/examples/burns.c", MPICH.cc));
    let settings = "LD_LIBRARY_PATH=. SCOREP_METRIC_PLUGINS=energy SCOREP_METRIC_ENERGY='*' \
                    SCOREP_METRIC_ENERGY_PERIOD_MS=20";
    let run = scratch.measure(&format!(
        "{settings} SCOREP_METRIC_ENERGY_SYSFS=sys {} -n 2 ./a.out {zone}/energy_uj",
        MPICH.run
    ));
    let joules = |path| run.sum("intel_rapl:0:package_0", path) / 1e6;
    assert!((joules("") - 3.0).abs() < 1e-6, "{}", joules(""));
    // An estimate: a slice of time that `burn` shares with its neighbours is shared out.
    assert!(joules("main/burn") > 2.0, "{}", joules("main/burn"));

    scratch.quietly("scorep gcc $PROGRAMS/examples/writes.c");
    let without = scratch.ok(&format!("{settings} SCOREP_METRIC_ENERGY_SYSFS=absent ./a.out"));
    assert!(without.stderr.contains("absent/class/powercap"), "{}", without.stderr);
}

#[test]
fn the_rust_substrate_counts_the_messages_of_all_ranks() {
    for mpi in MPIS {
        let scratch = Scratch::new();
        build_with_cargo(&scratch, "sizes", "libscorep_substrate_sizes.so");
        scratch.quietly(&format!("scorep {} $PROGRAMS/examples/sends.c", mpi.cc));
        let run = scratch.measure(&format!(
            "LD_LIBRARY_PATH=. SCOREP_SUBSTRATE_PLUGINS=sizes {} -n 3 ./a.out",
            mpi.run
        ));
        let table = scratch.read(run.directory.join("message-sizes.csv"));
        assert_eq!(table, "bytes_at_most,messages\n128,6\n4096,3\n");
        assert!(scratch.read(run.directory.join("MANIFEST.md")).contains("message-sizes.csv"));
    }
}
