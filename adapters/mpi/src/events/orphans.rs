//! Receives whose requests the program frees while they are under way.
//!
//! Their sends would have no receive. So we hold on to such a request, and free it once it is done.

use std::mem::take;

use tactus_core::{Thread, with_thread};

use super::pending::{self, Request, Stamp, Ticket};
use crate::abi::{Handle, MAX_STATUS_SIZE};
use crate::bytes::{MESSAGES, Volume};
use crate::exclusive::Exclusive;
use crate::library::{Library, SUCCESS, Status};
use crate::requests;

static ORPHANS: Exclusive<Orphans> = Exclusive::new(Orphans { all: Vec::new(), look_at: 0 });

struct Orphans {
    all: Vec<Orphan>,
    /// The number at which all are tested again. It doubles, which keeps the work linear.
    look_at: usize,
}

struct Orphan {
    handle: Handle,
    request: Request,
}

/// Stands in for `MPI_Request_free` if the request is such a receive, and says whether it is.
pub fn adopt(library: &Library, ticket: Ticket, latest: Stamp) -> bool {
    let adopted = with_thread(|thread| {
        let request = pending::take_if_receiving(ticket, latest)?;
        // SAFETY: the place is the program's variable.
        unsafe { library.abi.set_handle(ticket.place as *mut u8, library.handles.request_null) };
        let orphan = Orphan { handle: ticket.handle, request };
        if !orphan.end(thread, library, false) {
            ORPHANS.with(|orphans| {
                if orphans.all.len() >= orphans.look_at {
                    orphans.all.retain(|older| !older.end(thread, library, false));
                    orphans.look_at = 2 * orphans.all.len();
                }
                orphans.all.push(orphan);
            });
        }
        Some(())
    });
    adopted.flatten().is_some()
}

/// Frees them all, before a call that would wait for them. Those with no message count as cancelled.
pub fn release(library: &Library) {
    with_thread(|thread| {
        for orphan in ORPHANS.with(|orphans| take(&mut orphans.all)) {
            orphan.end(thread, library, true);
        }
    });
}

impl Orphan {
    /// Ends it if it is done, or in any case. Returns whether it did.
    fn end(&self, thread: &mut Thread, library: &Library, in_any_case: bool) -> bool {
        let (mut room, mut is_done) = ([0u64; MAX_STATUS_SIZE / 8], 0);
        let room = room.as_mut_ptr().cast();
        // SAFETY: the request is valid, and there is room for its status.
        let code = unsafe { (library.calls.request_get_status)(self.handle, &mut is_done, room) };
        if code == SUCCESS && is_done == 0 && !in_any_case {
            return false;
        }
        // SAFETY: the call has filled it.
        let status = (code == SUCCESS && is_done != 0).then(|| unsafe { Status::new(room) });
        self.request.end(thread, library, status);
        if let Some(status) = status.filter(|&it| !requests::was_cancelled(library, it)) {
            MESSAGES.add(thread, Volume { sent: 0, received: library.bytes_in(status) });
        }
        // SAFETY: the request is ours, and is not used again.
        unsafe { (library.calls.request_free)(&mut { self.handle }) };
        true
    }
}
