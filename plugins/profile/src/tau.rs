//! The format `tau_snapshot`, in which each process writes a file of its own.

use std::{fs, io, iter};

use rustc_hash::FxHashMap;
use tactus_formats::cube::Tuple;
use tactus_formats::publish;
use tactus_formats::tau::{self, Event};
use tactus_merge::{CallTree, PathId};
use tactus_sdk::{Counter, CounterId, Failure, Host};

use crate::metrics;
use crate::recording::{Recording, Thread};

pub(crate) fn write(host: &dyn Host) -> Result<(), Failure> {
    let Recording { tree, threads, counters } = Recording::take(host, &host.process());
    let directory = host.experiment_directory().ok_or("there is no directory for the profile")?;
    let directory = directory.join("tau");
    let rank = host.ipc().rank();
    let path = directory.join(tau::file_name(rank));

    let threads = threads.iter().map(|thread| tau::Thread {
        events: events(&tree, thread),
        user_events: user_events(&counters, thread),
    });
    let written: io::Result<()> = fs::create_dir_all(&directory)
        .and_then(|()| publish(&path, |out| tau::write(out, rank, threads)));
    written.map_err(|error| crate::unwritten(&path, error))
}

/// The thread's call paths, and then the totals of each region below the root.
fn events<'a>(tree: &'a CallTree, thread: &Thread) -> Vec<Event<'a>> {
    let mut events: Vec<Event> = Vec::new();
    let mut event_of_path = FxHashMap::<PathId, usize>::default();
    for (&path, measures) in &thread.paths {
        let parent = tree.caller(path).map(|caller| event_of_path[&caller]);
        if let Some(parent) = parent {
            events[parent].child_calls += measures.visits;
        }
        event_of_path.insert(path, events.len());
        events.push(Event {
            parent,
            name: &tree.callee(path).name,
            calls: measures.visits,
            child_calls: 0,
            exclusive: measures.own_time,
            inclusive: measures.time,
        });
    }

    // TAU knows an event by its name, and the root's path already has the root's.
    let mut total_of_name: FxHashMap<&str, usize> =
        events.first().map(|root| (root.name, 0)).into_iter().collect();
    for index in 1..events.len() {
        let Event { parent, name, calls, child_calls, exclusive, inclusive } = events[index];
        let mut callers = iter::successors(parent, |&caller| events[caller].parent);
        let is_recursive = callers.any(|caller| events[caller].name == name);
        let total = *total_of_name.entry(name).or_insert_with(|| {
            events.push(Event { name, ..Default::default() });
            events.len() - 1
        });
        let total = &mut events[total];
        total.calls += calls;
        total.child_calls += child_calls;
        total.exclusive += exclusive;
        total.inclusive += if is_recursive { 0. } else { inclusive };
    }
    events
}

/// The counters that the thread has values of, over all its call paths.
fn user_events<'a>(counters: &'a [Counter], thread: &Thread) -> Vec<(&'a str, Tuple)> {
    let total = |(id, counter): (u32, &'a Counter)| {
        let mut total = Tuple::EMPTY;
        let on_paths = thread.paths.values().filter_map(|path| path.counter(CounterId(id)));
        on_paths.for_each(|values| total.add(&metrics::tuple(values)));
        (total.count > 0).then_some((counter.name.as_str(), total))
    };
    (0..).zip(counters).filter_map(total).collect()
}
