//! The papi metrics behind the C interface, for `SCOREP_METRIC_PLUGINS=tactus_papi`.

tactus_sdk::export_metric_plugin!(tactus_papi, tactus_papi::Papi);
