//! The trace as a library for `SCOREP_SUBSTRATE_PLUGINS=tactus_trace`.

#![forbid(unsafe_code)]

tactus_sdk::export_substrate_plugin!(tactus_trace, tactus_trace::Trace::always_on);
