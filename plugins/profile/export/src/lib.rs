//! The profile as a library for `SCOREP_SUBSTRATE_PLUGINS=tactus_profile`.

#![forbid(unsafe_code)]

tactus_sdk::export_substrate_plugin!(tactus_profile, tactus_profile::Profile::always_on);
