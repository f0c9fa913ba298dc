//! One-sided communication. A target is a rank in the window's communicator.

use crate::mpi::{GroupId, Identity};
use crate::{CommunicatorId, EventKind, RequestId};

/// Names a [`Window`]. Ids are dense and start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WindowId(pub u32);

/// Memory that the processes of a communicator have opened to each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The same on all members.
    pub identity: Identity,
    /// What this process last called it, or `MPI_Win_create window` and the like.
    pub name: String,
    /// What it was made on.
    pub communicator: CommunicatorId,
    /// Whether it begins with `WinCreate`. Without that it has no `WinDestroy` either.
    pub has_create_event: bool,
}

/// The target of `MPI_Win_lock_all`: `SCOREP_ALL_TARGET_RANKS`.
pub const ALL_TARGETS: u32 = u32::MAX;

/// The collectives on a window, numbered as `SCOREP_CollectiveType` and `OTF2_CollectiveOp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum WindowCollective {
    /// A fence.
    Barrier = 0,
    /// Makes a window.
    CreateHandle = 17,
    /// Frees a window.
    DestroyHandle = 18,
    /// Makes a window and its memory.
    CreateHandleAndAllocate = 21,
    /// Frees a window and its memory.
    DestroyHandleAndDeallocate = 22,
}

/// What a call synchronises, numbered as `SCOREP_RmaSyncLevel` and `OTF2_RmaSyncLevel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum SyncLevel {
    /// Nothing: a test that failed.
    None = 0,
    /// The processes.
    Process = 1,
    /// The processes and their memory.
    ProcessAndMemory = 3,
}

/// Numbered as `SCOREP_LockType` and `OTF2_LockType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum LockKind {
    /// For one process at a time.
    Exclusive = 0,
    /// For any number.
    Shared = 1,
}

/// Numbered as `SCOREP_RmaAtomicType`. `OTF2_RmaAtomicType` differs in the last, which is 7 there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum AtomicKind {
    /// `MPI_Accumulate`.
    Accumulate = 0,
    /// `MPI_Compare_and_swap`.
    CompareAndSwap = 3,
    /// `MPI_Get_accumulate` and `MPI_Fetch_and_op`.
    FetchAndAccumulate = 8,
}

/// What happens on a window. Operations that must complete together share their `id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of OTF2's records")]
pub enum RmaEvent {
    /// The program has made a window.
    WinCreate(WindowId),
    /// The program has freed a window.
    WinDestroy(WindowId),
    /// A fence starts, or the making or freeing of a window.
    CollectiveBegin(SyncLevel),
    /// It has ended. It has no root, and moves no bytes.
    CollectiveEnd { window: WindowId, kind: WindowCollective, level: SyncLevel },
    /// The process asks for a target's only lock, whose id is 0, or for those of [`ALL_TARGETS`].
    RequestLock { window: WindowId, target: u32, kind: LockKind },
    /// It has given that back.
    ReleaseLock { window: WindowId, target: u32 },
    /// An epoch with a group of processes has begun, has ended or was tested.
    GroupSync { window: WindowId, group: GroupId, level: SyncLevel },
    /// A write to the target's memory has started.
    Put { window: WindowId, target: u32, bytes: u64, id: RequestId },
    /// A read of it has started.
    Get { window: WindowId, target: u32, bytes: u64, id: RequestId },
    /// An update of it has started.
    Atomic {
        window: WindowId,
        target: u32,
        kind: AtomicKind,
        sent: u64,
        received: u64,
        id: RequestId,
    },
    /// The operations are complete in this process.
    OpCompleteNonBlocking(WindowId, RequestId),
    /// They are complete at their target.
    OpCompleteRemote(WindowId, RequestId),
}

impl RmaEvent {
    /// The kind to subscribe to for this event.
    #[inline(always)]
    pub const fn kind(&self) -> EventKind {
        match self {
            Self::WinCreate(..) => EventKind::RmaWinCreate,
            Self::WinDestroy(..) => EventKind::RmaWinDestroy,
            Self::CollectiveBegin(..) => EventKind::RmaCollectiveBegin,
            Self::CollectiveEnd { .. } => EventKind::RmaCollectiveEnd,
            Self::RequestLock { .. } => EventKind::RmaRequestLock,
            Self::ReleaseLock { .. } => EventKind::RmaReleaseLock,
            Self::GroupSync { .. } => EventKind::RmaGroupSync,
            Self::Put { .. } => EventKind::RmaPut,
            Self::Get { .. } => EventKind::RmaGet,
            Self::Atomic { .. } => EventKind::RmaAtomic,
            Self::OpCompleteNonBlocking(..) => EventKind::RmaOpCompleteNonBlocking,
            Self::OpCompleteRemote(..) => EventKind::RmaOpCompleteRemote,
        }
    }
}
