//! What the events of MPI refer to.

use std::sync::{LazyLock, Mutex, PoisonError};

use tactus_sdk::mpi::MpiDefinitions;

use crate::unrecorded;

static DEFINITIONS: LazyLock<Mutex<MpiDefinitions>> = LazyLock::new(Mutex::default);

/// Reads or extends the definitions, under a lock: `work` must neither announce nor call MPI.
/// A thing is defined before its first event, and stays.
pub fn with<R>(work: impl FnOnce(&mut MpiDefinitions) -> R) -> R {
    unrecorded(|| work(&mut DEFINITIONS.lock().unwrap_or_else(PoisonError::into_inner)))
}

pub(super) fn all() -> MpiDefinitions {
    with(|definitions| definitions.clone())
}
