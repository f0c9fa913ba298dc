//! On the machine's own PAPI.

use tactus_sdk::metric::{MetricPlugin, Mode};

use crate::Papi;

extern "C" fn clock() -> u64 {
    0
}

#[test]
fn a_name_after_an_exclamation_mark_is_a_level() {
    let papi = Papi::start(clock).unwrap();
    let metric = |token| papi.metrics(token).unwrap().remove(0);
    let (count, level) = (metric("perf::TASK-CLOCK"), metric("!perf::TASK-CLOCK"));
    assert_eq!((&*count.name, count.mode), ("perf::TASK-CLOCK", Mode::AccumulatedStart));
    assert_eq!((&*level.name, level.mode), ("perf::TASK-CLOCK", Mode::AbsoluteNext));
    assert!(!count.description.is_empty());
}

#[test]
fn a_bad_name_is_told_what_is_wrong_with_it() {
    let papi = Papi::start(clock).unwrap();
    for (token, cause) in [
        ("!", "needs an event's name"),
        ("PAPI_NONE", "is not an event that PAPI knows"),
        ("none:::event", "was built without"),
    ] {
        let error = papi.metrics(token).unwrap_err().to_string();
        assert!(error.starts_with(token) && error.contains(cause), "{error}");
    }
}

#[test]
fn an_offer_has_an_obstacle_exactly_if_asking_for_it_fails() {
    let papi = Papi::start(clock).unwrap();
    let offers = papi.offers();
    assert!(offers.iter().any(|offer| offer.token == "PAPI_TOT_CYC"));
    for offer in offers {
        assert_eq!(offer.obstacle.is_some(), papi.metrics(&offer.token).is_err(), "{offer:?}");
    }
}

#[test]
fn a_count_goes_on_when_another_reader_of_the_thread_adds_an_event() {
    let papi = Papi::start(clock).unwrap();
    let reader = |token| {
        let mut reader = papi.reader().unwrap();
        reader.add(&papi.metrics(token).unwrap()[0]).unwrap();
        reader
    };
    let (mut first, mut before, mut after) = (reader("perf::CPU-CLOCK"), [0], [0]);
    (0..20_000).for_each(|_| first.read(&mut before));
    let _second = reader("perf::PAGE-FAULTS");
    first.read(&mut after);
    assert!(before[0] > 0 && after > before, "{before:?} {after:?}");
}
