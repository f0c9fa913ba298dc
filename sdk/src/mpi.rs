//! What the events of MPI carry.

use crate::CommunicatorId;

/// Ties together the events of one non-blocking operation. It is unique in its process, but a
/// persistent request has the same one at each start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RequestId(pub u64);

/// A point-to-point message, as one of its two ends sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    /// The other end's rank in the communicator, or in the remote group of an inter-communicator.
    pub peer: i32,
    /// Where it was sent.
    pub communicator: CommunicatorId,
    /// The tag that the sender gave it.
    pub tag: u32,
    /// Its length.
    pub bytes: u64,
}

/// One process's part in a collective operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collective {
    /// Where it took place.
    pub communicator: CommunicatorId,
    /// The root's rank, or one of this type's constants.
    pub root: i32,
    /// What it did.
    pub kind: CollectiveKind,
    /// The bytes that this process sent.
    pub sent: u64,
    /// The bytes that this process received.
    pub received: u64,
}

impl Collective {
    /// The operation has no root: `SCOREP_INVALID_ROOT_RANK`.
    pub const NO_ROOT: i32 = -1;
    /// This process is the root, on an inter-communicator: `SCOREP_MPI_ROOT`.
    pub const ROOT_IS_SELF: i32 = -2;
    /// Another process of this group is, on an inter-communicator: `SCOREP_MPI_PROC_NULL`.
    pub const ROOT_IN_OWN_GROUP: i32 = -3;
}

/// The collective operations, numbered as `SCOREP_CollectiveType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
#[expect(missing_docs, reason = "most are named after their MPI function")]
pub enum CollectiveKind {
    Barrier = 0,
    Broadcast = 1,
    Gather = 2,
    Gatherv = 3,
    Scatter = 4,
    Scatterv = 5,
    Allgather = 6,
    Allgatherv = 7,
    Alltoall = 8,
    Alltoallv = 9,
    Alltoallw = 10,
    Allreduce = 11,
    Reduce = 12,
    ReduceScatter = 13,
    ReduceScatterBlock = 14,
    Scan = 15,
    Exscan = 16,
    /// Makes a communicator.
    CreateHandle = 17,
    /// Frees a communicator.
    DestroyHandle = 18,
}

/// What the events of MPI refer to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MpiDefinitions {}
