//! The settings of the Pthreads adapter.

use tactus_sdk::settings::Declaration;

pub(super) const ALL: &[Declaration] = &[];
