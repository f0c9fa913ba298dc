//! From the address of a hook's call to a function's region.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tactus_core::definitions::{define_region, define_region_lazily};
use tactus_core::hooks::{Site, SiteKind};
use tactus_sdk::{Paradigm, Region, RegionId, RegionKind};
use tactus_symbols::{Function, FunctionKind, Origin};

pub(crate) fn identify(address: usize) -> Site {
    let kind = match Function::containing(address) {
        None => SiteKind::Function(unknown_region()),
        Some(function) => match function.kind() {
            FunctionKind::Outlined => SiteKind::Hidden,
            FunctionKind::Whole => SiteKind::Function(region_of(function)),
            FunctionKind::Part => {
                SiteKind::Part { end: function.range().end, region: region_of(function) }
            }
        },
    };
    // SAFETY: core passes only addresses in a function that has called a hook.
    Site { kind, pushed: unsafe { tactus_core::arch::pushed_before_hook(address) } }
}

/// A function and its clones share one region.
fn region_of(function: Function) -> RegionId {
    static REGIONS: LazyLock<Mutex<FxHashMap<Origin, RegionId>>> = LazyLock::new(Mutex::default);
    let mut regions = REGIONS.lock().unwrap_or_else(PoisonError::into_inner);
    *regions
        .entry(function.origin())
        .or_insert_with(|| define_region_lazily(move || describe(&function)))
}

fn describe(function: &Function) -> Region {
    let description = function.describe();
    Region {
        name: description.name,
        mangled_name: description.mangled_name,
        file: description.file,
        begin_line: description.begin_line,
        end_line: description.end_line,
        paradigm: Paradigm::Compiler,
        kind: RegionKind::Function,
    }
}

/// For code that is in no file, such as a JIT compiler's.
fn unknown_region() -> RegionId {
    static UNKNOWN: LazyLock<RegionId> = LazyLock::new(|| {
        define_region(Region::named("UNKNOWN", Paradigm::Compiler, RegionKind::Function))
    });
    *UNKNOWN
}
