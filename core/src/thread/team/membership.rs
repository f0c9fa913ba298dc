//! Telling workers when their team has ended.
//!
//! A worker goes to sleep in its team's closing barrier, and no runtime tells it promptly that the
//! barrier is over. So the forking thread leaves the time of the join in the team. A worker ends its
//! visits at that time when it next wakes, and snapshots do the same until then. Only a worker that
//! misses the team's next fork gets a copy of its own, so the usual join touches no worker.
//!
//! With nested teams a worker may be in its next team before the join of its last has been reported.
//! It then ends its visits by itself.

use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Team;

const IN_TEAM: u64 = 1 << 63;
/// The bits of a team's address that are always 0.
const JOINS: u64 = align_of::<Team>() as u64 - 1;

/// Where a location stands as a worker: in no team (0), in a team (its address, with the top bit and
/// the last bits of its count of joins), or in one that has ended (the time of that).
#[derive(Default)]
pub(crate) struct Membership(AtomicU64);

impl Membership {
    fn of(team: &Team, joins: u64) -> u64 {
        IN_TEAM | ptr::from_ref(team).expose_provenance() as u64 | joins & JOINS
    }

    pub(super) fn begin(&self, team: &Team) {
        self.0.store(Self::of(team, team.joins.load(Relaxed)), Release);
    }

    pub(super) fn end(&self) {
        self.0.store(0, Relaxed);
    }

    pub(super) fn has_team_to_leave(&self) -> bool {
        self.0.load(Relaxed) != 0
    }

    /// Whether the location works in a team that has not been joined.
    pub fn is_in_team(&self) -> bool {
        self.has_team_to_leave() && self.ended_at().is_none()
    }

    /// When the team was joined, if the location has yet to leave it.
    pub fn ended_at(&self) -> Option<u64> {
        let word = self.0.load(Acquire);
        if word & IN_TEAM == 0 {
            return (word != 0).then_some(word);
        }
        // SAFETY: `begin` stored a team's address, and teams are never freed.
        let team =
            unsafe { &*ptr::with_exposed_provenance::<Team>((word & !IN_TEAM & !JOINS) as usize) };
        if Self::of(team, team.joins.load(Acquire)) == word {
            return None;
        }
        let joined_at = team.joined_at.load(Acquire);
        // That is the time of a later join only if ours has been left here meanwhile.
        if self.0.load(Relaxed) == word { Some(joined_at) } else { self.ended_at() }
    }
}

impl Team {
    /// Ends a fork that had workers. Some of the last one's may have been left out.
    pub(super) fn release_workers(&self, now: u64, may_have_left_out: bool) {
        let joins = self.joins.load(Relaxed);
        if may_have_left_out {
            let last_fork = Membership::of(self, joins.wrapping_sub(1));
            let its_join = self.joined_at.load(Relaxed);
            for (_, worker) in &self.workers {
                _ = worker.membership.0.compare_exchange(last_fork, its_join, Relaxed, Relaxed);
            }
        }
        self.joined_at.store(now, Release);
        self.joins.store(joins + 1, Release);
    }
}
