//! Metrics from the kernel's perf counters.
