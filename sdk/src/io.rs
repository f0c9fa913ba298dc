//! Operations on files.

use crate::EventKind;

/// Names an open file. Ids are dense and start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct IoHandleId(pub u32);

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IoEvent {
    /// The program has closed a file.
    DestroyHandle(IoHandleId),
}

impl IoEvent {
    /// The kind to subscribe to for this event.
    #[inline(always)]
    pub const fn kind(&self) -> EventKind {
        match self {
            Self::DestroyHandle(..) => EventKind::IoDestroyHandle,
        }
    }
}
