//! Tasks and Pthreads, whose beginnings Score-P tells otherwise than the SDK.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tactus_sdk::threads::{ThreadEvent, ThreadSequence};
use tactus_sdk::{Event, EventKind, LocationId, RegionKind};

use super::{Due, Span, TASK, Trail};
use crate::foreign::handles;
use crate::foreign::place::Place;
use crate::foreign::plugin::tell;

/// For each Pthread that has not begun yet.
fn creators() -> MutexGuard<'static, BTreeMap<ThreadSequence, LocationId>> {
    static CREATORS: Mutex<BTreeMap<ThreadSequence, LocationId>> = Mutex::new(BTreeMap::new());
    CREATORS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Trail {
    pub(super) fn follow_thread(&mut self, place: &Place, event: ThreadEvent) {
        match event {
            ThreadEvent::TaskBegin(task, region) => {
                tell!(core_task_create(place.pointer(), place.task(Some(task))));
                self.due = Due::Task { task, begins: Some(region) };
                if !place.subscriptions.contains(EventKind::Enter) {
                    self.settle(place, None);
                }
            }
            ThreadEvent::TaskSwitch(task) => {
                self.send(place, Event::Thread(event));
                self.due = Due::Task { task, begins: None };
            }
            ThreadEvent::TaskEnd(task, _) => {
                self.send(place, Event::Thread(event));
                tell!(core_task_complete(place.pointer(), place.task(Some(task))));
            }
            ThreadEvent::Create(thread) => {
                creators().insert(thread, place.id);
                self.send(place, Event::Thread(event));
            }
            ThreadEvent::Begin(thread) => {
                // The location's last thread may have ended unheard.
                self.end_thread(place);
                let creator = creators().remove(&thread).unwrap_or(LocationId(0));
                self.activate(place, Place::of(creator), thread.0 as u32);
                self.due = Due::Nothing;
                self.open(place, Span::Thread(Some(thread)), Event::Thread(event));
            }
            ThreadEvent::End(thread) => {
                if let Some((_, Span::Thread(number))) = self.spans.first_mut() {
                    *number = thread;
                    self.end_thread(place);
                }
            }
            _ => self.send(place, Event::Thread(event)),
        }
    }

    /// Does what has waited for the next event. Returns whether that event is done with.
    pub(super) fn settle(&mut self, place: &Place, next: Option<Event>) -> bool {
        match std::mem::replace(&mut self.due, Due::Nothing) {
            Due::Nothing => {}
            Due::Activation if matches!(next, Some(Event::Thread(ThreadEvent::Begin(_)))) => {}
            Due::Activation => self.activate(place, Place::of(LocationId(0)), 0),
            Due::Task { task, begins } => {
                if let Some(region) = begins {
                    self.send(place, Event::Thread(ThreadEvent::TaskBegin(task, region)));
                }
                let Some(Event::Enter(region)) = next else { return false };
                let kind = handles::region(handles::of_region(region)).map(|it| it.region.kind);
                if matches!(kind, Some(RegionKind::Task | RegionKind::UntiedTask)) {
                    self.regions.push(TASK);
                    self.tasks.push((task, region));
                    return true;
                }
            }
        }
        false
    }

    fn end_thread(&mut self, place: &Place) {
        self.end_all(place, 0);
        self.deactivate(place);
        self.activate_at_next_event();
    }
}
