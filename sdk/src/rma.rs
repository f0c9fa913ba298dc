//! One-sided communication.

use crate::EventKind;

/// Names a window. Ids are dense and start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WindowId(pub u32);

/// What happens on a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RmaEvent {
    /// The program has made a window.
    WinCreate(WindowId),
    /// The program has freed a window.
    WinDestroy(WindowId),
}

impl RmaEvent {
    /// The kind to subscribe to for this event.
    #[inline(always)]
    pub const fn kind(&self) -> EventKind {
        match self {
            Self::WinCreate(..) => EventKind::RmaWinCreate,
            Self::WinDestroy(..) => EventKind::RmaWinDestroy,
        }
    }
}
