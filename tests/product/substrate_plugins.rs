//! Substrate plugins in C, loaded as Score-P loads them.

mod ranks;

use tactus_tests::{C_COMPILERS, MPIS, Scratch};

const BUILD: &str = "gcc -fPIC -shared -I$STAGE/include";
const APP: &str = "-O1 -g -pthread $PROGRAMS/substrates/app.c -o app";

fn build_diary(scratch: &Scratch, name: &str, flags: &str) {
    scratch.ok(&format!(
        "{BUILD} -DNAME={name} {flags} $PROGRAMS/substrates/diary.c -o libscorep_substrate_{name}.so"
    ));
}

/// With the plugin `a`, and a program.
fn built(compile: &str) -> Scratch {
    let scratch = Scratch::new();
    build_diary(&scratch, "a", "");
    scratch.quietly(&format!("scorep {compile}"));
    scratch
}

fn with(plugins: &str) -> String {
    format!("LD_LIBRARY_PATH=$PWD SCOREP_SUBSTRATE_PLUGINS='{plugins}'")
}

/// The lines that begin so, without that beginning.
fn lines<'a>(output: &'a str, beginning: &str) -> Vec<&'a str> {
    output.lines().filter_map(|line| line.strip_prefix(beginning)).collect()
}

/// What a plugin heard, apart from definitions.
fn calls(output: &str, beginning: &str) -> String {
    let mut calls = lines(output, beginning);
    calls.retain(|call| !call.starts_with('+'));
    calls.join("; ")
}

#[test]
fn calls_come_in_score_ps_order() {
    let scratch = built(&format!("gcc {APP}"));
    let run = scratch.measure(&format!("{} ./app word", with("a")));
    assert_eq!(
        calls(&run.stdout, "a: "),
        "init; set_callbacks 424; get_event_functions 0; get_event_functions 1; assign_id 0; \
         0 create Master thread, of -1; 0 task_create; 0 activate, of -1 #0; \
         0 program_begin app word; get_requirement 0; dump_manifest; init_mpp 0 of 1; \
         0 enter main; 0 enter leaf; 0 exit leaf; 0 exit main; 0 program_end app; \
         0 deactivate, of -1; pre_unify; write_data; 0 task_complete; 0 delete; finalize"
    );
    run.assert_tree("main 1\n  leaf 1");
    let file = &run.region("leaf").file;
    assert_eq!(
        lines(&run.stdout, "a: +region leaf "),
        [format!("leaf {file}:13 type 1 paradigm 2")]
    );
    assert_eq!(lines(&run.stdout, "a: +file "), [file]);
    let manifest = scratch.read(run.directory.join("MANIFEST.md"));
    let entry = "## 100% diary\n\n- `a%s`: b 1 2 3 4 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1.5\n";
    assert!(manifest.ends_with(entry), "{manifest}");
}

#[test]
fn several_of_any_version_run_without_the_profile() {
    let scratch = built(&format!("gcc {APP}"));
    build_diary(&scratch, "old", "-DVERSION=1 -DEVENTS=63");
    let settings =
        "SCOREP_ENABLE_PROFILING=no SCOREP_FORCE_CFG_FILES=no SCOREP_SUBSTRATE_PLUGINS_SEP=:";
    let output = scratch.quietly(&format!("{settings} {} ./app", with("a: old:a:")));
    assert!(
        output.starts_with("a: init\nold: init\na: set_callbacks 424\nold: set_callbacks 408\n")
    );
    assert!(output.contains("a: assign_id 0\nold: assign_id 1\n"));
    assert!(output.contains("a: 0 enter leaf\nold: 0 enter leaf\n"));
    assert!(output.contains("a: 0 program_end") && !output.contains("old: 0 program_"));
    assert_eq!(scratch.names("scorep-").len(), 1, "they asked for a directory");
}

#[test]
fn a_sleeping_workers_events_are_balanced() {
    for compiler in C_COMPILERS {
        let scratch = built(&format!("{compiler} -fopenmp {APP}"));
        let output = scratch.quietly(&format!("{} ./app", with("a")));
        let of = |location: &str| {
            let mut calls = lines(&output, location);
            let (entries, exits) = ["enter ", "exit "]
                .map(|verb| calls.iter().filter(|call| call.starts_with(verb)).count())
                .into();
            assert_eq!(entries, exits, "{output}");
            calls.retain(|it| {
                it.ends_with(" leaf") || !(it.starts_with("enter") || it.starts_with("exit"))
            });
            calls.join("; ")
        };
        let share = "team_begin; enter leaf; exit leaf; team_end";
        assert_eq!(
            of("a: 1 "),
            format!(
                "create OMP thread 1, of 0; task_create; \
                 activate, of 0 #1; {share}; deactivate, of 0; \
                 activate, of 0 #2; {share}; deactivate, of 0; task_complete; delete"
            )
        );
        let forks = format!("fork 8 2 #1; {share}; join; fork 8 2 #2; {share}; join");
        assert!(of("a: 0 ").contains(&forks), "{output}");
        assert_eq!(lines(&output, "a: +paradigm "), ["OpenMP class 1 type 8"]);
    }
}

#[test]
fn a_thread_that_outlives_the_measurement_is_ended_before_the_results() {
    let scratch = built(&format!("gcc {APP}"));
    for _ in 0..10 {
        let output = scratch.quietly(&format!("{} ./app thread", with("a")));
        assert_eq!(lines(&output, "a: 1 enter").len(), lines(&output, "a: 1 exit").len());
        let end = "1 exit never_ends; 1 deactivate, of 0; 0 program_end app; 0 deactivate, of -1; \
                   pre_unify; write_data; 0 task_complete; 0 delete; 1 task_complete; 1 delete; finalize";
        assert!(calls(&output, "a: ").ends_with(end), "{output}");
    }
}

#[test]
fn a_plugin_sees_one_end_however_the_program_ends() {
    let scratch = built("gcc -O2 $PROGRAMS/endings.c -o app -pthread -lm");
    for how in ["exit", "_exit", "exec", "failed-exec", "fork", "vfork", "small-stack"] {
        let outcome = scratch.run(&format!("{} ./app {how}", with("a")));
        let count = |call| lines(&outcome.stdout, call).len();
        assert_eq!(
            (outcome.status, count("a: write_data"), count("a: finalize")),
            (7, 1, 1),
            "{how}"
        );
        assert_eq!(count("a: 0 enter"), count("a: 0 exit"), "{how}");
        assert!(outcome.stdout.ends_with("a: finalize\n"), "{how}");
        assert_eq!(outcome.messages().len(), usize::from(how == "failed-exec"), "{how}");
    }
}

#[test]
fn a_plugin_that_the_program_ends_in_is_left_alone() {
    let scratch = built(&format!("gcc {APP}"));
    build_diary(&scratch, "quits", "-DQUITS");
    let outcome = scratch.run(&format!("{} SCOREP_EXPERIMENT_DIRECTORY=out ./app", with("quits")));
    assert_eq!(outcome.status, 3);
    assert_eq!(
        outcome.messages(),
        [
            "SCOREP_SUBSTRATE_PLUGINS: quits writes nothing, because the program ended inside a plugin"
        ]
    );
    scratch.profile_in("out").assert_tree("main 1\n  leaf 1");
}

#[test]
fn metrics_of_every_synchronicity_reach_a_plugin() {
    let scratch = built(&format!("gcc {APP}"));
    let mut settings = String::from("SCOREP_METRIC_PLUGINS=m3,m2,m1,m0");
    for sync in 0..4 {
        scratch.ok(&format!(
            "{BUILD} -DNAME=m{sync} -DSYNC={sync} -DVALUE=1{sync} $PROGRAMS/substrates/meter.c -o libm{sync}.so"
        ));
        settings += &format!(" SCOREP_METRIC_M{sync}=n{sync}");
    }
    let output = scratch.quietly(&format!("{settings} {} ./app", with("a")));
    let heard = calls(&output, "a: ");
    let at_entry = "0 enter leaf; =first 10; =n0 10 occurrence 0 source 5; \
                    =n1 11 occurrence 1 source 5; =n2 12 occurrence 2 source 5; 0 exit leaf";
    assert!(heard.contains(at_entry), "{heard}");
    let at_end = &heard[heard.find("0 exit main").unwrap()..heard.find("0 program_end").unwrap()];
    assert!(
        at_end.contains("=n2 12 occurrence 2") && at_end.contains("=n3 13 occurrence 2"),
        "{heard}"
    );
}

#[test]
fn each_bad_plugin_gets_one_warning_and_the_rest_runs() {
    let scratch = built(&format!("gcc {APP}"));
    scratch.ok("cp libscorep_substrate_a.so libscorep_substrate_renamed.so");
    for (name, flags, cause, runs) in [
        (
            "missing",
            None,
            "No such file or directory (is its directory in LD_LIBRARY_PATH?)",
            false,
        ),
        ("renamed", None, "lacks the function SCOREP_SubstratePlugin_renamed_get_info", false),
        ("unlinked", Some("-Dfree=nowhere"), "undefined symbol: nowhere", false),
        ("newer", Some("-DVERSION=4"), "was built for version 4 of the interface", false),
        ("failing", Some("-DINIT=5"), "its init returned 5", false),
        ("longer", Some("-DEVENTS=100"), "asks for events of a newer interface", true),
        ("empty", Some("-DTABLE=0"), "gave a null table of events", true),
    ] {
        flags.inspect(|flags| build_diary(&scratch, name, flags));
        let plugins = with(&format!("{name},a"));
        let outcome = scratch.ok(&format!("{plugins} SCOREP_EXPERIMENT_DIRECTORY={name} ./app"));
        let [message] = outcome.messages()[..] else { panic!("{}", outcome.stderr) };
        assert!(message.starts_with(&format!("SCOREP_SUBSTRATE_PLUGINS: {name} ")), "{message}");
        assert!(message.contains(cause), "{message}");
        assert_eq!(outcome.stdout.contains(&format!("{name}: finalize")), runs, "{name}");
        assert!(outcome.stdout.contains(&format!("a: assign_id {}\n", u8::from(runs))));
        assert!(outcome.stdout.contains("a: 0 exit leaf\n"));
        scratch.profile_in(name).assert_tree("main 1\n  leaf 1");
    }
}

#[test]
fn ranks_may_all_send_a_short_message_before_they_receive() {
    for mpi in MPIS {
        let scratch = Scratch::new();
        scratch.write(
            "ring.c",
            r#"#include <scorep/SCOREP_SubstratePlugins.h>
            static const SCOREP_SubstratePluginCallbacks *host;
            static void keep(const SCOREP_SubstratePluginCallbacks *given, size_t size) { host = given; }
            static void swap(void) {
                int rank = host->SCOREP_Ipc_GetRank(), other = -1;
                host->SCOREP_Ipc_Send(&rank, 1, SCOREP_IPC_INT, !rank);
                host->SCOREP_Ipc_Recv(&other, 1, SCOREP_IPC_INT, !rank);
                printf("%d\n", rank + other);
            }
            SCOREP_SUBSTRATE_PLUGIN_ENTRY(ring) {
                return (SCOREP_SubstratePluginInfo){.set_callbacks = keep, .write_data = swap};
            }"#,
        );
        scratch.quietly(&format!(
            "gcc -shared -fPIC -I$STAGE/include ring.c -o libscorep_substrate_ring.so && \
             scorep {} -DMPI $PROGRAMS/waits.c -o app",
            mpi.cc
        ));
        let line =
            format!("LD_LIBRARY_PATH=. SCOREP_SUBSTRATE_PLUGINS=ring {} -n 2 ./app", mpi.run);
        assert_eq!(scratch.measure(&line).stdout.matches('1').count(), 2);
    }
}
