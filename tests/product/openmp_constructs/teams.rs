//! Who is in a team, and when it ends for each.

use super::{TOOLCHAINS, build, trace};

#[test]
fn teams_of_changing_sizes_and_nested_ones_name_their_members() {
    for toolchain in TOOLCHAINS {
        let scratch = build(toolchain, "sizes.c");
        let (run, replayed) = trace(&scratch, "./app");
        assert_eq!((run.stdout.as_str(), replayed["teams"]), ("297\n", 194));
        // The first 171 have three lists of members between them. Each other may have its own.
        let definitions = scratch.quietly("otf2-print -G scorep-*/traces.otf2");
        let teams = definitions.lines().filter(|line| line.starts_with("COMM ")).count();
        assert!((4..=27).contains(&teams), "{definitions}");

        for run in [run, scratch.measure("./app")] {
            let first = "main/left_out/team_of/!$omp parallel @sizes.c:10";
            let with_sleep = run.row("time", "main/left_out")[0];
            let members = run.row("time", first);
            assert!(members.iter().all(|&it| it < with_sleep - 0.29), "{members:?} {with_sleep}");
        }
    }
}
