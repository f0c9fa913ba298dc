//! Call paths for the values of parameters and the instances of dynamic regions, within bounds.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use tactus_sdk::Event;
use tactus_sdk::user::{ParameterId, ParameterValue, Split, UserEvent};

use super::Thread;
use crate::definitions::user::{self, MarkedRegion};
use crate::settings::user as settings;
use crate::tree::{Node, Presence};
use crate::{clock, metrics};

/// A thread has room for the full number of values on this many call paths.
const FULL_CALL_PATHS: u64 = 20;
/// Regions that nest multiply their instances.
const MOST_INSTANCES: u64 = 100_000;
/// Each takes a level of the call tree.
const MOST_PER_VISIT: usize = 32;

#[derive(Default)]
pub(super) struct Splits {
    /// By the address of their parent.
    nodes: FxHashMap<(usize, Split), &'static Node>,
    /// How many of those are for values, by the address of the region's own node, and in all.
    values: FxHashMap<usize, u64>,
    all_values: u64,
    all_instances: u64,
    /// Each node's callees by its address, up to `newest`.
    callees: FxHashMap<usize, Vec<&'static Node>>,
    newest: Option<&'static Node>,
}

/// The run of visits that a visit is added up with. The first `apart` are each by themselves, and
/// the runs double in length whenever the number of visits does.
fn instances(visit: u64, apart: u64) -> Split {
    let doublings = ((visit - 1) / apart).checked_ilog2().map_or(0, |log| log + 1);
    let (length, start) = (1 << doublings, (apart << doublings) / 2);
    match doublings {
        0 => Split::Instances(visit, visit),
        _ => {
            let first = visit - (visit - 1 - start) % length;
            Split::Instances(first, (first + length - 1).min(start * 2))
        }
    }
}

impl Thread<'_> {
    /// Gives the innermost visit a parameter, through a call with this stack pointer. A call path
    /// keeps `most` values apart.
    pub fn set_parameter(
        &mut self,
        id: ParameterId,
        value: ParameterValue,
        most: u64,
        stack_pointer: usize,
    ) {
        self.unwind(stack_pointer);
        self.announce(Event::User(UserEvent::Parameter(id, value)));
        if !self.can_split() {
            return;
        }
        let node = self.known_split(Split::Parameter(id, Some(value)));
        if let Some(node) = node.or_else(|| self.node_for_new_value(id, value, most)) {
            let has_callees = self.has_called();
            self.open_split(node, !has_callees);
        }
    }

    fn node_for_new_value(
        &mut self,
        id: ParameterId,
        value: ParameterValue,
        most: u64,
    ) -> Option<&'static Node> {
        let current = self.state.current;
        let name = user::parameter(id).map_or("", |it| &it.name);
        let mut callers = current.and_callers().take(MOST_PER_VISIT);
        let Some(own) = callers.find(|node| node.presence != Presence::Split) else {
            self.complain((name, self.state.rules.program), || {
                format!("a visit has more than {MOST_PER_VISIT} parameters; the profile lacks {name:?} after those")
            });
            return None;
        };
        let splits = &mut self.state.annotations.splits;
        let values = splits.values.entry(own.address()).or_default();
        if *values < most && splits.all_values < most.saturating_mul(FULL_CALL_PATHS) {
            *values += 1;
            splits.all_values += 1;
            return Some(self.add_split(Split::Parameter(id, Some(value))));
        }
        let others = Split::Parameter(id, None);
        self.known_split(others).or_else(|| {
            self.complain((name, self.state.rules.threads), || {
                let (setting, others) = (settings::MAX_PARAMETER_VALUES.declaration.name, user::OTHER_VALUES);
                format!("{setting}: the parameter {name:?} has too many values, and the profile shows the later ones as {others}; raise it to see them")
            });
            Some(self.add_split(others))
        })
    }

    /// The thread has just entered a dynamic region.
    pub(super) fn split_instance(&mut self, region: &MarkedRegion) {
        if !self.can_split() {
            return;
        }
        let visit = self.state.current.visits.load(Relaxed).max(1);
        let split =
            region.visits_apart.map_or(Split::Instances(visit, visit), |it| instances(visit, it));
        if let Some(node) = self.known_split(split) {
            return self.open_split(node, true);
        }
        let all = &mut self.state.annotations.splits.all_instances;
        let has_room = region.visits_apart.is_none() || *all < MOST_INSTANCES;
        *all += u64::from(has_room);
        if !has_room || split != Split::Instances(visit, visit) {
            self.complain((&region.name, region.id), || {
                let (name, setting) = (&region.name, settings::ENABLE_CLUSTERING.declaration.name);
                format!("the profile adds up later visits of the dynamic region {name:?}; {setting}=false keeps them all apart")
            });
        }
        if has_room {
            let node = self.add_split(split);
            self.open_split(node, true);
        }
    }

    /// False outside all regions, below the depth limit, and in a pause.
    fn can_split(&self) -> bool {
        let current = self.state.current;
        current.depth < self.state.rules.max_depth && current.address() != self.state.base.address()
    }

    fn known_split(&self, split: Split) -> Option<&'static Node> {
        self.state.annotations.splits.nodes.get(&(self.state.current.address(), split)).copied()
    }

    fn add_split(&mut self, split: Split) -> &'static Node {
        let state = &mut *self.state;
        let node = state.branches.child(state.current, user::split_region(split), Presence::Split);
        state.annotations.splits.nodes.insert((state.current.address(), split), node);
        node
    }

    /// Whether the innermost visit has had any other inside it.
    fn has_called(&mut self) -> bool {
        let (current, splits) = (self.state.current, &mut self.state.annotations.splits);
        for node in splits.newest.unwrap_or(self.location.root).and_later().skip(1) {
            if let Some(parent) = node.parent.filter(|_| node.presence != Presence::Split) {
                splits.callees.entry(parent.address()).or_default().push(node);
            }
            splits.newest = Some(node);
        }
        let mut callees = splits.callees.get(&current.address()).into_iter().flatten();
        callees.any(|callee| callee.entered.load(Relaxed) >= current.entered.load(Relaxed))
    }

    /// It takes the rest of the innermost visit, or the whole of it.
    fn open_split(&mut self, node: &'static Node, is_whole: bool) {
        let stack_pointer = self.stack_pointer().wrapping_sub(1) | 1;
        let parent = std::mem::replace(&mut self.state.current, node);
        let began = if is_whole { parent.entered.load(Relaxed) } else { clock::now() };
        node.open(began, stack_pointer);
        if !is_whole {
            self.read_metrics_at_entry(began, Some(node));
        } else if let Some(readings) =
            self.state.readings.as_mut().filter(|_| metrics::are_running())
        {
            // The latest read was at the parent's entry.
            readings.skip(began, node);
            readings.begin(node);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_instances_follow_each_other_and_grow_in_number_only_slowly() {
        for apart in [1, 2, 3, 5, 64] {
            let mut runs = vec![(0, 0)];
            for visit in 1..=apart << 10 {
                let Split::Instances(first, last) = instances(visit, apart) else { panic!() };
                assert!((first..=last).contains(&visit) && (visit > apart || first == last));
                if runs[runs.len() - 1] != (first, last) {
                    assert_eq!(first, runs[runs.len() - 1].1 + 1);
                    runs.push((first, last));
                }
            }
            assert_eq!(runs.len() as u64 - 1, apart + 10 * apart.div_ceil(2));
        }
    }
}
