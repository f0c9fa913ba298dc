//! Regions that are known by an address in the program's code.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use tactus_sdk::RegionId;

use super::Thread;
use crate::hooks::{self, Site, SiteKind};
use crate::tree::Shortcuts;

/// An address, and a number that tells apart the regions there.
pub(super) type ConstructKey = (usize, u8);

fn constructs() -> MutexGuard<'static, FxHashMap<ConstructKey, RegionId>> {
    static CONSTRUCTS: LazyLock<Mutex<FxHashMap<ConstructKey, RegionId>>> =
        LazyLock::new(Mutex::default);
    CONSTRUCTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn forget_constructs() {
    constructs().clear();
}

impl Thread<'_> {
    /// The region of a construct at an address. `variant` tells apart several at one address.
    #[inline]
    pub fn construct(
        &mut self,
        address: usize,
        variant: u8,
        define: impl FnOnce() -> RegionId,
    ) -> RegionId {
        let key = (address, variant);
        *self.state.constructs.entry(key).or_insert_with(|| {
            let known = constructs().get(&key).copied();
            // `define` may wait for the loader, so it runs without the lock.
            let region = known.unwrap_or_else(define);
            *constructs().entry(key).or_insert(region)
        })
    }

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
        self.state.constructs.clear();
        self.state.shortcuts = Shortcuts::default();
    }
}
