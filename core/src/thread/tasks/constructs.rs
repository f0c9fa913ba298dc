//! Visits that one call of a runtime begins and another ends, such as a loop's.

use tactus_sdk::RegionId;

use crate::thread::{Thread, Visit};

#[derive(Clone, Copy)]
pub(super) struct Construct {
    visit: Visit,
    address: usize,
    variant: u8,
}

impl Thread<'_> {
    /// Enters a construct's region. The address and the variant are kept for the adapter.
    #[inline]
    pub fn open_construct(&mut self, region: RegionId, address: usize, variant: u8) {
        self.innermost_construct();
        let visit = self.enter_frameless(region);
        self.state.tasks.constructs.push(Construct { visit, address, variant });
    }

    /// The address and the variant of the innermost open construct of the running task.
    #[inline]
    pub fn innermost_construct(&mut self) -> Option<(usize, u8)> {
        let (depth, tasks) = (self.depth(), &mut self.state.tasks);
        loop {
            let last = *tasks.constructs.get(tasks.scope.constructs..)?.last()?;
            if last.visit.0 < depth {
                return Some((last.address, last.variant));
            }
            // It has ended with its function.
            tasks.constructs.pop();
        }
    }

    /// Ends that construct, and any visit that is still open inside it.
    #[inline]
    pub fn close_construct(&mut self) {
        if self.innermost_construct().is_some()
            && let Some(construct) = self.state.tasks.constructs.pop()
        {
            self.exit(construct.visit);
        }
    }
}
