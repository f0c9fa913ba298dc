//! Cartesian topologies. The profile has them too, so they need no other object to be known.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tactus_core::{definitions, unrecorded};
use tactus_sdk::mpi::{Grid, GridId, Identity};

use super::{append, identity_of, locked};
use crate::arguments::{Arguments, Position};

/// So many evenly spaced members stand for all: MPI may search the whole job for each.
const SAMPLED_MEMBERS: usize = 256;

static ARE_WANTED: AtomicBool = AtomicBool::new(false);
static KNOWN: Mutex<BTreeMap<Identity, GridId>> = Mutex::new(BTreeMap::new());

pub fn enable(are_wanted: bool) {
    ARE_WANTED.store(are_wanted, Relaxed);
}

/// `MPI_Cart_create` and `MPI_Cart_sub`.
#[derive(Clone, Copy)]
pub struct NewGrid {
    pub communicator: Position,
    pub is_sub: bool,
}

impl NewGrid {
    /// The call has succeeded.
    pub fn define(self, arguments: Arguments) -> Option<GridId> {
        let (library, handle) = (arguments.library, arguments.handle_at(self.communicator, 0));
        if !ARE_WANTED.load(Relaxed) || handle == library.handles.comm_null {
            return None;
        }
        unrecorded(|| {
            let size = library.size(handle);
            let sample = (0..size).step_by(size.div_ceil(SAMPLED_MEMBERS)).chain([size - 1]);
            let members = library.world_ranks_in(handle, false, sample);
            let (dimensions, coordinates) = library.grid(handle);
            if dimensions.is_empty() || members.iter().any(|&rank| rank < 0) {
                return None;
            }
            let sizes: Vec<_> = dimensions.iter().map(|it| it.size.to_string()).collect();
            let prefix = if self.is_sub { "Sub " } else { "" };
            let name = format!("{prefix}MPI_Cartesian_{}", sizes.join("x"));
            let identity = identity_of((&name, &dimensions, members));
            let grid = Grid { identity, name, dimensions, coordinates };
            let define = || GridId(definitions::mpi::with(|all| append(&mut all.grids, grid)));
            Some(locked(&KNOWN, |known| *known.entry(identity).or_insert_with(define)))
        })
    }
}
