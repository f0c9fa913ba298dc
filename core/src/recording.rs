//! Switching recording off and on, for the whole process.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::location::{self, Gate};
use crate::{hooks, with_thread};

static IS_ON: AtomicBool = AtomicBool::new(true);

/// Recording was not switched, because a team's members would lose sight of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InParallelRegion;

/// Whether events are recorded.
#[inline]
pub fn is_on() -> bool {
    IS_ON.load(SeqCst)
}

/// Begins a pause, on other threads at their next event. Call it outside [`with_thread`].
pub fn switch_off() -> Result<(), InParallelRegion> {
    switch(false)
}

/// Ends the pause. Call it outside [`with_thread`].
pub fn switch_on() -> Result<(), InParallelRegion> {
    switch(true)
}

fn switch(on: bool) -> Result<(), InParallelRegion> {
    let outcome = with_thread(|thread| {
        if is_on() == on {
            return Ok(());
        }
        if thread.is_in_team() || location::all().any(|other| other.membership.is_in_team()) {
            return Err(InParallelRegion);
        }
        IS_ON.store(on, SeqCst);
        if let Some(adapter) = hooks::adapter().filter(|_| on) {
            (adapter.end_pause)();
        }
        location::post_to_all(Gate::RECORDING);
        thread.read_mail();
        Ok(())
    });
    outcome.unwrap_or(Ok(()))
}
