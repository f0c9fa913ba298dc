//! The rusage metrics behind the C interface, for `SCOREP_METRIC_PLUGINS=tactus_rusage`.

tactus_sdk::export_metric_plugin!(tactus_rusage, tactus_rusage::Rusage);
