use std::io;

use tactus_sdk::metric::{MetricPlugin, Reader};

use crate::Perf;
use crate::event::Event;
use crate::group::{MOST_COUNTERS, Refusal};
use crate::obstacle::{Machine, explain_refusal};
use crate::sysfs::Sysfs;

extern "C" fn clock() -> u64 {
    0
}

fn reader(tokens: &[&str]) -> Box<dyn Reader> {
    let perf = Perf::start(clock).unwrap();
    let mut reader = perf.reader().unwrap();
    for token in tokens {
        reader.add(&perf.metrics(token).unwrap()[0]).unwrap();
    }
    reader
}

fn touch_pages(pages: usize) {
    // SAFETY: Each mapping is new, and is written inside its length.
    unsafe {
        for _ in 0..pages {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let page = libc::mmap(std::ptr::null_mut(), 1, libc::PROT_WRITE, flags, -1, 0);
            page.cast::<u8>().write_volatile(1);
            libc::munmap(page, 1);
        }
    }
}

#[test]
fn every_member_counts_at_once_and_only_its_own_thread() {
    let mut reader = reader(&["task-clock", "page-faults", "software/config=5/"]);
    let [mut before, mut between, mut after] = [[0; 3]; 3];
    reader.read(&mut before);
    touch_pages(100);
    reader.read(&mut between);
    std::thread::spawn(|| touch_pages(500)).join().unwrap();
    reader.read(&mut after);
    assert!(between[0] > before[0]);
    for faults in [1, 2] {
        assert!((100..110).contains(&(between[faults] - before[faults])), "{between:?}");
        assert!(after[faults] - between[faults] < 100, "{after:?}");
    }
    assert!(!reader.is_scaled(0));
}

#[test]
fn a_counter_past_the_limit_is_refused_and_the_others_go_on() {
    let perf = Perf::start(clock).unwrap();
    let metric = perf.metrics("task-clock").unwrap().remove(0);
    let mut reader = perf.reader().unwrap();
    (0..MOST_COUNTERS).for_each(|_| reader.add(&metric).unwrap());
    let error = reader.add(&metric).unwrap_err().to_string();
    assert_eq!(error, "task-clock is one counter too many: a list holds at most 32");
    let mut values = [0; MOST_COUNTERS];
    reader.read(&mut values);
    assert!(values.iter().all(|&value| value > 0), "{values:?}");
}

#[test]
fn an_offer_has_an_obstacle_exactly_if_asking_for_it_fails() {
    let perf = Perf::start(clock).unwrap();
    let offers = perf.offers();
    assert!(offers.len() >= 61);
    for offer in offers {
        assert_eq!(offer.obstacle.is_some(), perf.metrics(&offer.token).is_err(), "{offer:?}");
    }
}

#[test]
fn refusals_are_told_apart() {
    for (token, errno, has_cpu_pmu, paranoia, cause) in [
        ("cycles", libc::ENOENT, false, 2, "has no PMU"),
        ("cycles", libc::EACCES, false, 3, "has no PMU"),
        ("bus-cycles", libc::ENOENT, true, 2, "not an event that this CPU"),
        ("cycles", libc::EACCES, true, 3, "paranoid is 3: have it set to 2"),
        ("cycles:k", libc::EACCES, true, 2, "paranoid is 2: have it set to 1"),
        ("cs", libc::EACCES, false, 2, "would read zero"),
        ("faults", libc::EPERM, true, 2, "seccomp"),
        ("faults", libc::ENOSYS, true, 2, "needs perf_event_open"),
        ("faults", libc::EMFILE, true, 2, "ulimit -n"),
    ] {
        let event = Event::parse(token, &Sysfs::of_this_machine()).unwrap();
        let machine = Machine { has_cpu_pmu, paranoia: Some(paranoia) };
        let text = machine.explain(&event, &io::Error::from_raw_os_error(errno));
        assert!(text.contains(cause), "{token}: {text}");
    }
    let crowded = Refusal::Kernel(io::Error::from_raw_os_error(libc::EINVAL));
    assert!(explain_refusal(&crowded).starts_with("is one counter too many"));
}

#[test]
#[ignore = "needs hardware counters"]
fn registers_and_the_kernel_agree() {
    // A software member makes the group read through the kernel.
    let mut readers = [reader(&["instructions"]), reader(&["instructions", "faults"])];
    let [direct, asked] = readers.each_mut().map(|reader| {
        let [mut before, mut after] = [[0; 2]; 2];
        reader.read(&mut before);
        (0..1_000_000).for_each(|step| _ = std::hint::black_box(step));
        reader.read(&mut after);
        after[0] - before[0]
    });
    assert!(direct > 1_000_000 && direct.abs_diff(asked) < direct / 100, "{direct} {asked}");
}
