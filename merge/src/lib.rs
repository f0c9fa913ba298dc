//! From many processes' snapshots to one result, over any transport.
