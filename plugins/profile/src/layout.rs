//! Which location of the profile holds which thread's values.

use rustc_hash::FxHashMap;
use tactus_merge::{CallTree, PathId};

use crate::key_threads;
use crate::recording::Thread;
use crate::settings::Format;

pub(crate) struct Layout {
    /// The names of the process's locations.
    pub locations: Vec<String>,
    /// Threads, or pieces of them, each with the location that it is added to.
    pub threads: Vec<(u32, Thread)>,
}

impl Layout {
    pub fn new(format: Format, tree: &CallTree, threads: Vec<Thread>) -> Self {
        match format {
            Format::ThreadSum | Format::ThreadTuple => Self {
                locations: vec!["aggregated threads".into()],
                threads: threads.into_iter().map(|thread| (0, thread)).collect(),
            },
            Format::KeyThreads => key_threads::layout(tree, threads),
            Format::ClusterThreads => Self::clustered(threads),
            _ => Self {
                locations: threads.iter().map(|thread| thread.name.clone()).collect(),
                threads: (0..).zip(threads).collect(),
            },
        }
    }

    /// One location for all threads that have the same call paths.
    fn clustered(threads: Vec<Thread>) -> Self {
        let mut clusters = FxHashMap::<Vec<PathId>, u32>::default();
        let place = |thread: Thread| {
            let next = clusters.len() as u32;
            (*clusters.entry(thread.paths.keys().copied().collect()).or_insert(next), thread)
        };
        let threads = threads.into_iter().map(place).collect();
        Self { locations: (0..clusters.len()).map(|it| format!("cluster {it}")).collect(), threads }
    }
}
