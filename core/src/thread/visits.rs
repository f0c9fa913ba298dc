//! Entering and leaving regions.
//!
//! A visit has the stack pointer of the function that made it. One that is no higher on the stack
//! than a new event was left by an exception or a jump, and ends at that event.

use std::sync::atomic::Ordering::Relaxed;

use tactus_sdk::{CounterId, RegionId};

use super::Thread;
use crate::clock;
use crate::tree::Presence;

/// An open visit, for [`Thread::exit`]. It is the number of visits that enclose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Visit(pub u32);

/// A visit below the depth limit. It has no node: its time goes to a `COLLAPSE` node.
#[derive(Clone, Copy)]
pub(super) struct Folded {
    region: RegionId,
    stack_pointer: usize,
}

impl Thread<'_> {
    /// Enters the region of a function that began with this stack pointer.
    #[inline(always)]
    pub fn enter(&mut self, region: RegionId, stack_pointer: usize) -> Visit {
        self.unwind(stack_pointer);
        self.open(region, stack_pointer)
    }

    /// Enters a region from inside a function's body, through a call that began with this stack
    /// pointer. Such visits nest although they have the same one, as inlined functions do.
    #[inline]
    pub fn enter_from_body(&mut self, region: RegionId, stack_pointer: usize) -> Visit {
        self.unwind(stack_pointer);
        self.open(region, stack_pointer + 1)
    }

    /// Enters a region that has no stack frame. It ends with the enclosing function at the latest.
    #[inline]
    pub fn enter_frameless(&mut self, region: RegionId) -> Visit {
        // An odd value, which no return matches, below the caller's and above any callee's.
        self.open(region, self.stack_pointer().wrapping_sub(1) | 1)
    }

    /// Ends a visit, and any that are still open inside it.
    #[inline(always)]
    pub fn exit(&mut self, visit: Visit) {
        let now = clock::now();
        if self.depth() == visit.0 + 1 {
            self.close(now);
        } else {
            self.exit_at(visit, now);
        }
    }

    /// Ends the innermost visit of a region, if there is one, as [`exit`](Self::exit) does.
    pub fn exit_region(&mut self, region: RegionId) {
        let folded = self.state.folded.iter().rev().map(|visit| visit.region);
        let collapse_node = usize::from(!self.state.folded.is_empty());
        let nodes = self.state.current.and_callers().skip(collapse_node).map(|node| node.region);
        if let Some(inner) = folded.chain(nodes).position(|open| open == region) {
            self.exit(Visit(self.depth() - 1 - inner as u32));
        }
    }

    /// Ends the visits of functions that began with this stack pointer or a lower one.
    #[inline(always)]
    pub fn unwind(&mut self, stack_pointer: usize) {
        // A `COLLAPSE` node's is the lowest, so folded visits need no look here.
        if self.state.current.stack_pointer.load(Relaxed) <= stack_pointer {
            self.close_down_to(stack_pointer);
        }
    }

    #[inline(never)]
    fn close_down_to(&mut self, stack_pointer: usize) {
        if self.stack_pointer() <= stack_pointer {
            let now = clock::now();
            while self.stack_pointer() <= stack_pointer && self.close(now) {}
        }
    }

    /// Adds a value to a counter of the current call path.
    #[inline]
    pub fn count(&mut self, counter: CounterId, value: u64) {
        self.state.current.tallies.add(counter, value);
    }

    pub(crate) fn exit_all(&mut self) {
        self.exit(Visit(0));
    }

    #[inline(never)]
    pub(super) fn exit_at(&mut self, visit: Visit, time: u64) {
        while self.depth() > visit.0 && self.close(time) {}
    }

    /// The number of open visits, with those that were inherited.
    #[inline]
    pub(super) fn depth(&self) -> u32 {
        self.state.current.depth + self.state.folded.len().saturating_sub(1) as u32
    }

    #[inline]
    pub(super) fn innermost_region(&self) -> RegionId {
        self.state.folded.last().map_or(self.state.current.region, |visit| visit.region)
    }

    #[inline]
    fn stack_pointer(&self) -> usize {
        match self.state.folded.last() {
            Some(visit) => visit.stack_pointer,
            None => self.state.current.stack_pointer.load(Relaxed),
        }
    }

    #[inline(always)]
    pub(super) fn open(&mut self, region: RegionId, stack_pointer: usize) -> Visit {
        let state = &mut *self.state;
        if state.current.depth >= state.rules.max_depth {
            return self.open_folded(region, stack_pointer);
        }
        let visit = Visit(state.current.depth);
        state.current = state.branches.child(state.current, region, Presence::Visited);
        let now = clock::now();
        state.current.open(now, stack_pointer);
        if state.is_observed {
            self.observe_entry(now, region, Some(self.state.current));
        }
        visit
    }

    #[inline(never)]
    fn open_folded(&mut self, region: RegionId, stack_pointer: usize) -> Visit {
        let visit = Visit(self.depth());
        let state = &mut *self.state;
        let now = clock::now();
        let is_first = state.folded.is_empty();
        if is_first {
            state.current =
                state.branches.child(state.current, state.rules.collapse, Presence::Visited);
            // The lowest stack pointer keeps the hooks from handling anything by themselves.
            state.current.open(now, 0);
        }
        state.folded.push(Folded { region, stack_pointer });
        self.location.has_folded.store(true, Relaxed);
        if state.is_observed {
            self.observe_entry(now, region, is_first.then_some(self.state.current));
        }
        visit
    }

    /// Ends the innermost visit. Returns false if the thread has none of its own.
    #[inline(always)]
    fn close(&mut self, time: u64) -> bool {
        let state = &mut *self.state;
        let node = state.current;
        let Some(parent) = node.parent.filter(|_| !std::ptr::eq(node, state.base)) else {
            return false;
        };
        let region = state.folded.pop().map_or(node.region, |visit| visit.region);
        let has_node = state.folded.is_empty();
        if has_node {
            node.close(time);
            state.current = parent;
        }
        if state.is_observed {
            self.observe_exit(time, region, has_node.then_some(node));
        }
        true
    }
}
