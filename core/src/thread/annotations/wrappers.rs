//! Regions that outlive the function that began them, as with `timer_start("solve")`.
//!
//! When a function returns with a region open, the visit is carried over to the caller. If its end
//! then comes, the function is a wrapper on that call path, and from then on its own visit ends
//! where the region's begins. If the region begins anew instead, the end was forgotten, and from
//! then on the region ends with the function.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use tactus_sdk::RegionId;

use super::{MOST_CARRIED, Nature, OpenVisit, Thread, name_of, regions};
use crate::thread::Visit;
use crate::tree::Node;

#[derive(Default)]
pub(super) struct Wrappers {
    /// The address of the last carried visit's node, whose end must not take the short way.
    pub innermost: usize,
    carried: Vec<Carried>,
    /// By the address of the node that a region begins in.
    habits: FxHashMap<(usize, RegionId), Habit>,
}

#[derive(Clone, Copy)]
struct Carried {
    node: &'static Node,
    entered: u64,
    /// Where it began, and the stack pointer that it had there.
    origin: (&'static Node, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Habit {
    /// It follows this visit of a function, which ends where it begins.
    Outlives(Visit),
    EndsWithFunction,
}

fn habit_key(node: &Node) -> (usize, RegionId) {
    (node.parent.map_or(0, Node::address), node.region)
}

impl Thread<'_> {
    /// The function that began with this stack pointer returns.
    #[inline]
    pub(crate) fn return_from(&mut self, stack_pointer: usize) {
        if !self.state.annotations.regions.is_empty() {
            // Whatever is lower than the function's frameless visits was left by an exception.
            self.unwind(stack_pointer - 2);
            self.carry_out_of(|visit| visit.stack_pointer == stack_pointer);
        }
        self.unwind(stack_pointer);
    }

    /// The function of this region returns.
    #[inline]
    pub(crate) fn return_from_region(&mut self, region: RegionId) {
        let is_plain =
            self.state.annotations.regions.is_empty() || self.innermost_region() == region;
        if is_plain || !self.carry_out_of(|visit| visit.region == region) {
            self.exit_region(region);
        }
    }

    /// Returns whether it has ended the function's visit, which it does if regions are open there.
    #[inline(never)]
    fn carry_out_of(&mut self, is_function: impl Fn(&OpenVisit) -> bool) -> bool {
        let count = self.open_visits().take_while(OpenVisit::is_annotation).count();
        let Some(function) = self.open_visits().nth(count).filter(is_function) else {
            return false;
        };
        let Some(marked) = self.open_visits().take(count).find_map(|visit| visit.marked()) else {
            return false;
        };
        self.forget_ended();
        let mut inner: Vec<_> = self.open_visits().take(count).collect();
        // The function's own parameters end with it.
        while inner.pop_if(|visit| visit.marked().is_none()).is_some() {}
        let is_recorded = !self.is_paused();
        let goes_on = is_recorded
            && count <= MOST_CARRIED
            && !(self.open_visits().nth(count + 1).is_none() && name_of(function.region) == "main")
            && inner.iter().all(|visit| self.may_outlive(visit, function.region));
        let visit = Visit(self.depth() - 1 - count as u32);
        if goes_on {
            self.move_out(visit, &inner);
            return true;
        }
        if is_recorded {
            let mut carried = self.state.annotations.wrappers.carried.iter();
            let origin =
                carried.rfind(|it| it.node.region == marked.id).and_then(|it| it.origin.0.parent);
            self.complain_of_missing_end(marked.id, origin.map_or(function.region, |it| it.region));
        }
        inner.iter().filter_map(OpenVisit::marked).for_each(|region| self.excuse(region.id));
        self.exit(visit);
        true
    }

    fn may_outlive(&self, visit: &OpenVisit, function: RegionId) -> bool {
        let Some(region) = visit.marked() else { return true };
        let wrappers = &self.state.annotations.wrappers;
        let has_ended_here = |node: &Node| {
            node.visits.load(Relaxed) > 1
                || wrappers.habits.get(&habit_key(node)) == Some(&Habit::EndsWithFunction)
        };
        let is_the_function = region.is_function && name_of(function).contains(&region.name);
        !is_the_function && !visit.node.is_some_and(has_ended_here)
    }

    /// Ends a visit, and lets those inside it, the innermost first, go on outside it.
    fn move_out(&mut self, visit: Visit, inner: &[OpenVisit]) {
        self.exit(visit);
        for visit in inner.iter().rev() {
            // It is counted where it goes on.
            visit.node.inspect(|node| node.visits.store(node.visits.load(Relaxed) - 1, Relaxed));
            match visit.nature {
                Nature::Split => self.split(visit.region),
                Nature::Marked(_) => {
                    let _ends_by_its_region = self.enter_frameless(visit.region);
                    self.note_carried(visit);
                }
                Nature::Function | Nature::Other => {
                    _ = self.open(visit.region, visit.stack_pointer)
                }
            }
        }
    }

    fn note_carried(&mut self, before: &OpenVisit) {
        let Some(old) = before.node.filter(|_| self.state.folded.is_empty()) else { return };
        let (node, wrappers) = (self.state.current, &mut self.state.annotations.wrappers);
        let entered = node.entered.load(Relaxed);
        match wrappers.carried.iter_mut().find(|it| it.node.address() == old.address()) {
            Some(it) => *it = Carried { node, entered, ..*it },
            None => {
                let origin = (old, before.stack_pointer);
                wrappers.carried.push(Carried { node, entered, origin });
            }
        }
        wrappers.innermost = node.address();
    }

    /// Ends the visits of the known wrappers through which a region is about to begin.
    #[inline]
    pub(super) fn leave_wrappers(&mut self, region: RegionId) {
        let habits = &self.state.annotations.wrappers.habits;
        if let Some(&Habit::Outlives(visit)) = habits.get(&(self.state.current.address(), region)) {
            self.exit(visit);
        }
    }

    /// Before a region begins. Returns whether it may begin here again without this.
    pub(super) fn check_for_forgotten_end(&mut self, region: RegionId) -> bool {
        self.forget_ended();
        let mut carried = self.state.annotations.wrappers.carried.iter().rev();
        let open = carried.find(|it| it.node.region == region).copied();
        // A recursion would be deeper in the stack.
        if let Some(stale) = open.filter(|it| self.stack_pointer() >= it.origin.1) {
            self.end_forgotten(stale);
        }
        open.is_none()
    }

    fn end_forgotten(&mut self, stale: Carried) {
        let count = (self.depth() - stale.node.depth) as usize;
        self.learn(stale, Habit::EndsWithFunction);
        let function = stale.origin.0.parent.unwrap_or(stale.node);
        self.complain_of_missing_end(stale.node.region, function.region);
        let mut inner: Vec<_> = self.reachable_visits().take(count).collect();
        if inner.len() == count {
            while inner.pop_if(|visit| matches!(visit.nature, Nature::Split)).is_some() {}
            self.excuse(stale.node.region);
            self.move_out(Visit(stale.node.depth - 1), &inner);
        }
    }

    /// The program ends this visit by its name, and with it any that are open inside it.
    pub(super) fn learn_from_end(&mut self, visit: Visit) {
        self.forget_ended();
        let is_ending = |it: &mut Carried| it.node.depth > visit.0;
        while let Some(carried) = self.state.annotations.wrappers.carried.pop_if(is_ending) {
            let is_caller = |it: &Node| it.address() == habit_key(carried.node).0;
            if carried.node.depth > visit.0 + 1 {
                self.learn(carried, Habit::EndsWithFunction);
            } else if carried.origin.0.and_callers().any(is_caller) {
                self.learn(carried, Habit::Outlives(visit));
            }
        }
        self.forget_ended();
    }

    fn learn(&mut self, Carried { origin: (node, _), .. }: Carried, habit: Habit) {
        let annotations = &mut self.state.annotations;
        annotations.wrappers.habits.insert(habit_key(node), habit);
        let slot = regions::slot(node.parent.unwrap_or(node), node.region);
        annotations.cache.get_mut(slot).map(Option::take);
    }

    /// Drops the notes of visits that something else has ended.
    fn forget_ended(&mut self) {
        let (current, wrappers) = (self.state.current, &mut self.state.annotations.wrappers);
        if wrappers.innermost == 0 {
            return;
        }
        wrappers.carried.retain(|it| {
            it.node.entered.load(Relaxed) == it.entered
                && current.and_callers().any(|open| open.address() == it.node.address())
        });
        wrappers.carried.sort_unstable_by_key(|it| it.node.depth);
        wrappers.innermost = wrappers.carried.last().map_or(0, |it| it.node.address());
    }

    /// At the program's end, names the regions that outlived their functions and are still open.
    pub fn report_unended(&mut self) {
        self.forget_ended();
        for Carried { origin: (node, _), .. } in self.state.annotations.wrappers.carried.clone() {
            let (name, function) = (name_of(node.region), node.parent.unwrap_or(node).region);
            self.complain((name, function), || {
                let function = name_of(function);
                format!("the region {name:?}, which {function:?} began, is still open at the program's end")
            });
        }
    }

    fn complain_of_missing_end(&mut self, region: RegionId, function: RegionId) {
        let name = name_of(region);
        self.complain((name, function), || {
            format!("the region {name:?} is not ended on every way out of {:?}", name_of(function))
        });
    }
}
