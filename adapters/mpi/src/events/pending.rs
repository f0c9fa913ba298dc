//! The events that wait for a request to start or to complete.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tactus_sdk::{Collective, CommunicatorId, Event, Message, RequestId};

use super::ledger::Ledger;
pub use super::ledger::{Stamp, Ticket};
use super::messages::Receive;
use super::{announce, locked};
use crate::abi::Handle;
use crate::arguments::Arguments;
use crate::function::Mode;
use crate::library::{Library, Status};
use crate::requests;

static REQUESTS: Mutex<Ledger<Request>> = Mutex::new(Ledger::new());
static LATEST: AtomicU64 = AtomicU64::new(0);

/// The operations behind one request. `MPI_Isendrecv` has two, and many requests have none.
#[derive(Clone, Copy, Default)]
pub(super) struct Pending {
    pub send: Option<(Message, RequestId)>,
    pub receive: Option<(Receive, RequestId)>,
    pub collective: Option<(Collective, RequestId)>,
    pub created: Option<CommunicatorId>,
}

#[derive(Clone, Copy)]
struct Request {
    pending: Pending,
    is_persistent: bool,
    is_active: bool,
}

pub(super) fn new_id() -> RequestId {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    RequestId(NEXT.fetch_add(1, Relaxed))
}

/// The stamp of the newest request.
pub fn latest() -> Stamp {
    LATEST.load(Relaxed)
}

impl Pending {
    pub(super) fn keep(self, arguments: Arguments, mode: Mode) {
        let (Mode::Immediate(position) | Mode::Persistent(position)) = mode else { return };
        let (handle, place) = (arguments.handle_at(position, 0), arguments.word(position));
        let is_persistent = matches!(mode, Mode::Persistent(_));
        let request = Request { pending: self, is_persistent, is_active: !is_persistent };
        add(Ticket { handle, place }, request);
    }

    fn announce_each(&self, event: fn(RequestId) -> Event) {
        let ids =
            [self.send.map(|it| it.1), self.receive.map(|it| it.1), self.collective.map(|it| it.1)];
        ids.into_iter().flatten().map(event).for_each(announce);
    }
}

fn add(ticket: Ticket, request: Request) {
    locked(&REQUESTS, |all| all.insert(ticket, LATEST.fetch_add(1, Relaxed) + 1, request));
}

/// Changes or removes a request, and returns it as it was.
fn update(
    ticket: Ticket,
    latest: Stamp,
    keep: impl FnOnce(&mut Request) -> bool,
) -> Option<Request> {
    let mut before = None;
    locked(&REQUESTS, |all| {
        all.update(ticket, latest, |request| {
            before = Some(*request);
            keep(request)
        });
    });
    before
}

/// A persistent request is about to start.
pub fn start(ticket: Ticket, latest: Stamp) {
    let Some(Request { pending, is_persistent: true, .. }) = update(ticket, latest, |_| true)
    else {
        return;
    };
    let events = [
        pending.send.map(|(message, id)| Event::MpiIsend(message, id)),
        pending.receive.map(|(_, id)| Event::MpiIrecvRequest(id)),
        pending.collective.map(|(_, id)| Event::MpiNonBlockingCollectiveRequest(id)),
    ];
    events.into_iter().flatten().for_each(announce);
}

/// It has started, and has this handle now. `None` if the call failed.
pub fn started(ticket: Ticket, latest: Stamp, now: Option<Handle>) {
    let moved = now.filter(|&now| now != ticket.handle);
    let Some(request) = update(ticket, latest, |request| {
        request.is_active |= now.is_some() && request.is_persistent;
        moved.is_none()
    }) else {
        return;
    };
    if let Some(handle) = moved {
        add(Ticket { handle, ..ticket }, Request { is_active: true, ..request });
    } else if now.is_none() && request.is_persistent {
        request.pending.announce_each(Event::MpiRequestCancelled);
    }
}

/// A request has completed, with no status if it failed.
pub fn complete(
    library: &Library,
    ticket: Ticket,
    latest: Stamp,
    status: Option<Status>,
    releases: bool,
) {
    let before = update(ticket, latest, |request| {
        request.is_active = false;
        request.is_persistent || !releases
    });
    let Some(Request { pending, is_active: true, .. }) = before else { return };
    let is_message = pending.send.is_some() || pending.receive.is_some();
    let is_cancelled = |&status: &_| is_message && requests::was_cancelled(library, status);
    let Some(status) = status.filter(|status| !is_cancelled(status)) else {
        return pending.announce_each(Event::MpiRequestCancelled);
    };
    let events = [
        pending.send.map(|(_, id)| Event::MpiIsendComplete(id)),
        pending.receive.map(|(it, id)| Event::MpiIrecv(it.message(library, status), id)),
        pending.created.map(Event::CommCreate),
        pending.collective.map(|(it, id)| Event::MpiNonBlockingCollectiveComplete(it, id)),
    ];
    events.into_iter().flatten().for_each(announce);
}

/// A wait or a test has returned without reporting on a request.
pub fn tested(ticket: Ticket, latest: Stamp) {
    if let Some(Request { pending, is_active: true, .. }) = update(ticket, latest, |_| true) {
        pending.announce_each(Event::MpiRequestTested);
    }
}

/// The program has freed a request. If that was under way, its end is never known.
pub fn forget(ticket: Ticket, latest: Stamp) {
    update(ticket, latest, |_| false);
}
