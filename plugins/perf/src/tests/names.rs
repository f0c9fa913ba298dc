use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::event::{Event, Modes};
use crate::sysfs::Sysfs;

fn machine() -> (TempDir, Sysfs) {
    let root = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("cpu/type", "4"),
        ("cpu/format/event", "config:0-7,32-35"),
        ("cpu/format/umask", "config:8-15"),
        ("cpu/format/inv", "config:23"),
        ("cpu/format/ldlat", "config1:0-15"),
        ("cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"),
        ("cpu/events/mem-loads.unit", "loads"),
        ("cpu/events/asks", "event=1,umask=?"),
        ("power/type", "9"),
        ("power/cpumask", "0"),
        ("power/events/energy-pkg", "event=0x02"),
    ] {
        let path = root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
    }
    let sysfs = Sysfs(root.path().into());
    (root, sysfs)
}

fn parse(token: &str) -> Result<Event, String> {
    Event::parse(token, &machine().1)
}

#[test]
fn names_get_the_kernels_numbers() {
    for (token, kind, config) in [
        ("cycles", 0, 0),
        ("cpu-cycles", 0, 0),
        ("branch-misses", 0, 5),
        ("idle-cycles-backend", 0, 8),
        ("ref-cycles", 0, 9),
        ("task-clock", 1, 1),
        ("migrations", 1, 4),
        ("emulation-faults", 1, 8),
        ("L1-dcache-load-misses", 3, 0x1_00_00),
        ("LLC-stores", 3, 0x0_01_02),
        ("branch-load-misses", 3, 0x1_00_05),
        ("node-prefetches", 3, 0x0_02_06),
        ("r01c2", 4, 0x1c2),
        ("cpu/event=0x1c2,umask=3,inv/", 4, 0x1_0080_03c2),
        ("cpu/event=0x1c2:umask=3/", 4, 0x1_0000_03c2),
        ("cpu/config=0xffff,umask=1/", 4, 0x1ff),
        ("cpu/asks,umask=2/", 4, 0x201),
    ] {
        let event = parse(token).unwrap();
        assert_eq!((&*event.name, event.kind, event.config), (token, kind, [config, 0, 0, 0]));
    }
    assert_eq!(parse("CPU/Mem-Loads/").unwrap().config, [0x1cd, 3, 0, 0]);
    assert_eq!(parse("cpu/mem-loads,ldlat=64/").unwrap().config, [0x1cd, 64, 0, 0]);
    assert_eq!(parse("cpu/event=1,name=Mine/").unwrap().name, "Mine");
    assert_eq!(parse("llc-LOADS:U"), parse("LLC-loads:u"));
}

#[test]
fn only_the_schedulers_events_count_in_the_kernel_unasked() {
    let modes =
        ["cycles", "cycles:u", "r1:k", "cpu/inv/uk", "cs"].map(|it| parse(it).unwrap().modes);
    assert_eq!(modes, [Modes::Unstated, Modes::User, Modes::Kernel, Modes::All, Modes::All]);
}

#[test]
fn a_bad_name_is_told_what_is_wrong_with_it() {
    for (token, cause) in [
        ("cyclesx", "is not a perf event (see"),
        ("r", "is not a perf event (see"),
        ("mem-loads", "did you mean cpu/mem-loads/?"),
        ("cycles:p", "modifier"),
        ("cs:u", "always be zero"),
        ("cpu/event=1", "SCOREP_METRIC_PERF_SEP"),
        ("umask=1/", "SCOREP_METRIC_PERF_SEP"),
        ("gpu/event=1/", "no PMU gpu, only cpu, power"),
        ("power/energy-pkg/", "whole sockets"),
        ("cpu//", "nothing between"),
        ("cpu/edge/", "no event or term edge"),
        ("cpu/umask=256/", "does not fit in 8 bits"),
        ("cpu/asks/", "umask needs a number"),
    ] {
        let error = parse(token).unwrap_err();
        assert!(error.starts_with(token) && error.contains(cause), "{error}");
    }
}

#[test]
fn sysfs_tells_the_events_of_threads_and_whether_there_is_a_pmu() {
    let (root, sysfs) = machine();
    assert_eq!(sysfs.aliases(), ["cpu/asks/", "cpu/mem-loads/"]);
    assert!(sysfs.has_cpu_pmu());
    fs::remove_dir_all(root.path().join("cpu")).unwrap();
    assert!(!sysfs.has_cpu_pmu());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), cases: 128, failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn terms_land_in_their_bits(event in 0..4096u64, umask in 0..256u64) {
        let parsed = parse(&format!("cpu/umask={umask},event={event:#x}/")).unwrap();
        prop_assert_eq!(parsed.config[0], event & 0xff | umask << 8 | event >> 8 << 32);
    }

    #[test]
    fn any_text_is_an_event_or_is_named_in_the_error(
        token in "(cpu|/|/|event|asks|name|=|,|:|0x|9|r|u|é|\\.\\.){0,9}"
    ) {
        match parse(&token) {
            Ok(event) => prop_assert!(!event.name.is_empty()),
            Err(error) => prop_assert!(error.starts_with(&token)),
        }
    }
}
