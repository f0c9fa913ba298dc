//! Waits and tests.

use std::ffi::c_int;

use tactus_core::Thread;

use super::Requests;
use super::room::Room;
use super::shared::{latest, with_open};
use super::table::Stamp;
use crate::abi::Handle;
use crate::arguments::{Arguments, Position};
use crate::invocation::Invocation;
use crate::library::{SUCCESS, Status};

/// A call that tells which requests have completed.
pub struct Completion {
    pub requests: Requests,
    pub which: Which,
    pub statuses: Position,
    /// False for `MPI_Request_get_status` and its kin, after which the requests are still there.
    pub releases: bool,
}

/// How the call tells.
#[derive(Clone, Copy)]
pub enum Which {
    /// Every request has completed, unless a flag says no.
    All {
        flag: Option<Position>,
    },
    /// One has, unless its index is `MPI_UNDEFINED`.
    Any {
        index: Position,
    },
    Several {
        count: Position,
        indices: Position,
    },
}

/// What must be known of a call before it is made.
struct Before<'a> {
    handles: &'a [Handle],
    latest: Stamp,
    statuses: *const u8,
}

impl Completion {
    #[inline(always)]
    pub fn run(&self, mut invocation: Invocation) -> c_int {
        let room = Room::new(self.requests.len(invocation.arguments()));
        let before = Before {
            handles: room.remember(self.requests, invocation.arguments()),
            latest: latest(),
            // SAFETY: the call fills no more statuses than it has requests, or one.
            statuses: unsafe { invocation.require_statuses(self.statuses, room.statuses()) },
        };
        let code = invocation.record_and(|thread, arguments, code| {
            if code == SUCCESS {
                self.complete(thread, arguments, &before, false);
            } else {
                self.fail(thread, arguments, &before, code);
            }
        });
        room.give_back();
        code
    }

    #[inline(always)]
    fn complete(&self, thread: &mut Thread, arguments: Arguments, before: &Before, failed: bool) {
        let library = arguments.library;
        let (count, indices) = match self.which {
            Which::All { flag: Some(flag) } if !failed && arguments.int_at(flag, 0) == 0 => return,
            Which::All { .. } => (before.handles.len(), None),
            Which::Any { index } => (usize::from(arguments.int_at(index, 0) >= 0), Some(index)),
            Which::Several { count, indices } => {
                (arguments.int_at(count, 0).max(0) as usize, Some(indices))
            }
        };
        if count == 0 {
            return;
        }
        with_open(|open| {
            for place in 0..count {
                let index = indices.map_or(place, |it| arguments.int_at(it, place) as usize);
                let Some(&handle) = before.handles.get(index) else { continue };
                // SAFETY: the call has filled a status for each request that it reports.
                let status =
                    unsafe { Status::new(before.statuses.add(place * library.abi.status_size)) };
                let error = if failed { library.error_in(status) } else { SUCCESS };
                if error == library.abi.err_pending {
                    continue;
                }
                open.table.update(handle, before.latest, |request| {
                    if std::mem::take(&mut request.is_active) && error == SUCCESS {
                        request.operation.volume_at_end(library, status).count(thread);
                    }
                    request.is_persistent || !self.releases
                });
            }
        });
    }

    #[cold]
    fn fail(&self, thread: &mut Thread, arguments: Arguments, before: &Before, code: c_int) {
        let has_statuses = matches!(self.requests, Requests::Many { .. })
            && !matches!(self.which, Which::Any { .. });
        let library = arguments.library;
        if has_statuses && library.error_class(code) == library.abi.err_in_status {
            return self.complete(thread, arguments, before, true);
        }
        with_open(|open| {
            for (index, &handle) in before.handles.iter().enumerate() {
                if self.requests.get(arguments, index) != handle {
                    open.table.update(handle, before.latest, |_| false);
                }
            }
        });
    }
}
