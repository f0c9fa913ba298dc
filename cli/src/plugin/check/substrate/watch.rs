//! What the shim does, for a substrate that takes its events through our extension.

use tactus_sdk::{Event, EventSet, Location, LocationId, Step, Substrate};

use super::super::witness::{self, call, fact};
use super::shim;

struct Watched(Box<dyn Substrate>);

pub fn around(plugin: Box<dyn Substrate>) -> Box<dyn Substrate> {
    fact("It takes its events through Tactus's extension");
    Box::new(Watched(plugin))
}

impl Substrate for Watched {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn subscriptions(&self) -> EventSet {
        call("wants_event", || self.0.subscriptions())
    }

    fn location_created(&self, location: &Location) {
        call("location_created", || self.0.location_created(location));
    }

    fn event(&self, location: LocationId, time: u64, event: &Event, metrics: &[u64]) {
        if let Event::Enter(region) = *event
            && shim::is_to_time_visit()
        {
            let wanted = self.0.subscriptions();
            let visit = [*event, Event::Exit(region)];
            let visit: Vec<_> = visit.iter().filter(|it| wanted.contains(it.kind())).collect();
            witness::time_in_batches("a visit (two calls of event), when repeated", || {
                visit.iter().for_each(|event| self.0.event(location, time, event, metrics));
            });
        }
        call("event", || self.0.event(location, time, event, metrics));
    }

    fn takes_steps(&self) -> bool {
        self.0.takes_steps()
    }

    fn steps(&self, location: LocationId, steps: &[Step]) {
        call("steps", || self.0.steps(location, steps));
    }

    fn location_ended(&self, location: LocationId, time: u64) {
        call("location_ended", || self.0.location_ended(location, time));
    }
}
