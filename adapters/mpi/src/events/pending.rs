//! The requests whose events are still to come.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tactus_core::{Thread, with_thread};

use super::ledger::Ledger;
pub use super::ledger::{Stamp, Ticket};
use super::parts::{Part, Parts};
use crate::abi::Handle;
use crate::arguments::Arguments;
use crate::exclusive::Exclusive;
use crate::function::Mode;
use crate::library::{Library, Status};
use crate::requests;

static REQUESTS: Exclusive<Ledger<Request>> = Exclusive::new(Ledger::new());
static LATEST: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
pub(super) struct Request {
    parts: Parts,
    is_persistent: bool,
    is_active: bool,
    /// Whether its beginning was recorded, which that of one started during a pause was not.
    has_begun: bool,
}

impl Request {
    #[inline(always)]
    fn active_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().flatten().filter(|_| self.is_active)
    }

    fn each_begun(&self, announce: impl FnMut(&Part)) {
        self.active_parts().filter(|_| self.has_begun).for_each(announce);
    }

    pub fn is_receiving(&self) -> bool {
        self.active_parts().any(Part::is_receive)
    }

    /// It has no status if it failed.
    pub fn end(&self, thread: &Thread, library: &Library, status: Option<Status>) {
        let is_message = self.active_parts().any(Part::is_message);
        let Some(status) =
            status.filter(|&it| !(is_message && requests::was_cancelled(library, it)))
        else {
            return self.each_begun(|part| part.cancel(thread));
        };
        for part in self.active_parts().filter(|part| self.has_begun || part.is_receive()) {
            // The message of a receive that was posted during a pause may well be sent after it.
            if !self.has_begun {
                part.begin(thread);
            }
            part.complete(thread, library, status);
        }
    }
}

/// The stamp of the newest request.
#[inline(always)]
pub fn latest() -> Stamp {
    LATEST.load(Relaxed)
}

/// The call has succeeded. A request without parts is kept too, as in `requests::leave_with`.
#[inline(always)]
pub(super) fn keep(arguments: Arguments, mode: Mode, parts: Parts, has_begun: bool) {
    let (Mode::Immediate(position) | Mode::Persistent(position)) = mode else { return };
    let ticket =
        Ticket { handle: arguments.handle_at(position, 0), place: arguments.word(position) };
    let is_persistent = matches!(mode, Mode::Persistent(_));
    let request = Request { parts, is_persistent, is_active: !is_persistent, has_begun };
    with_thread(|_| add(ticket, &request));
}

fn add(ticket: Ticket, request: &Request) {
    REQUESTS.with(|all| {
        let stamp = latest() + 1;
        LATEST.store(stamp, Relaxed);
        all.insert(ticket, stamp, *request);
    });
}

/// Changes or removes a request, and returns it as it was.
#[inline(always)]
fn update(
    ticket: Ticket,
    latest: Stamp,
    keep: impl FnOnce(&mut Request) -> bool,
) -> Option<Request> {
    let mut before = None;
    REQUESTS.with(|all| {
        all.update(ticket, latest, |request| {
            before = Some(*request);
            keep(request)
        });
    });
    before
}

/// A persistent request is about to start.
pub fn start(thread: &Thread, ticket: Ticket, latest: Stamp) {
    let before = update(ticket, latest, |request| {
        if !request.is_active {
            request.has_begun = !thread.is_paused();
        }
        true
    });
    if let Some(Request { parts, is_persistent: true, is_active: false, .. }) = before {
        parts.iter().flatten().for_each(|part| part.begin(thread));
    }
}

/// It has started, and has this handle now. `None` if the call failed.
pub fn started(thread: &Thread, ticket: Ticket, latest: Stamp, now: Option<Handle>) {
    let moved = now.filter(|&now| now != ticket.handle);
    let before = update(ticket, latest, |request| {
        request.is_active |= now.is_some() && request.is_persistent;
        moved.is_none()
    });
    let Some(before) = before else { return };
    let active = Request { is_active: true, ..before };
    if let Some(handle) = moved {
        add(Ticket { handle, ..ticket }, &active);
    } else if now.is_none() && before.is_persistent && !before.is_active {
        active.each_begun(|part| part.cancel(thread));
    }
}

/// A request has completed, with no status if it failed.
pub fn complete(
    thread: &Thread,
    library: &Library,
    (ticket, latest): (Ticket, Stamp),
    status: Option<Status>,
    releases: bool,
) {
    let before = update(ticket, latest, |request| {
        request.is_active = false;
        request.is_persistent || !releases
    });
    if let Some(request) = &before {
        request.end(thread, library, status);
    }
}

/// A wait or a test has returned without reporting on a request.
pub fn tested(thread: &Thread, ticket: Ticket, latest: Stamp) {
    if let Some(request) = update(ticket, latest, |_| true) {
        request.each_begun(|part| part.stay_open(thread));
    }
}

/// Removes a request that is still to receive its message.
pub(super) fn take_if_receiving(ticket: Ticket, latest: Stamp) -> Option<Request> {
    update(ticket, latest, |request| !request.is_receiving()).filter(Request::is_receiving)
}

/// The program has freed a request.
pub fn release(thread: &Thread, ticket: Ticket, latest: Stamp) {
    if let Some(request) = update(ticket, latest, |_| false) {
        request.each_begun(|part| part.release(thread));
    }
}
