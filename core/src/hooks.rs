//! Where the function hooks go on when a visit is not the usual one: a call path's first, one after
//! an exception, or one below the depth limit. And where they tell observers of a usual one.

use std::sync::OnceLock;

use tactus_sdk::RegionId;

use crate::location::{self, Gate};
use crate::thread::{forget_constructs, observe_hook, with_attached_thread, with_thread};

static IDENTIFY: OnceLock<fn(usize) -> Site> = OnceLock::new();

/// A place in the program that calls the entry hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// What a call from there means.
    pub kind: SiteKind,
    /// The bytes that the function has pushed at that point.
    pub pushed: usize,
}

/// What a call of the entry hook means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// A visit of a function.
    Function(RegionId),
    /// The entry of a piece that the compiler split off. It is a visit unless the function called it.
    Part {
        /// The function.
        region: RegionId,
        /// The address after the piece.
        end: usize,
    },
    /// Nothing: its time and its callees belong to the caller.
    Hidden,
}

/// Installs the function that says what the site with a return address is.
pub fn identify_sites_with(identify: fn(usize) -> Site) {
    IDENTIFY.get_or_init(|| identify);
}

/// Makes every thread ask anew what its sites are, before its next event.
pub fn forget_sites() {
    forget_constructs();
    location::all().for_each(|location| location.gate.post(Gate::CODE_UNLOADED));
}

pub(crate) fn identify(address: usize) -> Site {
    IDENTIFY.get().map_or(Site { kind: SiteKind::Hidden, pushed: 0 }, |identify| identify(address))
}

/// # Safety
/// The arguments are a hook's return address, and its caller's stack pointer. With `ONLY_OBSERVE`
/// the hook has opened or closed the visit already.
pub(crate) unsafe extern "C" fn go_on<const IS_ENTRY: bool, const ONLY_OBSERVE: bool>(
    site: usize,
    stack_pointer: usize,
) {
    if ONLY_OBSERVE {
        // SAFETY: the hook has left the gate busy for this.
        unsafe { observe_hook::<IS_ENTRY>() };
    } else if IS_ENTRY {
        // SAFETY: at a function's start, the stack pointer is at its return address.
        let caller = |stack_pointer: usize| unsafe { *(stack_pointer as *const usize) };
        with_thread(move |thread| thread.enter_site(site, stack_pointer, caller));
    } else {
        with_attached_thread(move |thread| thread.unwind(stack_pointer));
    }
}
