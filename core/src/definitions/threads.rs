//! What the events of threads refer to.

use tactus_sdk::threads::ThreadDefinitions;

pub(super) fn all() -> ThreadDefinitions {
    ThreadDefinitions::default()
}
