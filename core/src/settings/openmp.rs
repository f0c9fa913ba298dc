//! The settings of the OpenMP adapter.

use tactus_sdk::settings::Declaration;

pub(super) const ALL: &[Declaration] = &[];
