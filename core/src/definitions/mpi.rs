//! What the events of MPI refer to.

use tactus_sdk::mpi::MpiDefinitions;

pub(super) fn all() -> MpiDefinitions {
    MpiDefinitions::default()
}
