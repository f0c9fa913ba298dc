//! The settings of the user API.

use tactus_sdk::settings::Declaration;

pub(super) const ALL: &[Declaration] = &[];
