//! The settings of the Pthreads adapter.

use tactus_sdk::settings::{Choice, Declaration, Setting};

const GROUPS: &[Choice] = &[
    Choice::new("thread", "Creating, joining, detaching, cancelling and ending threads"),
    Choice::new("mutex", "Mutexes"),
    Choice::new("cond", "Condition variables"),
    Choice::alias("locks", &["mutex", "cond"]),
    Choice::alias("all", &["thread", "mutex", "cond"]),
];

/// The groups of calls that are recorded.
pub const PTHREAD_CALLS: Setting<Vec<&str>> = Setting::set("TACTUS_PTHREAD_CALLS", GROUPS, "all").help(
    "The calls of Pthreads that are recorded",
    "A name after ~ is removed, as in all,~locks. A call that is off costs nothing, and its time is the caller's.",
);

pub(super) const ALL: &[Declaration] = &[PTHREAD_CALLS.declaration];
