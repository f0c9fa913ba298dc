//! Visits that begin at a call of the entry hook.

use super::Thread;
use crate::hooks::{self, Site, SiteKind};
use crate::tree::Shortcuts;

impl Thread<'_> {
    /// What the hook at an address stands for, if anything.
    #[inline]
    pub fn site(&mut self, address: usize) -> Site {
        *self.state.sites.entry(address).or_insert_with(|| hooks::identify(address))
    }

    /// `caller` gives the return address of the function that began with a stack pointer.
    #[inline]
    pub(crate) fn enter_site(
        &mut self,
        address: usize,
        stack_pointer: usize,
        caller: impl FnOnce(usize) -> usize,
    ) {
        let site = self.site(address);
        let stack_pointer = stack_pointer + site.pushed;
        self.unwind(stack_pointer);
        let (region, may_be_skipped) = match site.kind {
            SiteKind::Hidden => return,
            SiteKind::Function(region) => (region, false),
            SiteKind::Part { region, end } => {
                let in_own_function = self.innermost_region() == region;
                // A part that calls itself has the function's beginning inlined: that is recursion.
                if in_own_function && !(address..=end).contains(&caller(stack_pointer)) {
                    return;
                }
                (region, in_own_function)
            }
        };
        let from = self.state.current;
        let _ends_by_its_stack_pointer = self.open(region, stack_pointer);
        if !may_be_skipped && self.state.folded.is_empty() {
            self.state.shortcuts.add(from, address, site.pushed, self.state.current);
        }
    }

    pub(super) fn forget_sites(&mut self) {
        self.state.sites.clear();
        self.state.shortcuts = Shortcuts::default();
    }
}
