//! The substrate that writes call-path profiles.
