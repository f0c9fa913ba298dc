//! What the events of the user API refer to.

use tactus_sdk::user::UserDefinitions;

pub(super) fn all() -> UserDefinitions {
    UserDefinitions::default()
}
