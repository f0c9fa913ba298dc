//! Turns a compiler's function hooks into events.
//!
//! GCC's code calls the hooks as it is, and XRay's sleds are patched to do the same. Both reach
//! `tactus_core::hooks`, which asks this crate what each site is. `runtime/link/` holds the object
//! that connects each executable and library to them.

mod fallback;
mod modules;
mod sites;
mod xray;

/// Must be called before the first hook.
pub fn start() {
    tactus_core::hooks::identify_sites_with(sites::identify);
}

/// The rules of `SCOREP_FILTERING_FILE`.
pub fn filter() -> &'static tactus_formats::filter::Filter {
    Box::leak(Box::default())
}
