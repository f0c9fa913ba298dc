//! The services of a run under test.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{LocationId, Services};

#[derive(Default)]
pub(super) struct Run {
    /// In nanoseconds.
    pub now: AtomicU64,
    pub directory: Option<PathBuf>,
    pub warnings: Mutex<Vec<String>>,
    pub flushes: Mutex<Vec<(LocationId, u64, u64)>>,
}

impl Services for Run {
    fn now(&self) -> u64 {
        self.now.load(Relaxed)
    }

    fn seconds_per_tick(&self) -> f64 {
        1e-9
    }

    fn experiment_directory(&self) -> Option<PathBuf> {
        self.directory.clone()
    }

    fn warn(&self, message: &str) {
        self.warnings.lock().expect("nothing panics under the lock").push(message.into());
    }

    fn note_flush(&self, location: LocationId, began: u64, ended: u64) {
        self.flushes.lock().expect("nothing panics under the lock").push((location, began, ended));
    }
}
