//! The events of collectives, among them those that make and free communicators.

use std::ffi::c_int;

use tactus_sdk::{Collective, CollectiveKind, CommunicatorId, Event, RequestId};

use super::pending::{Pending, new_id};
use super::{Heard, communicators};
use crate::arguments::Position;
use crate::function::{Mode, Semantics};
use crate::library::SUCCESS;

/// A barrier, or a collective that moves data.
#[derive(Clone, Copy)]
pub struct Gathering {
    pub kind: CollectiveKind,
    pub communicator: Position,
}

/// A call that makes a communicator.
#[derive(Clone, Copy)]
pub struct Constructor {
    /// The communicator whose members all make the call. Without one, the new one's do.
    pub parent: Option<Position>,
    pub new: Position,
}

impl Gathering {
    pub(super) fn run(self, call: Heard) -> c_int {
        let (arguments, library) = (call.arguments, call.arguments.library);
        let handle = arguments.handle(self.communicator);
        let known = communicators::known(handle);
        let (code, begun) = Begun::around(call, self.kind, known);
        let Some(begun) = begun else { return code };

        let communicator = known.unwrap_or_else(|| communicators::used(library, handle));
        let mut collective = without_data(self.kind, communicator);
        if let Semantics::Collective(semantics) = &call.invocation.function.semantics {
            let volume = semantics.volume(arguments);
            (collective.sent, collective.received) = (volume.sent, volume.received);
            collective.root = match semantics.root.map(|root| arguments.int(root)) {
                None => Collective::NO_ROOT,
                Some(root) if root == library.abi.root => Collective::ROOT_IS_SELF,
                Some(root) if root == library.abi.proc_null => Collective::ROOT_IN_OWN_GROUP,
                Some(root) => root,
            };
        }
        begun.end(call, collective, None);
        code
    }
}

impl Constructor {
    pub(super) fn run(self, call: Heard) -> c_int {
        let (arguments, library) = (call.arguments, call.arguments.library);
        let parent = self.parent.map(|parent| arguments.handle(parent));
        // If a call with no parent fails, it has not involved any communicator but this.
        let known = parent.map_or(Some(communicators::SELF), communicators::known);
        let (code, begun) = Begun::around(call, CollectiveKind::CreateHandle, known);
        let Some(begun) = begun else { return code };

        let parent = parent.map(|parent| communicators::used(library, parent));
        // Also for `MPI_Comm_idup`: a Fortran binding's variable is gone when that completes.
        let new = arguments.handle_behind(self.new).filter(|&it| it != library.handles.comm_null);
        let created = new.map(|handle| {
            let id = communicators::unused();
            communicators::remember(handle, id);
            id
        });
        // A process that passes an empty group takes part by itself.
        let communicator = parent.or(created).unwrap_or(communicators::SELF);
        begun.end(call, without_data(CollectiveKind::CreateHandle, communicator), created);
        code
    }
}

/// `MPI_Comm_free` and `MPI_Comm_disconnect`.
pub(super) fn destroy(call: Heard, position: Position) -> c_int {
    let handle = call.arguments.handle_behind(position);
    let known = handle.and_then(communicators::forget);
    let (code, begun) = Begun::around(call, CollectiveKind::DestroyHandle, known);
    if let Some(begun) = begun {
        let id = known.unwrap_or_else(communicators::unused);
        call.announce(Event::CommDestroy(id));
        begun.end(call, without_data(CollectiveKind::DestroyHandle, id), None);
    } else if let Some((handle, id)) = handle.zip(known) {
        communicators::remember(handle, id);
    }
    code
}

pub(super) fn init(call: Heard, work: impl FnOnce() -> c_int) -> c_int {
    call.announce(Event::MpiCollectiveBegin);
    let code = work();
    if code == SUCCESS {
        let library = call.arguments.library;
        for handle in [library.handles.comm_world, library.handles.comm_self] {
            call.announce(Event::CommCreate(communicators::used(library, handle)));
        }
    }
    let collective = without_data(CollectiveKind::CreateHandle, communicators::WORLD);
    call.announce(Event::MpiCollectiveEnd(collective));
    code
}

pub(super) fn finalize(call: Heard, work: impl FnOnce()) {
    call.announce(Event::MpiCollectiveBegin);
    work();
    call.announce(Event::CommDestroy(communicators::WORLD));
    call.announce(Event::CommDestroy(communicators::SELF));
    let collective = without_data(CollectiveKind::DestroyHandle, communicators::WORLD);
    call.announce(Event::MpiCollectiveEnd(collective));
}

fn without_data(kind: CollectiveKind, communicator: CommunicatorId) -> Collective {
    Collective { communicator, root: Collective::NO_ROOT, kind, sent: 0, received: 0 }
}

/// A collective whose end is still to be announced.
#[derive(Clone, Copy)]
struct Begun {
    request: Option<RequestId>,
}

impl Begun {
    /// Makes the real call. The beginning comes before it, unless there is no known communicator to
    /// name in the end of a call that fails. Such a call is over when this returns.
    fn around(
        call: Heard,
        kind: CollectiveKind,
        known: Option<CommunicatorId>,
    ) -> (c_int, Option<Self>) {
        let mode = call.invocation.function.semantics.mode();
        let request = (!matches!(mode, Mode::Blocking)).then(new_id);
        let beginning = match mode {
            Mode::Blocking => Some(Event::MpiCollectiveBegin),
            Mode::Immediate(_) => request.map(Event::MpiNonBlockingCollectiveRequest),
            Mode::Persistent(_) => None,
        };
        let early = beginning.zip(known);
        if let Some((event, _)) = early {
            call.announce(event);
        }
        let code = call.invocation.forward();
        match (code, early, beginning) {
            (SUCCESS, None, Some(event)) => call.announce(event),
            (SUCCESS, ..) | (_, None, _) => {}
            (_, Some((_, communicator)), _) => call.announce(request.map_or(
                Event::MpiCollectiveEnd(without_data(kind, communicator)),
                Event::MpiRequestCancelled,
            )),
        }
        (code, (code == SUCCESS).then_some(Self { request }))
    }

    fn end(self, call: Heard, collective: Collective, created: Option<CommunicatorId>) {
        if let Some(id) = self.request {
            let collective = Some((collective, id));
            return call.keep(Pending { collective, created, ..Pending::default() });
        }
        if let Some(id) = created {
            call.announce(Event::CommCreate(id));
        }
        call.announce(Event::MpiCollectiveEnd(collective));
    }
}
