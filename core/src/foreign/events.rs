//! Regions, teams and the life of a location, in Score-P's terms.

use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use tactus_sdk::abi::substrate::Handle;
use tactus_sdk::{Event, EventKind, EventSet, LocationId, Paradigm};

use super::place::Place;
use super::plugin::{self, emit, tell};
use super::{handles, mpi};

const OPENMP: u32 = Paradigm::OpenMp as u32;

/// What plugins have been told of a location, and still expect the end of. The thread's own state
/// cannot serve, because it moves on while another thread ends the measurement.
#[derive(Default)]
pub(super) struct Trail {
    /// The time of the latest event. A plugin never sees it go back.
    time: u64,
    regions: Vec<Handle>,
    /// Each with the number of regions that were open before it.
    spans: Vec<(usize, Span)>,
    /// The forking location and its level, for the next `TeamBegin`.
    pub next_team: Option<(&'static Place, usize)>,
    /// While the location is active: its parent, if it has one.
    activation: Option<Option<&'static Place>>,
}

#[derive(Clone, Copy)]
enum Span {
    Fork,
    Team { team: Handle, has_activated: bool },
}

/// The events that the plugins want, and those that are needed to keep them balanced.
pub(super) fn subscriptions() -> EventSet {
    use EventKind::{Enter, Exit, Fork, Join, TeamBegin, TeamEnd};
    let is_wanted =
        |kind: &EventKind| plugin::active().any(|it| it.listener(*kind as u32).is_some());
    let follows_activity = plugin::active().any(|plugin| {
        plugin.info.activate_cpu_location.is_some() || plugin.info.deactivate_cpu_location.is_some()
    });
    let (visits, teams) = ([Enter, Exit], [Fork, Join, TeamBegin, TeamEnd]);
    let mut kinds: Vec<_> = EventKind::MPI.into_iter().filter(is_wanted).collect();
    if visits.iter().any(is_wanted) {
        kinds.extend(visits);
    }
    if follows_activity || teams.iter().any(is_wanted) {
        kinds.extend(teams);
    }
    kinds.into_iter().fold(EventSet::NONE, EventSet::with)
}

#[inline(always)]
pub(crate) fn publish(location: LocationId, time: u64, event: &Event, metrics: &[u64]) {
    let Some(place) = Place::of(location) else { return };
    place.visit(
        #[inline(always)]
        |trail| {
            trail.time = trail.time.max(time);
            match *event {
                Event::Enter(region) => {
                    let (region, metrics) = (handles::of_region(region), keep(place, metrics));
                    trail.regions.push(region);
                    emit!(ENTER_REGION, place, trail.time, region => Handle, metrics => *mut u64);
                }
                Event::Exit(_) => trail.exit(place, keep(place, metrics)),
                _ => trail.publish_rare(place, event),
            }
        },
    );
}

/// Copies an event's metrics to where a plugin's callbacks, and exits at the end, find them.
#[inline(always)]
fn keep(place: &Place, metrics: &[u64]) -> *mut u64 {
    // SAFETY: the caller has the place's trail, and no plugin is running on it.
    let kept = unsafe { &mut *place.metrics.get() };
    if !metrics.is_empty() {
        kept.clear();
        kept.extend_from_slice(metrics);
    }
    if kept.is_empty() { ptr::null_mut() } else { kept.as_mut_ptr() }
}

pub(super) fn thread_id() -> u64 {
    // SAFETY: it only reads the caller's id.
    unsafe { libc::syscall(libc::SYS_gettid) as u64 }
}

impl Trail {
    #[inline(always)]
    fn exit(&mut self, place: &Place, metrics: *mut u64) {
        if let Some(region) = self.regions.pop() {
            emit!(EXIT_REGION, place, self.time, region => Handle, metrics => *mut u64);
        }
    }

    #[inline(never)]
    fn publish_rare(&mut self, place: &Place, event: &Event) {
        let is_fork = |(_, span): &(usize, Span)| matches!(span, Span::Fork);
        match *event {
            Event::Fork { requested_threads } => {
                static FORKS: AtomicU32 = AtomicU32::new(0);
                let sequence = FORKS.fetch_add(1, Relaxed).wrapping_add(1);
                let level = self.spans.iter().filter(|span| is_fork(span)).count();
                let fork = place.fork(level);
                fork.team.get_or_init(|| handles::announcer().team());
                fork.sequence.store(sequence, Relaxed);
                self.spans.push((self.regions.len(), Span::Fork));
                emit!(THREAD_FORK_JOIN_FORK, place, self.time,
                    OPENMP => u32, requested_threads => u32, sequence => u32);
            }
            Event::TeamBegin(_) => self.begin_team(place),
            Event::TeamEnd(_) | Event::Join => {
                let is_join = matches!(event, Event::Join);
                if self.spans.last().is_some_and(|span| is_fork(span) == is_join) {
                    self.end_span(place);
                }
            }
            _ => mpi::publish(place, self.time, event),
        }
    }

    fn begin_team(&mut self, place: &Place) {
        let Some((forker, level)) = self.next_team.take() else { return };
        let fork = forker.fork(level);
        let Some(&team) = fork.team.get() else { return };
        let has_activated = self.activation.is_none();
        if has_activated {
            self.activate(place, Some(forker), fork.sequence.load(Relaxed));
        }
        self.spans.push((self.regions.len(), Span::Team { team, has_activated }));
        emit!(THREAD_FORK_JOIN_TEAM_BEGIN, place, self.time,
            OPENMP => u32, team => Handle, thread_id() => u64);
    }

    fn end_span(&mut self, place: &Place) {
        match self.spans.pop() {
            Some((_, Span::Fork)) => emit!(THREAD_FORK_JOIN_JOIN, place, self.time, OPENMP => u32),
            Some((_, Span::Team { team, has_activated })) => {
                emit!(THREAD_FORK_JOIN_TEAM_END, place, self.time, OPENMP => u32, team => Handle);
                if has_activated {
                    self.deactivate(place);
                }
            }
            None => {}
        }
    }

    pub fn activate(&mut self, place: &Place, parent: Option<&'static Place>, sequence: u32) {
        self.activation = Some(parent);
        let parent = Place::pointer_or_null(parent);
        tell!(activate_cpu_location(place.pointer(), parent, sequence));
    }

    pub fn deactivate(&mut self, place: &Place) {
        if let Some(parent) = self.activation.take() {
            let parent = Place::pointer_or_null(parent);
            tell!(deactivate_cpu_location(place.pointer(), parent));
        }
    }

    /// Ends all that is open, the innermost first. Returns the time that plugins were given.
    pub fn end_all(&mut self, place: &Place, time: u64) -> u64 {
        self.time = self.time.max(time);
        loop {
            match self.spans.last() {
                Some(&(depth, _)) if depth >= self.regions.len() => self.end_span(place),
                _ if self.regions.is_empty() => return self.time,
                _ => self.exit(place, keep(place, &[])),
            }
        }
    }
}
