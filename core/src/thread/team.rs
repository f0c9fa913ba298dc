//! Teams of threads that are forked and joined.
//!
//! A worker goes to sleep in its team's closing barrier, and no runtime tells it promptly that the
//! barrier is over. So the forking thread leaves the time of the join with each worker. The worker
//! ends its visits at that time when it next wakes, and snapshots do the same until then.

use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};

use rustc_hash::FxHashMap;
use tactus_sdk::{Event, RegionId};

use super::{Thread, Visit};
use crate::clock;
use crate::location::{Gate, Location, Role};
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
    /// The worker that came last. It links to the others.
    workers: AtomicPtr<Location>,
    /// A word for the adapter to pass to the members.
    pub note: AtomicUsize,
}

impl Team {
    pub(super) fn role_of(&self, number: u32) -> Role {
        Role::Worker(self.enclosing.iter().copied().chain([number]).collect())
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
        self.publish_now(Event::Fork { requested_threads });
        team
    }

    /// The calling thread starts its share of a team's work, in a region that lasts until the join.
    pub fn begin_team(&mut self, team: &Team, region: RegionId) {
        if !ptr::eq(team.forker, self.location) {
            self.exit_all();
            // SAFETY: `fork` stored a node, and nodes are never freed.
            self.state.base = self.inherit(unsafe { &*team.origin.load(Acquire) });
            self.state.current = self.state.base;
            let earlier = team.workers.swap(ptr::from_ref(self.location).cast_mut(), AcqRel);
            self.location.next_in_team.store(earlier, Release);
        }
        self.publish_now(Event::TeamBegin);
        let _ends_at_the_join = self.enter_frameless(region);
    }

    /// The team that the calling thread forked has ended, and with it all its members' visits.
    pub fn join(&mut self, team: &Team) {
        let now = clock::now();
        let mut next = team.workers.load(Acquire);
        team.workers.store(ptr::null_mut(), Relaxed);
        // SAFETY: the list holds locations, which are never freed.
        while let Some(worker) = unsafe { next.as_ref() } {
            next = worker.next_in_team.load(Acquire);
            worker.team_ended_at.store(now, Relaxed);
            worker.gate.post(Gate::TEAM_ENDED);
        }
        self.exit_at(Visit(team.depth.load(Relaxed)), now);
        self.state.teams.open = team.level;
        self.publish(now, Event::TeamEnd);
        self.publish(now, Event::Join);
    }

    pub(super) fn leave_ended_team(&mut self) {
        let ended_at = self.location.team_ended_at.load(Relaxed);
        // The time is from another core, whose counter may be a little behind.
        let ended_at = ended_at.max(self.state.current.entered.load(Relaxed));
        self.exit_at(Visit(0), ended_at);
        self.location.team_ended_at.store(0, Relaxed);
        self.publish(ended_at, Event::TeamEnd);
    }

    fn publish_now(&self, event: Event) {
        if self.state.rules.subscribed.contains(event.kind()) {
            self.publish(clock::now(), event);
        }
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
            workers: AtomicPtr::default(),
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
