//! Finding out who is in a team, which its first event must say.
//!
//! No runtime tells that, so the members wait for one another. They need not where the runtime keeps
//! its threads in place: in an outermost team of the same size and binding as the one before.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use tactus_sdk::LocationId;
use tactus_sdk::threads::TeamId;

use crate::definitions::threads::{define_team, members};
use crate::{measurement, warn_job};

/// A member whose own record has failed never answers.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
#[repr(align(64))]
pub(super) struct Roll {
    /// From the latest call.
    id: AtomicU32,
    /// Whether the runtime has moved its threads although nothing else had changed.
    has_surprised: AtomicBool,
    has_failed: AtomicBool,
    answers: Mutex<Answers>,
    is_complete: Condvar,
}

#[derive(Default)]
struct Answers {
    /// Each member's number and location.
    present: Vec<(u32, LocationId)>,
    completed_calls: u64,
}

impl Roll {
    pub fn has_surprised(&self) -> bool {
        self.has_surprised.load(Relaxed)
    }

    /// For a team whose members are taken to be those of the latest call.
    #[inline]
    pub fn confirm(&self, number: u32, location: LocationId) -> TeamId {
        let id = TeamId(self.id.load(Relaxed));
        if members(id).get(number as usize) != Some(&location) {
            self.has_surprised.store(true, Relaxed);
            warn_of_wrong_members();
        }
        id
    }

    /// Returns when all members have called this.
    #[inline(never)]
    pub fn answer(&self, number: u32, size: u32, location: LocationId) -> TeamId {
        if self.has_failed.load(Relaxed) || !measurement::is_running() {
            return TeamId(self.id.load(Relaxed));
        }
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let call = answers.completed_calls;
        answers.present.push((number, location));
        if answers.present.len() < size as usize {
            let is_open = |answers: &mut Answers| answers.completed_calls == call;
            let waited = self.is_complete.wait_timeout_while(answers, PATIENCE, is_open);
            answers = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        if answers.completed_calls == call {
            if answers.present.len() < size as usize {
                self.has_failed.store(true, Relaxed);
                warn_of_wrong_members();
            }
            answers.present.sort_unstable();
            let members: Vec<_> = answers.present.drain(..).map(|(_, member)| member).collect();
            self.id.store(define_team(&members).0, Relaxed);
            answers.completed_calls += 1;
            self.is_complete.notify_all();
        }
        TeamId(self.id.load(Relaxed))
    }
}

#[cold]
fn warn_of_wrong_members() {
    warn_job(
        "the threads of an OpenMP team could not be told, so its events name other members than it \
         had; tools that replay the trace may stop there, and the profile is not affected",
    );
}
