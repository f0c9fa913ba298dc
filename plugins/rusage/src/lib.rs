//! Metrics from getrusage.
