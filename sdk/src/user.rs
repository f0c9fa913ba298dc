//! What a program says through the user API.

use crate::{EventKind, RegionId};

/// An annotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UserEvent {
    /// A trace may later drop all that follows.
    RewindPoint(RegionId),
    /// If true, a trace drops the location's events since that point.
    RewindCheck(RegionId, bool),
}

impl UserEvent {
    /// The kind to subscribe to for this event.
    #[inline(always)]
    pub const fn kind(&self) -> EventKind {
        match self {
            Self::RewindPoint(..) => EventKind::RewindPoint,
            Self::RewindCheck(..) => EventKind::RewindCheck,
        }
    }
}

/// What annotations refer to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserDefinitions {}
