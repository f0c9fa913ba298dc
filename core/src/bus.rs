//! Passes what happens to the substrates, and keeps their faults from the program.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tactus_sdk::{Event, EventSet, Host, Location, LocationId, ManifestEntry, Process, Substrate};

use crate::measurement::{catch_panic, is_running};
use crate::{foreign, warn_job};

static SUBSTRATES: OnceLock<Vec<Connected>> = OnceLock::new();
/// Whether any of those wants an event.
static ANY_LISTENS: AtomicBool = AtomicBool::new(false);

struct Connected {
    substrate: Box<dyn Substrate>,
    subscriptions: EventSet,
    failed: AtomicBool,
}

impl Connected {
    fn call<R>(&self, call: impl FnOnce(&dyn Substrate) -> R) -> Option<R> {
        if self.failed.load(Relaxed) {
            return None;
        }
        let result = catch_panic(|| call(&*self.substrate));
        if result.is_none() && !self.failed.swap(true, Relaxed) {
            let name = self.substrate.name();
            warn_job(&format!("the substrate {name} failed; measuring without it"));
        }
        result
    }
}

fn substrates() -> impl Iterator<Item = &'static Connected> {
    SUBSTRATES.get().into_iter().flatten()
}

/// Returns the events that any of the substrates, or of the plugins that it loads, wants.
pub(crate) fn connect(all: Vec<Box<dyn Substrate>>, process: &Process) -> EventSet {
    let connect = |substrate: Box<dyn Substrate>| {
        let subscriptions = substrate.subscriptions();
        Connected { substrate, subscriptions, failed: false.into() }
    };
    SUBSTRATES.get_or_init(|| all.into_iter().map(connect).collect());
    let wanted = substrates().fold(EventSet::NONE, |all, it| all.union(it.subscriptions));
    ANY_LISTENS.store(wanted != EventSet::NONE, Relaxed);
    wanted.union(foreign::load(process))
}

/// The name and the files of each substrate that will write any.
pub(crate) fn manifest() -> Vec<(String, Vec<ManifestEntry>)> {
    substrates()
        .filter_map(|connected| connected.call(|it| (it.name().to_owned(), it.manifest())))
        .chain(foreign::declared_files())
        .filter(|(_, files)| !files.is_empty())
        .collect()
}

pub(crate) fn location_created(location: &Location) {
    for connected in substrates() {
        connected.call(|substrate| substrate.location_created(location));
    }
    foreign::location_created(location);
}

/// Inlined, so that each caller keeps only the code for its own kind of event.
#[inline(always)]
pub(crate) fn publish(location: LocationId, time: u64, event: &Event, metrics: &[u64]) {
    // Threads may still run while the substrates write.
    if is_running() {
        if ANY_LISTENS.load(Relaxed) {
            publish_to_linked(location, time, event, metrics);
        }
        foreign::publish(location, time, event, metrics);
    }
}

#[inline(never)]
fn publish_to_linked(location: LocationId, time: u64, event: &Event, metrics: &[u64]) {
    for connected in substrates().filter(|it| it.subscriptions.contains(event.kind())) {
        connected.call(|substrate| substrate.event(location, time, event, metrics));
    }
}

pub(crate) fn write(host: &dyn Host) {
    foreign::write(host, || write_linked(host));
}

fn write_linked(host: &dyn Host) {
    for connected in substrates() {
        if let Some(Err(failure)) = connected.call(|substrate| substrate.write(host)) {
            warn_job(&format!("{}: {failure}", connected.substrate.name()));
        }
    }
}
