//! The perf metrics behind the C interface, for `SCOREP_METRIC_PLUGINS=tactus_perf`.

tactus_sdk::export_metric_plugin!(tactus_perf, tactus_perf::Perf);
