//! Profiles written by Score-P and Cube. The totals are those that pycubexr gives.

use std::path::PathBuf;

use tactus_formats::cube::{Fault, Profile, Value, Values};

fn shared(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

fn sample(name: &str) -> Profile {
    Profile::open(shared(&format!("data/cubex/{name}.cubex"))).unwrap()
}

fn values<'a>(profile: &'a Profile, metric: &str) -> Values<'a> {
    profile.values(profile.metric(metric).unwrap()).unwrap()
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn public_profiles_give_their_known_totals() {
    for (name, ranks, locations, call_paths, visits, time) in [
        ("mm-compressed-scorep1.3", 1, 1, 4, 5, 0.000017147),
        ("blast-big-endian-papi", 64, 64, 32, 6278914, 2869.106132),
        ("cxx-mpi-openmp", 20, 20, 304, 8563574075, 2627.389300),
        ("papi-128-ranks", 128, 128, 280, 109778273461, 153121.606219),
        ("cpi-mpi-sampling", 4, 4, 11, 1200973, 20.222508),
        ("cuda-parameters", 1, 3, 5955, 388089, 0.759559),
        ("call-tree-serial", 1, 1, 18, 72, 74.050535),
        ("mpi-openmp-scorep9", 4, 4, 46, 16818692, 3.384151),
        ("btmz-hybrid-bad-checksum", 2, 8, 127, 2565089, 400.532390),
    ] {
        let profile = sample(name);
        let found = profile.definitions();
        let processes = found.location_groups.iter().filter(|group| group.kind == "process");
        let shape = (processes.count(), found.locations.len(), found.call_nodes.len());
        assert_eq!(shape, (ranks, locations, call_paths), "{name}");
        assert_eq!(values(&profile, "visits").total(), Value::Integer(visits), "{name}");
        let total = values(&profile, "time").total().as_f64();
        let last_digit = if time < 0.1 { 1e-9 } else { 1e-6 };
        assert!((total - time).abs() < last_digit, "{name}: {total}");
        for metric in 0..found.metrics.len() {
            profile.values(metric).unwrap();
        }
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn the_reference_runs_agree_with_their_score_and_their_source() {
    let score = std::fs::read_to_string(shared("reference/bt-mz/score.txt")).unwrap();
    let all = score.lines().find(|line| line.trim_start().starts_with("ALL")).unwrap();
    let all: Vec<_> = all.split_whitespace().map(|field| field.replace(',', "")).collect();
    let profile = Profile::open(shared("reference/bt-mz/profile.cubex")).unwrap();
    assert_eq!(values(&profile, "visits").total().as_u64().to_string(), all[2]);
    assert_eq!(format!("{:.2}", values(&profile, "time").total().as_f64()), all[3]);

    let profile = Profile::open(shared("reference/hybrid/scorep_hybrid/profile.cubex")).unwrap();
    let found = profile.definitions();
    let mut names = found.call_nodes.iter().map(|node| &found.regions[node.region].name);
    let isend = names.position(|name| name == "MPI_Isend").unwrap();
    let sent = values(&profile, "bytes_sent");
    let sent: Vec<_> = (0..4).map(|thread| sent.exclusive(isend, thread).as_u64()).collect();
    assert_eq!(sent, [24, 0, 24, 0]);
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn every_cell_agrees_with_cube_dump() {
    let profile = sample("call-tree-serial");
    for flavour in ["incl", "excl"] {
        let table = shared(&format!("data/cubex/call-tree-serial.{flavour}.csv"));
        let table = std::fs::read_to_string(table).unwrap();
        let mut rows = table.trim().lines().map(|line| line.split(',').collect::<Vec<_>>());
        let header = rows.next().unwrap();
        assert_eq!(rows.clone().count(), 18);
        for row in rows {
            let node = (0..18).find(|&node| profile.call_node_id(node).to_string() == row[0]);
            for (metric, expected) in header.iter().zip(&row).skip(2) {
                let found = match flavour {
                    "incl" => values(&profile, metric).inclusive(node.unwrap(), 0).as_f64(),
                    _ => values(&profile, metric).exclusive(node.unwrap(), 0).as_f64(),
                };
                let expected: f64 = expected.parse().unwrap();
                assert!((found - expected).abs() <= 5e-6 * expected, "{metric} {row:?}: {found}");
            }
        }
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn noisy_counters_do_not_wrap() {
    let profile = sample("papi-128-ranks");
    let accesses = values(&profile, "PAPI_L3_DCA");
    let mut noisy = 0;
    for (node, location) in (0..280).flat_map(|node| (0..128).map(move |at| (node, at))) {
        let stored = |node| accesses.stored(node, location).as_u64();
        if profile.tree().children(node).map(stored).sum::<u64>() > stored(node) {
            assert_eq!(accesses.exclusive(node, location), Value::Integer(0));
            noisy += 1;
        }
    }
    assert_eq!(noisy, 7);
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn all_documented_value_types_are_read() {
    let profile = sample("all-value-types");
    let metrics = profile.definitions().metrics.iter().enumerate();
    let unread = metrics.filter_map(|(position, metric)| {
        let fault = profile.values(position).err()?.fault;
        assert!(matches!(fault, Fault::Unsupported(_)), "{fault}");
        Some(&metric.unique_name)
    });
    assert_eq!(unread.collect::<Vec<_>>(), ["HISTOGRAM5", "SCALE_FUNC3"]);
    // The file lists them as 0, 2, 1, 3.
    let locations = profile.definitions().locations.iter().map(|location| location.group);
    assert_eq!(locations.collect::<Vec<_>>(), [0, 1, 0, 1]);
}
