//! Parameters and metrics that the program gives to its call paths.

/// A thread's dealings with annotations.
#[derive(Default)]
pub(super) struct Annotations {}
