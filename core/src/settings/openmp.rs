//! The settings of the OpenMP adapter.

use tactus_sdk::settings::{Choice, Declaration, Setting};

const USUAL: &[&str] = &[
    "barrier", "loop", "sections", "single", "master", "critical", "ordered", "lock", "task",
    "taskwait",
];

const CONSTRUCTS: &[Choice] = &[
    Choice::new("barrier", "All barriers but the one that closes a parallel region"),
    Choice::new("loop", "Worksharing loops"),
    Choice::new("sections", "sections and each section"),
    Choice::new("single", "single"),
    Choice::new("master", "master and masked"),
    Choice::new("critical", "critical"),
    Choice::new("ordered", "ordered, and the waits of doacross loops"),
    Choice::new("lock", "omp_set_lock and its kin"),
    Choice::new("task", "Tasks, their creation, and taskloop"),
    Choice::new("taskwait", "taskwait, taskyield, and the wait at the end of a taskgroup"),
    Choice::new("atomic", "Atomic operations that call the runtime"),
    Choice::new("flush", "flush"),
    Choice::alias("default", USUAL),
    Choice::alias(
        "all",
        &[
            "barrier", "loop", "sections", "single", "master", "critical", "ordered", "lock",
            "task", "taskwait", "atomic", "flush",
        ],
    ),
];

/// The constructs that are recorded, apart from parallel regions.
pub const OPENMP_CONSTRUCTS: Setting<Vec<&str>> =
    Setting::set("TACTUS_OPENMP_CONSTRUCTS", CONSTRUCTS, "default").help(
        "The OpenMP constructs that are recorded beside parallel regions",
        "A name after ~ is removed, as in default,~critical. The time of one that is off is the enclosing region's.",
    );

pub(super) const ALL: &[Declaration] = &[OPENMP_CONSTRUCTS.declaration];
