//! The groups of calls that `SCOREP_MPI_ENABLE_GROUPS` switches on and off.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

/// A set of the constants below.
pub type Groups = u16;

pub const CG: Groups = 1 << 0;
pub const COLL: Groups = 1 << 1;
pub const ENV: Groups = 1 << 2;
pub const ERR: Groups = 1 << 3;
pub const EXT: Groups = 1 << 4;
pub const IO: Groups = 1 << 5;
pub const MISC: Groups = 1 << 6;
pub const P2P: Groups = 1 << 7;
pub const RMA: Groups = 1 << 8;
pub const SPAWN: Groups = 1 << 9;
pub const TOPO: Groups = 1 << 10;
pub const TYPE: Groups = 1 << 11;
/// Waits and tests. They are on with any group that makes requests.
pub const REQUEST: Groups = 1 << 12;
/// No calls, but the events of the requests that a wait or a test leaves open.
pub const XREQTEST: Groups = 1 << 13;

static ENABLED: AtomicU16 = AtomicU16::new(0);
static ENABLED_EVERYWHERE: AtomicU16 = AtomicU16::new(0);

pub fn enable(names: &[&str]) {
    let groups = names.iter().fold(0, |all, name| all | named(name));
    ENABLED.store(groups, Relaxed);
    ENABLED_EVERYWHERE.store(groups, Relaxed);
}

/// `intersect` gives those of a rank's groups that all ranks have.
pub fn agree(intersect: impl FnOnce(Groups) -> Groups) {
    ENABLED_EVERYWHERE.store(intersect(ENABLED.load(Relaxed)), Relaxed);
}

/// Only then do calls have events, or a message could have just one of its ends.
#[inline]
pub fn are_enabled_everywhere(groups: Groups) -> bool {
    ENABLED_EVERYWHERE.load(Relaxed) & groups == groups
}

#[inline]
pub fn are_enabled(groups: Groups) -> bool {
    ENABLED.load(Relaxed) & groups == groups
}

fn named(name: &str) -> Groups {
    match name {
        "cg" => CG | REQUEST,
        "coll" => COLL | REQUEST,
        "env" => ENV,
        "err" => ERR,
        "ext" => EXT | REQUEST,
        "io" => IO | REQUEST,
        "misc" => MISC,
        "p2p" => P2P | REQUEST,
        "rma" => RMA | REQUEST,
        "spawn" => SPAWN,
        "topo" => TOPO | REQUEST,
        "type" => TYPE,
        "xreqtest" => XREQTEST,
        _ => 0,
    }
}
