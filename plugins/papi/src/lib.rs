//! Metrics from the machine's own PAPI.
