//! Traces, replayed with a reader that is not ours.
