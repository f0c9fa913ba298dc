//! The profile's formats and variables, and what other tools make of its file.

mod metrics;

use tactus_formats::cube::Profile;
use tactus_tests::{MPICH, MPIS, Measured, Mpi, Scratch};

const CUBE_FORMATS: [&str; 6] =
    ["cube4", "cube_tuple", "thread_sum", "thread_tuple", "key_threads", "cluster_threads"];

const WORK: &str = "main/!$omp parallel @profiled.c:25/work";

/// Arguments that XML, or CubeLib's idea of it, could take for something else.
const AWKWARD_ARGUMENTS: &str = r#"'</name>&amp;"]]>' $'it\'s\n\e[0m\xff'"#;
const AS_WRITTEN: &str = "/app </name>&amp;\"]]> it's\\n\\u{1b}[0m\u{fffd}";

fn build(mpi: Mpi) -> Scratch {
    let scratch = Scratch::new();
    scratch.quietly(&format!("scorep {} -O2 -fopenmp $PROGRAMS/profiled.c -o app", mpi.cc));
    scratch
}

/// Runs three ranks, with the format's name for the directory's.
fn run(scratch: &Scratch, format: &str) -> Measured {
    scratch.quietly(&format!(
        "SCOREP_PROFILING_FORMAT={format} SCOREP_EXPERIMENT_DIRECTORY={format} \
         {} -n 3 ./app {AWKWARD_ARGUMENTS}",
        MPICH.run
    ));
    scratch.profile_in(format)
}

#[test]
fn each_format_arranges_the_same_visits_and_bytes() {
    let scratch = build(MPICH);
    let threads = ["Master thread", "OMP thread 1", "OMP thread 2", "OMP thread 3", "OMP thread 4"];
    let key = ["master thread", "fastest thread", "slowest thread", "aggregated worker threads"];
    let layouts: [&[&str]; 6] = [
        &threads,
        &threads,
        &["aggregated threads"],
        &["aggregated threads"],
        &key,
        &["cluster 0", "cluster 1"],
    ];
    for (format, names) in CUBE_FORMATS.into_iter().zip(layouts) {
        let run = run(&scratch, format);
        let of_rank = |rank| names.iter().map(move |name| format!("MPI Rank {rank}/{name}"));
        assert_eq!(run.locations(), (0..3).flat_map(of_rank).collect::<Vec<_>>());

        let by_rank = |metric, path| -> Vec<f64> {
            run.row(metric, path).chunks(names.len()).map(|rank| rank.iter().sum()).collect()
        };
        assert_eq!(by_rank("visits", WORK), [15.; 3], "{format}");
        assert_eq!(by_rank("bytes_sent", "main/MPI_Send"), [16., 32., 48.], "{format}");
        assert!(by_rank("time", WORK).iter().all(|&time| time > 0.029), "{format}");
        assert_eq!(run.profile.definitions().topologies.len(), usize::from(names == threads));
    }
    assert_eq!(scratch.profile_in("cube4").row("visits", WORK)[5..10], [1., 2., 3., 4., 5.]);
    assert_eq!(scratch.profile_in("thread_sum").row("num_threads", WORK), [5.; 3]);
    assert_eq!(
        scratch.profile_in("key_threads").row("number_of_threads", WORK)[..4],
        [1., 1., 1., 2.]
    );
}

/// Checks every value, and returns the root's mangled name and the metrics that pycubexr read.
fn compare_with_pycubexr(scratch: &Scratch, run: &str, profile: &Profile) -> (String, Vec<String>) {
    let printed =
        scratch.quietly(&format!("$PYTHON $PROGRAMS/read_profile.py {run}/profile.cubex"));
    let mut lines = printed.lines();
    let root = lines.next().unwrap();

    let definitions = profile.definitions();
    let nodes = definitions.call_nodes.iter().enumerate().cycle();
    let mut metrics = Vec::new();
    for (line, (node, definition)) in lines.zip(nodes) {
        let fields: Vec<&str> = line.split('\t').collect();
        let values = profile.values(profile.metric(fields[0]).unwrap()).unwrap();
        let ours = (0..definitions.locations.len()).map(|it| values.stored(node, it).as_f64());
        let theirs = fields[2..].iter().map(|number| number.parse::<f64>().unwrap());
        assert_eq!(fields[1], definitions.regions[definition.region].name);
        assert!(ours.eq(theirs), "{run}: {line}");
        metrics.push(fields[0].into());
    }
    (root.into(), metrics)
}

#[test]
fn pycubexr_reads_what_we_read() {
    let scratch = build(MPICH);
    for format in CUBE_FORMATS {
        let Measured { profile, .. } = run(&scratch, format);
        let (root, metrics) = compare_with_pycubexr(&scratch, format, &profile);
        assert!(root.ends_with(AS_WRITTEN), "{root}");
        assert!(
            ["visits", "time", "bytes_received"].iter().all(|&it| metrics.contains(&it.into()))
        );
    }
}

#[test]
fn tau_snapshots_are_xml_with_every_thread() {
    let scratch = build(MPICH);
    scratch.quietly(&format!(
        "cp app 'a<&' && SCOREP_PROFILING_FORMAT=TAU_snapshot SCOREP_EXPERIMENT_DIRECTORY=out \
         {} -n 2 './a<&'",
        MPICH.run
    ));
    let files = scratch.quietly("cd out && find . -type f | LC_ALL=C sort | xargs");
    assert_eq!(files, "./MANIFEST.md ./scorep.cfg ./tau/snapshot.0.0.0 ./tau/snapshot.1.0.0\n");

    let calls = scratch.quietly(
        r#"$PYTHON -c '
from xml.etree import ElementTree
file = ElementTree.parse("out/tau/snapshot.1.0.0")
for definitions, profile in zip(file.iter("definitions"), file.iter("profile")):
    names = [event.findtext("name") for event in definitions.iter("event")]
    rows = [row.split() for row in profile.findtext("interval_data").strip().splitlines()]
    print(profile.get("thread"), names[1], rows[names.index("work")][1])'"#,
    );
    let line = |thread| format!("1.0.{thread}.0 a<& => main {}\n", thread + 1);
    assert_eq!(calls, (0..5).map(line).collect::<String>());
}

#[test]
fn variables_name_the_file_and_leave_things_out() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc $PROGRAMS/waits.c -o app");
    let files = |settings: &str| {
        scratch.quietly(&format!(
            "rm -rf out && {settings} SCOREP_EXPERIMENT_DIRECTORY=out ./app && LC_ALL=C ls -A out | xargs"
        ))
    };
    assert_eq!(files("SCOREP_ENABLE_PROFILING=no"), "MANIFEST.md scorep.cfg\n");
    assert_eq!(files("SCOREP_PROFILING_FORMAT=none"), "MANIFEST.md scorep.cfg\n");
    assert_eq!(files("SCOREP_PROFILING_BASE_NAME=run.1"), "MANIFEST.md run.1.cubex scorep.cfg\n");
    assert!(scratch.read("out/MANIFEST.md").contains("run.1.cubex"));

    let topologies = |line| scratch.measure(line).profile.definitions().topologies.clone();
    assert_eq!(topologies("./app")[0].name, "Process x Thread");
    assert_eq!(topologies("SCOREP_TOPOLOGY_PROCESS=off ./app"), []);
}

#[test]
fn rank_0s_settings_and_program_stand_for_the_job() {
    for mpi in MPIS {
        let scratch = build(mpi);
        let job = scratch.measure(&format!(
            "cp app other && {} -n 1 env SCOREP_PROFILING_FORMAT=thread_sum ./app \
             : -n 1 env SCOREP_ENABLE_PROFILING=0 ./other x \
             : -n 1 env SCOREP_PROFILING_FORMAT=tau_snapshot ./app",
            mpi.run
        ));
        assert_eq!(job.row("visits", WORK), [15.; 3]);
        let (key, command) = &job.profile.definitions().location_groups[1].attributes[0];
        assert!(key == "Tactus::Program" && command.ends_with("/other x"), "{key}: {command}");

        scratch.quietly(&format!(
            "SCOREP_EXPERIMENT_DIRECTORY=off {} -n 1 env SCOREP_ENABLE_PROFILING=0 ./app : -n 2 ./app \
             && test ! -e off/profile.cubex",
            mpi.run
        ));
    }
}

#[test]
fn a_file_that_cannot_be_written_gets_one_message_and_the_job_ends() {
    for mpi in MPIS {
        let scratch = Scratch::new();
        scratch.quietly(&format!("scorep {} -DMPI $PROGRAMS/waits.c -o app", mpi.cc));
        // Rank 0 runs until its input ends, and by then a directory has taken the file's name.
        let run = scratch.ok(&format!(
            "(until test -e out/scorep.cfg; do sleep 0.05; done; mkdir out/profile.cubex) \
             | SCOREP_EXPERIMENT_DIRECTORY=out {} -n 1 ./app wait : -n 2 ./app",
            mpi.run
        ));
        let [message] = run.messages()[..] else { panic!("{}", run.stderr) };
        assert!(message.contains("/out/profile.cubex: Is a directory"), "{message}");
        assert_eq!(
            scratch.quietly("LC_ALL=C ls -A out"),
            "MANIFEST.md\nprofile.cubex\nscorep.cfg\n"
        );
    }
}

#[test]
fn a_limit_on_file_size_costs_the_profile_and_not_the_program() {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc $PROGRAMS/waits.c -o app");
    let run = scratch.ok("ulimit -f 16 && SCOREP_EXPERIMENT_DIRECTORY=out ./app");
    let [message] = run.messages()[..] else { panic!("{}", run.stderr) };
    assert!(message.contains("/out/profile.cubex: File too large"), "{message}");
    assert_eq!(scratch.quietly("LC_ALL=C ls -A out"), "MANIFEST.md\nscorep.cfg\n");
}

/// A metric's value for the whole program, as CubeLib computes it.
fn cube_total(scratch: &Scratch, file: &str, metric: &str) -> f64 {
    let table =
        scratch.quietly(&format!("cube_dump -m {metric} -c 0 -z incl -t aggr -s csv2 {file}"));
    let value = table.lines().nth(1).and_then(|row| row.split_once(',')?.1.parse().ok());
    value.unwrap_or_else(|| panic!("{metric} in {file}: {table}"))
}

#[test]
#[cfg_attr(not(cube_tools), ignore = "needs cube_dump and cube_remap2")]
fn cubelib_reads_every_format() {
    let scratch = build(MPICH);
    for format in CUBE_FORMATS {
        let run = run(&scratch, format);
        let file = format!("{format}/profile.cubex");
        assert!(scratch.quietly(&format!("cube_dump -w {file}")).contains(AS_WRITTEN));
        let has_recipe = scratch.quietly(&format!("tar tf {file}")).contains("remapping.spec");
        assert_eq!(has_recipe, format != "thread_tuple");
        if has_recipe {
            scratch.quietly(&format!("cube_remap2 -d -s -o remapped {file}"));
            assert_eq!(cube_total(&scratch, "remapped.cubex", "visits"), 117., "{format}");
            let execution = cube_total(&scratch, "remapped.cubex", "execution");
            assert!((execution / run.sum("time", "") - 1.).abs() < 1e-4, "{format}");
        }
    }
}

#[test]
#[cfg_attr(not(cube_tools), ignore = "needs cube_dump and cube_remap2")]
fn remapping_splits_time_and_bytes_by_kind() {
    let scratch = build(MPICH);
    let run = run(&scratch, "cube4");
    let calls = |names: &str| -> f64 {
        names.split(' ').map(|name| run.sum("time", &format!("main/MPI_{name}"))).sum()
    };
    let mpi = calls("Init_thread Finalize Comm_rank Comm_size Irecv Send Wait Allreduce Barrier");
    let barrier = run.sum("time", &WORK.replace("work", "!$omp implicit barrier @profiled.c:27"));
    let expected = [
        ("comp", run.sum("time", "") - mpi - barrier),
        ("mpi", mpi),
        ("mpi_init_exit", calls("Init_thread Finalize")),
        ("mpi_mgmt_comm", calls("Comm_rank Comm_size")),
        ("mpi_point2point", calls("Irecv Send")),
        ("mpi_request_completion", calls("Wait")),
        ("mpi_collective", calls("Allreduce")),
        ("mpi_synchronization", calls("Barrier")),
        ("omp_time", barrier),
        ("omp_ibarrier", barrier),
        ("omp_ebarrier", 0.),
        ("bytes_sent_p2p", 96.),
        ("bytes_received_other", 96.),
        ("bytes_sent_coll", run.sum("bytes_sent", "main/MPI_Allreduce")),
    ];
    // Scalasca's `square` passes both flags.
    for flags in ["", "-d -s"] {
        scratch.quietly(&format!("cube_remap2 {flags} -o remapped cube4/profile.cubex"));
        for (metric, value) in expected {
            let total = cube_total(&scratch, "remapped.cubex", metric);
            assert!(
                (total - value).abs() <= 1e-4 * value,
                "{metric} {flags}: {total}, not {value}"
            );
        }
    }
}
