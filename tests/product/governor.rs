//! The overhead governor.
