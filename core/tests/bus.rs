//! A whole measurement, as substrates see it. There is one for each process, so one test.

use std::sync::Mutex;

use tactus_core::definitions::define_region;
use tactus_core::measurement::{self, Parts};
use tactus_core::{with_thread, with_worker};
use tactus_sdk::{
    Event, EventKind, EventSet, Failure, Host, Location, LocationId, Paradigm, Region, RegionKind,
    Substrate,
};

static HEARD: Mutex<Vec<(&str, String)>> = Mutex::new(Vec::new());

struct Listener(&'static str, EventSet);

impl Listener {
    fn note(&self, what: String) {
        HEARD.lock().unwrap().push((self.0, what));
    }
}

impl Substrate for Listener {
    fn name(&self) -> &str {
        self.0
    }

    fn subscriptions(&self) -> EventSet {
        self.1
    }

    fn location_created(&self, location: &Location) {
        self.note(location.name.clone());
    }

    fn event(&self, location: LocationId, _time: u64, event: &Event, _metrics: &[u64]) {
        assert!(self.0 != "faulty", "a planted fault");
        assert_eq!(with_thread(|_| ()), None, "a substrate's own calls are not recorded");
        self.note(format!("{} {:?}", location.0, event.kind()));
    }

    fn write(&self, host: &dyn Host) -> Result<(), Failure> {
        let paths = &host.snapshot().locations[1].paths;
        let describe = |path: &tactus_sdk::CallPath| {
            format!("{} {}", host.region(path.region).unwrap().name, path.visits)
        };
        self.note(paths[1..].iter().map(describe).collect::<Vec<_>>().join(", "));
        Ok(())
    }
}

fn heard_by(name: &str) -> Vec<String> {
    HEARD
        .lock()
        .unwrap()
        .iter()
        .filter(|(by, _)| *by == name)
        .map(|(_, what)| what.clone())
        .collect()
}

#[test]
fn each_substrate_hears_what_it_asked_for_and_a_faulty_one_harms_no_other() {
    let directory = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&directory).unwrap();
    let substrates: Vec<Box<dyn Substrate>> = vec![
        Box::new(Listener("faulty", EventSet::ALL)),
        Box::new(Listener("all", EventSet::ALL)),
        Box::new(Listener("joins", EventSet::NONE.with(EventKind::Join))),
    ];
    measurement::start(Parts { substrates, settings: &[], metrics: &[], may_join_job: false });
    let [solve, parallel] = ["solve", "parallel"]
        .map(|name| define_region(Region::named(name, Paradigm::User, RegionKind::Function)));

    let team = with_thread(|thread| {
        let _ = thread.enter(solve, 1000);
        thread.fork(2)
    })
    .unwrap();
    let (worked, joined) = (std::sync::Barrier::new(2), std::sync::Barrier::new(2));
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| {
            with_worker(team, 1, |thread| thread.begin_share(team, 1, 2, parallel));
            worked.wait();
            joined.wait();
        });
        with_thread(|thread| thread.begin_share(team, 0, 2, parallel));
        worked.wait();
        with_thread(|thread| thread.join(team));
        joined.wait();
        worker.join().unwrap();
    });
    assert!(measurement::finish());
    assert!(!measurement::finish());

    let worker_tree = "solve 0, parallel 1";
    assert_eq!(heard_by("faulty"), ["Master thread"]);
    assert_eq!(heard_by("joins"), ["Master thread", "OMP thread 1", "0 Join", worker_tree]);
    let on = |location: &str| {
        let all = heard_by("all");
        all.iter().filter_map(|it| it.strip_prefix(location)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(on("0 "), "Enter Fork TeamBegin Enter Exit TeamEnd Join Exit");
    assert_eq!(on("1 "), "TeamBegin Enter Exit TeamEnd");
    assert_eq!(heard_by("all").last().unwrap(), worker_tree);
}
