//! The user API in each language, and what it puts into the profile.

mod limits;
mod nesting;
mod selective;

use tactus_formats::cube::{ParameterValue, Value};
use tactus_tests::{C_COMPILERS, Measured, OPEN_MPI, Scratch, repository};

const STRICT: &str = "-Wall -Wextra -pedantic -Werror";

/// As [`Measured::assert_tree`], with each node's parameters after its name.
#[track_caller]
fn assert_tree(run: &Measured, expected: &str) {
    let nodes = &run.profile.definitions().call_nodes[1..];
    let mut tree = String::new();
    for (line, node) in run.tree().lines().zip(nodes) {
        let (name, visits) = line.rsplit_once(' ').unwrap();
        let parameters = node.parameters.iter().map(|(key, value)| match value {
            ParameterValue::Numeric(number) => format!(" {key}={number}"),
            ParameterValue::Text(text) => format!(" {key}='{text}'"),
        });
        let name = name.split(" @").next().unwrap();
        tree += &format!("{name}{} {visits}\n", parameters.collect::<String>());
    }
    let lines: Vec<_> = expected.lines().filter(|line| !line.trim().is_empty()).collect();
    let margin = lines[0].len() - lines[0].trim_start().len();
    let expected: String = lines.iter().map(|line| format!("{}\n", &line[margin..])).collect();
    assert!(tree == expected, "the tree is\n{tree}\nand should be\n{expected}");
}

/// Runs a program that may get messages. `line` may begin with variables.
#[track_caller]
fn with_messages(scratch: &Scratch, line: &str) -> (Measured, Vec<String>) {
    let outcome = scratch.ok(&format!("rm -rf run && SCOREP_EXPERIMENT_DIRECTORY=run {line}"));
    (scratch.profile_in("run"), outcome.messages().into_iter().map(String::from).collect())
}

/// Each topology as `NAME AXIS=SIZE... LOCATION:PLACE...`, with `~` after a periodic axis.
fn topologies(run: &Measured) -> Vec<String> {
    let all =
        run.profile.definitions().topologies.iter().filter(|it| it.name != "Process x Thread");
    let describe = |it: &tactus_formats::cube::Topology| {
        let axes = it
            .dimensions
            .iter()
            .map(|it| format!(" {}={}{}", it.name, it.size, if it.periodic { "~" } else { "" }));
        let places =
            it.coordinates.iter().map(|(location, place)| format!(" {location}:{place:?}"));
        it.name.clone() + &axes.chain(places).collect::<String>()
    };
    all.map(describe).collect()
}

/// What `all.c` and `all.F` give without function hooks.
#[track_caller]
fn assert_all(run: &Measured) {
    assert_eq!(run.stdout, "1 0\n");
    assert_tree(
        run,
        "
        loop 1
          step 0
            instance=1 1
              leaf 1
            instance=2 1
              leaf 1
            instance=3 1
              leaf 1
        global 1
          phase 1
            leaf 1
        leaf 1
        solve 1
          leaf 4
        solve offset=-1 size=8 method='a<b' 2
          leaf 2
        solve offset=0 size=8 method='a<b' 1
          leaf 1
        count 1
        MEASUREMENT OFF 1",
    );
    let roles = ["loop", "step", "leaf", "global", "phase"].map(|name| &*run.region(name).role);
    assert_eq!(roles, ["loop", "dynamic", "function", "user", "phase"]);
    assert_eq!(["balance", "cells", "residual"].map(|it| run.sum(it, "count")), [-5., 42., -1.75]);
    assert_eq!(topologies(run), ["grid x=2~ y=3 0:[1, 2]"]);
}

#[test]
fn every_macro_works_in_c_and_cxx_and_vanishes_without_the_flag() {
    let scratch = Scratch::new();
    for compiler in ["gcc -std=c99", "clang++ -x c++ -std=c++98 -Wno-variadic-macros"] {
        let build = format!("{compiler} {STRICT} $PROGRAMS/user/all.c");
        let run = scratch.measure(&format!("scorep --user --nocompiler {build} && ./a.out"));
        assert_all(&run);
        let region = run.region("loop");
        assert!(region.file.ends_with("user/all.c") && region.begin_line == Some(22), "{region:?}");
        assert_eq!(scratch.quietly(&format!("{build} -I$STAGE/include && ./a.out")), "0 0\n");
    }
}

#[test]
fn every_macro_works_in_both_forms_of_fortran_and_vanishes_without_the_flag() {
    let scratch = Scratch::new();
    for form in ["-ffixed-form", "-ffree-form -fsecond-underscore", "-ffree-form -fno-underscoring"]
    {
        let build = format!("gfortran {form} {STRICT} $PROGRAMS/user/all.F");
        assert_all(&scratch.measure(&format!("scorep --user --nocompiler {build} && ./a.out")));
    }
    let plain = format!(
        "gfortran {STRICT} -Wno-unused-variable -I$STAGE/include $PROGRAMS/user/all.F && ./a.out"
    );
    assert_eq!(scratch.quietly(&plain), "0 0\n");
}

#[test]
fn the_linker_sees_the_symbols_that_the_library_has_and_static_programs_run() {
    let scratch = Scratch::new();
    let symbols = |file: &str| {
        scratch.quietly(&format!(
            "nm -g --defined-only --just-symbols {file} | grep -i scorep_ | sort"
        ))
    };
    let exported = symbols("-D $STAGE/lib/libtactus.so");
    assert!(exported.contains("SCOREP_F_OABEGIN\n"));
    assert_eq!(symbols("-D $STAGE/lib/tactus/libtactus-stub.so"), exported);
    assert_eq!(symbols("$STAGE/lib/tactus/no-hooks.o"), exported);
    for build in ["gcc $PROGRAMS/user/all.c", "gfortran $PROGRAMS/user/all.F"] {
        assert_eq!(
            scratch.ok(&format!("scorep --user {build} -static && ./a.out")).stdout,
            "0 0\n"
        );
    }
}

#[test]
fn other_formats_keep_parameters_and_the_statistics_of_each_type_of_metric() {
    let scratch = Scratch::new();
    scratch.ok("scorep --user --nocompiler gcc $PROGRAMS/user/all.c");
    let run = scratch.measure("SCOREP_PROFILING_FORMAT=cube_tuple ./a.out");
    let statistics = |metric| {
        let values = run.profile.values(run.profile.metric(metric).unwrap()).unwrap();
        let Value::Tuple(it) = values.total() else { panic!("{metric} is no tuple") };
        [it.count as f64, it.minimum, it.maximum, it.sum, it.sum_of_squares]
    };
    assert_eq!(statistics("balance"), [2., -7., 2., -5., 53.]);
    assert_eq!(statistics("residual"), [2., -2.25, 0.5, -1.75, 5.3125]);
    for format in ["thread_sum", "thread_tuple", "key_threads", "cluster_threads"] {
        let run = scratch.measure(&format!("SCOREP_PROFILING_FORMAT={format} ./a.out"));
        assert_eq!(run.sum("residual", "count"), -1.75, "{format}");
    }
    let tau = scratch.quietly(
        "SCOREP_PROFILING_FORMAT=tau_snapshot SCOREP_EXPERIMENT_DIRECTORY=t ./a.out && cat t/tau/*",
    );
    assert!(
        tau.contains("solve [ &lt;offset&gt; = &lt;-1&gt; ]") && tau.contains("residual"),
        "{tau}"
    );
    assert_eq!(topologies(&scratch.measure("SCOREP_TOPOLOGY_USER=false ./a.out")), [""; 0]);
}

#[test]
fn filters_go_by_a_regions_name_and_file() {
    let scratch = Scratch::new();
    scratch.ok("cp $PROGRAMS/user/all.c . && scorep --user --nocompiler gcc all.c");
    let filtered = |rules: &str| {
        scratch.write("filter", rules);
        scratch.measure("SCOREP_FILTERING_FILE=filter ./a.out")
    };
    let run =
        filtered("SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE leaf phase SCOREP_REGION_NAMES_END");
    assert_tree(&run, "leaf 11\nphase 1\n  leaf 1\nMEASUREMENT OFF 1");
    for (rules, has_by_name, has_by_handle) in [
        ("EXCLUDE all.c", true, false),
        ("EXCLUDE */all.c", true, false),
        ("EXCLUDE * INCLUDE */all.c", false, true),
    ] {
        let tree =
            filtered(&format!("SCOREP_FILE_NAMES_BEGIN {rules} SCOREP_FILE_NAMES_END")).tree();
        assert_eq!(
            [tree.contains("solve"), tree.contains("leaf")],
            [has_by_name, has_by_handle],
            "{rules}"
        );
    }
}

#[test]
fn a_team_continues_the_parameters_and_instances_of_its_master() {
    let scratch = Scratch::new();
    for compiler in C_COMPILERS {
        scratch.ok(&format!(
            "scorep --user --nocompiler {compiler} -fopenmp $PROGRAMS/user/threads.c"
        ));
        let (run, messages) = with_messages(&scratch, "./a.out switch");
        assert_eq!(
            messages,
            [
                "recording cannot be switched on or off inside a parallel region; do it before or after"
            ]
        );
        let instance = |number| {
            format!(
                "  instance={number} n=7 1\n    !$omp parallel 2\n      share 2\n      !$omp implicit barrier 2\n"
            )
        };
        assert_tree(&run, &format!("step 0\n{}{}", instance(1), instance(2)));
        let cells = run.profile.values(run.profile.metric("cells").unwrap()).unwrap();
        assert_eq!([0, 1].map(|thread| cells.stored(4, thread).as_f64()), [10., 11.]);
        assert_eq!(topologies(&run), ["line x=2 0:[1] 1:[0]"]);
    }
}

#[test]
fn ranks_share_topologies_and_need_not_have_the_same_metrics() {
    let scratch = Scratch::new();
    let (cc, launch) = (OPEN_MPI.cc, OPEN_MPI.run);
    let run = scratch.measure(&format!(
        "scorep --user --nocompiler {cc} $PROGRAMS/user/ranks.c && {launch} -n 2 ./a.out"
    ));
    assert_eq!(
        topologies(&run),
        ["MPI_Cartesian_2 dimension 0=2~ 0:[0] 1:[1]", "line x=2 0:[1] 1:[0]"]
    );
    let definitions = run.profile.definitions();
    let sides: Vec<_> = definitions
        .call_nodes
        .iter()
        .flat_map(|it| &it.parameters)
        .map(|it| it.1.clone())
        .collect();
    assert_eq!(sides, ["left", "right"].map(|it| ParameterValue::Text(it.into())));
    let metric = run.profile.metric("time_2").unwrap();
    assert_eq!(definitions.metrics[metric].attributes, []);
    assert_eq!(run.profile.values(metric).unwrap().total().as_f64(), 1.5);
}

#[test]
fn the_python_bindings_calls_group_a_region_and_end_the_measurement_early() {
    let run = Scratch::new().measure("scorep --nocompiler gcc $PROGRAMS/user/binding.c && ./a.out");
    run.assert_tree("mod:f 1");
    let region = run.region("mod:f");
    assert_eq!((&*region.paradigm, &*region.file), ("user:mod", "mod.py"));
    assert!(run.stdout.contains("/scorep-"), "{}", run.stdout);
}

#[test]
fn a_rust_program_runs_with_and_without_tactus() {
    let scratch = Scratch::new();
    let api = repository().join("api/src/lib.rs");
    scratch.ok(&format!(
        "rustc --edition 2024 --crate-type rlib --crate-name tactus_api '{}' && \
         rustc --edition 2024 --extern tactus_api=libtactus_api.rlib $PROGRAMS/user/guards.rs",
        api.display()
    ));
    assert_eq!(scratch.quietly("./guards"), "true false false\n");
    let run = scratch.measure("LD_PRELOAD=$STAGE/lib/libtactus.so ./guards");
    assert_eq!(run.stdout, "true false true\n");
    assert_tree(
        &run,
        "
        main 1
          step 0
            instance=1 1
            instance=2 1
          solve method='cg' offset=-1 size=8 1
          output 1
          MEASUREMENT OFF 1",
    );
    let values = ["balance", "cells", "residual"].map(|metric| run.sum(metric, "main/output"));
    assert_eq!(values, [-5., 42., 0.25]);
    assert_eq!(
        (&*run.region("output").paradigm, &*run.region("step").role),
        ("user:io", "dynamic loop")
    );
    assert_eq!(topologies(&run), ["line x=3~ 0:[2]"]);
}

#[test]
fn the_trace_agrees_with_the_profile() {
    let scratch = Scratch::new();
    scratch.write("visits", "step 1, 3:4");
    for (program, settings) in [("all", ""), ("selective", "SCOREP_SELECTIVE_CONFIG_FILE=visits")] {
        let build = format!("scorep --user gcc $PROGRAMS/user/{program}.c");
        let run =
            scratch.measure(&format!("{build} && SCOREP_ENABLE_TRACING=true {settings} ./a.out"));
        let replayed = crate::replay::replay(&scratch, &run.directory);
        assert_eq!(replayed["pauses"], if program == "all" { 1 } else { 4 });
    }
}
