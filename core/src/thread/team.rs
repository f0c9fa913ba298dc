//! Teams of threads that are forked and joined.
//!
//! A worker goes to sleep in its team's closing barrier, and no runtime tells it promptly that the
//! barrier is over. So the forking thread leaves the time of the join with each worker. The worker
//! ends its visits at that time when it next wakes, and snapshots do the same until then.
//!
//! With nested teams a worker may be in its next team before the join of its last has been reported.
//! It then ends its visits by itself, and the late join leaves it alone.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};

use rustc_hash::{FxHashMap, FxHashSet};
use tactus_sdk::{Event, RegionId};

use super::{Thread, Visit};
use crate::clock;
use crate::location::{Gate, Location, Role};
use crate::metrics::Readings;
use crate::tree::{Node, Presence};

/// A team between [`Thread::fork`] and [`Thread::join`]. Its thread uses it again for later forks.
#[repr(align(64))]
pub struct Team {
    forker: &'static Location,
    /// The forking thread's number in each enclosing team.
    enclosing: Vec<u32>,
    /// How many teams the forking thread had open before this one.
    level: usize,
    /// The call path that forked.
    origin: AtomicPtr<Node>,
    /// The number of visits that were open then.
    depth: AtomicU32,
    /// All that have been its workers, in any fork.
    workers: boxcar::Vec<&'static Location>,
    /// A word for the adapter to pass to the members.
    pub note: AtomicUsize,
}

impl Team {
    pub(super) fn role_of(&self, number: u32) -> Role {
        Role::Worker(self.enclosing.iter().copied().chain([number]).collect())
    }
}

/// Where a location stands as a worker: in no team (0), in a team (its address, with the top bit),
/// or in one that has ended (the time of that).
#[derive(Default)]
pub(crate) struct Membership(AtomicU64);

impl Membership {
    const IN_TEAM: u64 = 1 << 63;

    fn of(team: &Team) -> u64 {
        Self::IN_TEAM | ptr::from_ref(team) as u64
    }

    fn as_time(word: u64) -> Option<u64> {
        (1..Self::IN_TEAM).contains(&word).then_some(word)
    }

    pub fn ended_at(&self) -> Option<u64> {
        Self::as_time(self.0.load(Relaxed))
    }
}

/// A thread's dealings with teams.
#[derive(Default)]
pub(super) struct Teams {
    /// Its number in each team that enclosed it when it became a worker.
    pub numbers: Vec<u32>,
    /// One for each level at which it has forked.
    forked: Vec<&'static Team>,
    open: usize,
    /// The addresses of those that list it as a worker.
    served: FxHashSet<usize>,
    /// Its own copy of each call path that it has continued, by the address of the original.
    inherited: FxHashMap<usize, &'static Node>,
}

impl Thread<'_> {
    /// The calling thread is about to start a team.
    pub fn fork(&mut self, requested_threads: u32) -> &'static Team {
        let level = self.state.teams.open;
        if level == self.state.teams.forked.len() {
            self.add_team_level();
        }
        self.state.teams.open += 1;
        let team = self.state.teams.forked[level];
        // Workers that inherit a `COLLAPSE` node's parent fold their own visits alike.
        let current = self.state.current;
        let origin = current.parent.filter(|_| !self.state.folded.is_empty()).unwrap_or(current);
        team.depth.store(self.depth(), Relaxed);
        team.origin.store(ptr::from_ref(origin).cast_mut(), Release);
        self.announce(Event::Fork { requested_threads });
        team
    }

    /// The calling thread starts its share of a team's work, in a region that lasts until the join.
    pub fn begin_team(&mut self, team: &Team, region: RegionId) {
        if !ptr::eq(team.forker, self.location) {
            match self.location.membership.0.swap(Membership::of(team), Relaxed) {
                0 => self.exit_all(),
                last => self.leave_team(Membership::as_time(last).unwrap_or_else(clock::now)),
            }
            if self.state.teams.served.insert(ptr::from_ref(team) as usize) {
                team.workers.push(self.location);
            }
            // SAFETY: `fork` stored a node, and nodes are never freed.
            self.state.base = self.inherit(unsafe { &*team.origin.load(Acquire) });
            self.state.current = self.state.base;
        }
        crate::foreign::expect_team(self.location.id, team.forker.id, team.level);
        self.announce(Event::TeamBegin(tactus_sdk::threads::TeamId(0)));
        let _ends_at_the_join = self.enter_frameless(region);
    }

    /// The team that the calling thread forked has ended, and with it all its members' visits.
    pub fn join(&mut self, team: &Team) {
        let now = clock::now();
        for (_, worker) in &team.workers {
            if worker
                .membership
                .0
                .compare_exchange(Membership::of(team), now, Relaxed, Relaxed)
                .is_ok()
            {
                worker.gate.post(Gate::TEAM_ENDED);
            }
        }
        self.exit_at(Visit(team.depth.load(Relaxed)), now);
        self.state.teams.open = team.level;
        self.publish(now, Event::TeamEnd(tactus_sdk::threads::TeamId(0)));
        self.publish(now, Event::Join);
    }

    pub(super) fn leave_ended_team(&mut self) {
        if let Some(ended_at) = self.location.membership.ended_at() {
            self.leave_team(ended_at);
            self.location.membership.0.store(0, Relaxed);
        }
    }

    fn leave_team(&mut self, ended_at: u64) {
        // The time is from another core, whose counter may be a little behind.
        let ended_at = ended_at.max(self.state.current.entered.load(Relaxed));
        self.state.is_catching_up = true;
        self.exit_at(Visit(0), ended_at);
        self.state.is_catching_up = false;
        self.state.readings.iter().for_each(Readings::note_scaling);
        self.state.base = self.location.root;
        self.state.current = self.location.root;
        self.publish(ended_at, Event::TeamEnd(tactus_sdk::threads::TeamId(0)));
    }

    #[cold]
    fn add_team_level(&mut self) {
        let teams = &mut self.state.teams;
        let level = teams.forked.len();
        let enclosing =
            teams.numbers.iter().copied().chain(std::iter::repeat_n(0, level)).collect();
        teams.forked.push(Box::leak(Box::new(Team {
            forker: self.location,
            enclosing,
            level,
            origin: AtomicPtr::default(),
            depth: 0.into(),
            workers: boxcar::Vec::new(),
            note: 0.into(),
        })));
    }

    fn inherit(&mut self, original: &'static Node) -> &'static Node {
        let (state, root) = (&mut *self.state, self.location.root);
        state.teams.inherited.entry(original.address()).or_insert_with(|| {
            let path: Vec<_> = original.and_callers().collect();
            let below_root = path.iter().rev().skip(1);
            below_root.fold(root, |copy, node| {
                state.branches.child(copy, node.region, Presence::Inherited)
            })
        })
    }
}
