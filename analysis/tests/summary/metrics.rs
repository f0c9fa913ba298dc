//! Counters, plugins' metrics and rates, on a run of two ranks with one thread each.

use tactus_analysis::{Figure, MetricSummary, Number, Quantity};
use tactus_formats::cube::{Metric, marks};

use super::*;

const NAMES: [&str; 4] = ["app", " f", "  f", " only_on_1"];
const TIMES: Table = [[10., 20.], [6., 4.], [2., 1.], [0., 5.]];

/// A value for each call path and rank.
type Table = [[f64; 2]; 4];

fn counter(name: &str, attributes: &[(&str, &str)]) -> Metric {
    let attributes = attributes.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    Metric { attributes, ..sketch::metric(name, Inclusive, ValueType::Unsigned(8)) }
}

fn run(metrics: &[(Metric, Table)]) -> Result<Run, Error> {
    let mut all = vec![(sketch::metric("time", Inclusive, ValueType::Double), TIMES)];
    all.extend_from_slice(metrics);
    let mut definitions = sketch::definitions(&NAMES, 2, 1);
    definitions.metrics = all.iter().map(|(metric, _)| metric.clone()).collect();
    Run::of(&definitions, |metric, node, location| {
        let (metric, value) = (&all[metric].0, all[metric].1[node][location]);
        match metric.value_type {
            ValueType::Unsigned(_) => Value::Unsigned(value as u64),
            ValueType::Signed(_) => Value::Signed(value as i64),
            _ => Value::Double(value),
        }
    })
}

fn metrics(metrics: &[(Metric, Table)]) -> Vec<MetricSummary> {
    run(metrics).unwrap().summary.metrics
}

fn pairs(figures: &[Figure]) -> Vec<Option<[f64; 2]>> {
    figures.iter().map(|it| Some([it.exclusive?.as_f64(), it.inclusive?.as_f64()])).collect()
}

#[test]
fn totals_are_exact_keep_their_sign_and_count_a_recursion_once() {
    let large = (1u64 << 63) as f64;
    let signed = sketch::metric("heap", Inclusive, ValueType::Signed(8));
    let found = metrics(&[
        (counter("ops", &[]), [[large, 11.], [6., 4.], [2., 1.], [0., 5.]]),
        (signed, [[1., 0.], [3., 0.], [-4., 0.], [0., 0.]]),
    ]);
    assert_eq!(found[0].whole_run, Some(Number::Integer((1 << 63) + 11)));
    assert_eq!(pairs(&found[0].regions)[1..], [Some([10., 10.]), Some([5., 5.])]);
    assert_eq!(pairs(&found[0].call_paths)[1..3], [Some([7., 10.]), Some([3., 3.])]);
    assert_eq!(pairs(&found[1].regions), [Some([-2., 1.]), Some([3., 3.]), Some([0., 0.])]);
}

#[test]
fn what_no_location_measured_is_unknown_and_not_zero() {
    let found = metrics(&[
        (counter("some", &[(marks::MISSING_ON, "1")]), [[9., 0.], [0.; 2], [0.; 2], [0.; 2]]),
        (counter("none", &[(marks::MISSING_ON, "0-1")]), [[0.; 2]; 4]),
    ]);
    assert_eq!(pairs(&found[0].regions), [Some([9., 9.]), Some([0., 0.]), None]);
    assert_eq!((found[0].locations, found[1].locations, found[1].whole_run), (1, 0, None));
    assert_eq!(found[1].call_paths, [Figure::default(); 4]);

    let damaged = run(&[(counter("some", &[(marks::MISSING_ON, "2")]), TIMES)]);
    assert!(damaged.err().unwrap().to_string().contains("Tactus::MissingOn of metric \"some\""));
}

#[test]
fn means_are_weighted_by_their_time() {
    let mean = counter("power", &[(marks::SUMMARY, marks::MEAN), (marks::ESTIMATE, "true")]);
    let weight = counter("power_weight", &[(marks::SUMMARY, marks::WEIGHT)]);
    let found = metrics(&[
        (
            Metric { kind: Exclusive, value_type: ValueType::MaxDouble, ..mean },
            [[40., 10.], [50., 25.], [50., 20.], [0., 4.]],
        ),
        (Metric { value_type: ValueType::Double, ..weight }, TIMES),
    ]);
    let [power] = &found[..] else { panic!("{found:?}") };
    assert_eq!((power.quantity, power.is_estimate), (Quantity::Mean, true));
    assert_eq!(power.whole_run, Some(Number::Float(20.)));
    assert_eq!(pairs(&power.regions), [Some([12., 20.]), Some([40., 40.]), Some([4., 4.])]);
}

#[test]
fn a_rate_uses_only_the_locations_that_have_both_inputs() {
    let cycles = counter("cpu-cycles", &[(marks::MISSING_ON, "1"), (marks::SCALED, "true")]);
    let found = metrics(&[
        (counter("instructions", &[]), [[200., 7000.], [180., 900.], [0., 0.], [0., 50.]]),
        (cycles, [[100., 0.], [60., 0.], [0., 0.], [0., 0.]]),
    ]);
    let ipc = &found[0];
    assert_eq!((&*ipc.name, &*ipc.description), ("ipc", "instructions / cpu-cycles"));
    assert_eq!((ipc.locations, ipc.is_scaled, ipc.whole_run), (1, true, Some(Number::Float(2.))));
    assert_eq!(pairs(&ipc.regions), [Some([0.5, 2.]), Some([3., 3.]), None]);
    assert_eq!(ipc.call_paths[2], Figure::default());
}

#[test]
fn a_rate_needs_two_counters_that_watched_the_same_thing() {
    let rates = |inputs: [Metric; 2]| -> Vec<String> {
        let found = metrics(&inputs.map(|metric| (metric, TIMES))).into_iter();
        found.filter(|it| it.quantity != Quantity::Total).map(|it| it.name).collect()
    };
    for (inputs, expected) in [
        (["PAPI_TOT_INS", "PAPI_TOT_CYC"], "ipc"),
        (["perf::INSTRUCTIONS:u", "cycles:u"], "ipc"),
        (["instructions:u", "cycles"], ""),
        (["L1-dcache-load-misses", "L1-dcache-loads"], "l1_load_miss_rate"),
        (["PAPI_L2_TCM", "PAPI_L2_TCA"], "l2_miss_rate"),
        (["PAPI_L3_TCM", "PAPI_L2_TCA"], ""),
        (["cache-misses", "cache-references"], "llc_miss_rate"),
        (["branch-misses", "branches"], "branch_miss_rate"),
        (["PAPI_TLB_DM", "PAPI_LST_INS"], "dtlb_miss_rate"),
    ] {
        assert_eq!(rates(inputs.map(|name| counter(name, &[]))).join(" "), expected, "{inputs:?}");
    }
    for (key, [first, second]) in [
        (marks::SCOPE, ["thread", "process"]),
        (marks::MISSING_ON, ["0", "1"]),
        (marks::PARTIAL, ["true", "false"]),
    ] {
        let inputs =
            [counter("instructions", &[(key, first)]), counter("cycles", &[(key, second)])];
        assert_eq!(rates(inputs), [""; 0], "{key}");
    }
}
