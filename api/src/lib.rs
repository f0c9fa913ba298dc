//! Marks regions, parameters and metrics in Rust programs.
