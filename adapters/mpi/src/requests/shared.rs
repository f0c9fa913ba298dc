//! The process's one set of requests.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Request;
use super::table::{Stamp, Table};
use crate::abi::Handle;
use crate::exclusive::Exclusive;

pub(super) struct Open {
    pub table: Table<Request>,
    /// Room for calls with many requests, kept for the next one.
    pub spare_room: Vec<Vec<u64>>,
}

static OPEN: Exclusive<Open> = Exclusive::new(Open { table: Table::new(), spare_room: Vec::new() });
static LATEST: AtomicU64 = AtomicU64::new(0);

/// The stamp of the newest request.
#[inline(always)]
pub(super) fn latest() -> Stamp {
    LATEST.load(Relaxed)
}

/// As [`Exclusive::with`].
#[inline(always)]
pub(super) fn with_open<R>(work: impl FnOnce(&mut Open) -> R) -> R {
    OPEN.with(work)
}

impl Open {
    #[inline(always)]
    pub fn add(&mut self, handle: Handle, request: Request) {
        let stamp = latest() + 1;
        LATEST.store(stamp, Relaxed);
        self.table.insert(handle, stamp, request);
    }
}
