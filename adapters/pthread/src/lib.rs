//! Turns calls of Pthreads into events.

/// Called once, when the measurement has started.
pub fn start() {}
