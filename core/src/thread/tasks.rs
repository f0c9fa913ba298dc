//! Tasks, which a thread runs in the middle of other work.

/// A thread's dealings with tasks.
#[derive(Default)]
pub(super) struct Tasks {}
