//! The trace substrate.
