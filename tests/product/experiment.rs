//! The experiment directory.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Stdio};

use tactus_tests::{MPIS, Scratch};

fn built() -> Scratch {
    let scratch = Scratch::new();
    scratch.quietly("scorep gcc $PROGRAMS/waits.c -o app");
    scratch
}

/// A run that has reached `main` and waits there.
struct Running {
    child: Child,
    stderr: BufReader<ChildStderr>,
    /// What it printed before `main`.
    early: String,
}

impl Running {
    fn start(scratch: &Scratch, variables: &str) -> Self {
        let mut shell = scratch.shell(&format!("{variables} exec ./app wait"));
        let mut child = shell.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stderr = BufReader::new(child.stderr.take().unwrap());
        let lines = stderr.by_ref().lines().map(Result::unwrap);
        let early = lines.take_while(|line| line != "started").collect();
        Self { child, stderr, early }
    }

    /// Lets it end, and returns what it printed since `main`.
    fn finish(mut self) -> String {
        drop(self.child.stdin.take());
        assert!(self.child.wait().unwrap().success());
        std::io::read_to_string(self.stderr).unwrap()
    }
}

fn has_stamp(name: &str, stem: &str) -> bool {
    let parts = name.strip_prefix(stem).unwrap_or_default().split('_');
    let digits = |part: &str| part.bytes().all(|it| it.is_ascii_digit()).then_some(part.len());
    matches!(parts.map(digits).collect::<Vec<_>>()[..], [Some(8), Some(4), Some(1..)])
}

#[test]
fn the_default_name_is_temporary_until_the_end() {
    let scratch = built();
    let run = Running::start(&scratch, "SCOREP_MACHINE_NAME=\"it's\"");
    assert_eq!(scratch.names("scorep"), ["scorep-measurement-tmp"]);
    let manifest = scratch.read("scorep-measurement-tmp/MANIFEST.md");
    assert!(
        manifest.contains("`profile.cubex`") && manifest.ends_with("\n\n    SCOREP_MACHINE_NAME\n")
    );
    assert_eq!(run.finish(), "");
    let [name] = &scratch.names("scorep")[..] else { panic!("not one directory") };
    assert!(has_stamp(name, "scorep-"), "{name}");
    assert_eq!(
        scratch.quietly(&format!("LC_ALL=C ls -A {name}")),
        "MANIFEST.md\nprofile.cubex\nscorep.cfg\n"
    );
    assert_eq!(scratch.profile_in(name).profile.definitions().system_nodes[0].name, "machine it's");

    // The configuration is a shell script that repeats the run.
    let again = scratch.measure(&format!("set -a; . {name}/scorep.cfg; ./app"));
    assert_eq!(
        scratch.read(again.directory.join("scorep.cfg")),
        scratch.read(format!("{name}/scorep.cfg"))
    );
}

#[test]
fn the_name_has_local_time() {
    let scratch = built();
    let hours = scratch.quietly("export TZ=XXX-9; date +%Y%m%d_%H; ./app; date +%Y%m%d_%H");
    let name = &scratch.names("scorep-")[0];
    assert!(
        hours.lines().any(|hour| name.starts_with(&format!("scorep-{hour}"))),
        "{name} {hours}"
    );
}

#[test]
fn a_killed_runs_directory_is_marked_as_failed() {
    let scratch = built();
    scratch.run("mkfifo in; ./app wait <>in 2>log & until grep -q started log; do sleep 0.01; done; kill -9 $!; wait");
    scratch.quietly("./app");
    let names = scratch.names("scorep-");
    assert!(names.len() == 2 && has_stamp(&names[1], "scorep-failed-"), "{names:?}");
}

#[test]
fn an_earlier_directory_is_moved_aside() {
    let scratch = built();
    scratch.quietly("mkdir out && echo mine >out/note && touch -d '2020-01-02 03:04' out");
    scratch.quietly("SCOREP_EXPERIMENT_DIRECTORY=out/ ./app");
    let [new, old] = &scratch.names("out")[..] else { panic!("not two directories") };
    assert!(old.starts_with("out-20200102_0304_"), "{old}");
    assert_eq!(scratch.read(format!("{old}/note")), "mine\n");
    scratch.profile_in(new).assert_tree("main 1");
}

#[test]
fn without_overwriting_an_earlier_directory_stops_the_run() {
    let scratch = built();
    let variables = "SCOREP_EXPERIMENT_DIRECTORY=out SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY=false";
    scratch.quietly(&format!("{variables} ./app"));
    let mut lines = vec!["./app".to_owned()];
    for mpi in MPIS {
        scratch.quietly(&format!("scorep {0} -DMPI $PROGRAMS/waits.c -o {0}.app", mpi.cc));
        lines.push(format!("{} -n 2 ./{}.app", mpi.run, mpi.cc));
    }
    for line in lines {
        let stopped = scratch.run(&format!("{variables} {line}"));
        assert!(stopped.status != 0 && !stopped.stderr.contains("started\n"), "{stopped:?}");
        let [message] = stopped.messages()[..] else { panic!("{stopped:?}") };
        assert!(
            message.ends_with(
                "out exists and SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY is false; stopping"
            )
        );
    }
    assert_eq!(scratch.names("out"), ["out"]);
}

#[test]
fn runs_that_overlap_do_not_disturb_each_other() {
    for (variables, stem) in [("", "scorep-2"), ("SCOREP_EXPERIMENT_DIRECTORY=out", "out")] {
        let scratch = built();
        let (first, second) =
            (Running::start(&scratch, variables), Running::start(&scratch, variables));
        assert_eq!(second.early.contains("out belongs to another run; using"), stem == "out");
        assert_eq!(first.finish(), "");
        second.finish();
        scratch.ok(&format!("for i in $(seq 40); do {variables} ./app & done; wait"));
        let names = scratch.names(stem);
        assert_eq!((names.len(), scratch.names("").len()), (42, 43), "{:?}", scratch.names(""));
        names.iter().for_each(|name| scratch.profile_in(name).assert_tree("main 1"));
    }
}

#[test]
fn a_run_follows_its_directory_or_makes_it_again() {
    let scratch = built();
    let run = Running::start(&scratch, "SCOREP_EXPERIMENT_DIRECTORY=out");
    scratch.quietly("mv out out-moved");
    assert!(run.finish().ends_with("/out-moved\n"));
    scratch.profile_in("out-moved").assert_tree("main 1");

    let run = Running::start(&scratch, "SCOREP_EXPERIMENT_DIRECTORY=out");
    scratch.quietly("rm -r out");
    assert!(run.finish().contains("/out was removed during the run"));
    scratch.profile_in("out").assert_tree("main 1");
}

#[test]
fn a_directory_that_cannot_be_made_is_reported_at_the_start_and_nothing_is_lost() {
    for (name, cause) in
        [("no/parent", "No such file"), ("app", "not a directory"), (".", "working directory")]
    {
        let scratch = built();
        let run = Running::start(&scratch, &format!("SCOREP_EXPERIMENT_DIRECTORY={name}"));
        let early = &run.early;
        assert!(
            early.starts_with("tactus: SCOREP_EXPERIMENT_DIRECTORY: ") && early.contains(cause),
            "{early}"
        );
        run.finish();
        scratch.profile_in(&scratch.names("scorep-2")[0]).assert_tree("main 1");
    }
}

#[test]
fn a_program_that_has_mpi_and_never_starts_it_is_checked_at_the_start_too() {
    let scratch = Scratch::new();
    scratch.quietly(&format!("scorep {} -Wl,--no-as-needed $PROGRAMS/waits.c -o app", MPIS[0].cc));
    let run = Running::start(&scratch, "SCOREP_EXPERIMENT_DIRECTORY=no/parent");
    assert!(run.early.contains("cannot make"), "{}", run.early);
    run.finish();
}

#[test]
fn with_no_place_for_results_the_program_still_runs() {
    let run = built().ok("here=$PWD; cd /proc && $here/app");
    assert!(
        run.stderr.starts_with("tactus: cannot make an experiment directory in /proc: "),
        "{run:?}"
    );
    assert!(run.stderr.ends_with("started\n") && run.messages().len() == 1, "{run:?}");
}

#[test]
fn a_limit_on_file_sizes_does_not_kill_the_program() {
    let run = built().ok("ulimit -f 0; ./app");
    assert!(
        run.stderr.contains("ulimit -f is too low") && run.stderr.ends_with("started\n"),
        "{run:?}"
    );
}

#[test]
fn without_profiling_the_directory_is_optional() {
    let scratch = built();
    scratch.quietly("SCOREP_ENABLE_PROFILING=false SCOREP_FORCE_CFG_FILES=false ./app");
    assert_eq!(scratch.names(""), ["app"]);
    assert_eq!(
        scratch.quietly("SCOREP_ENABLE_PROFILING=false ./app; ls -A scorep-*"),
        "MANIFEST.md\nscorep.cfg\n"
    );
}
