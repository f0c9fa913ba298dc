//! The events of sends and receives.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Mutex;

use tactus_sdk::{CommunicatorId, Event, Message};

use super::pending::{Pending, new_id};
use super::{Heard, communicators, locked};
use crate::abi::Handle;
use crate::arguments::{Arguments, Position};
use crate::bytes::{self, Half};
use crate::function::Mode;
use crate::library::{Library, SUCCESS, Status};

/// The communicators of the messages that a probe has matched, and no receive has taken yet.
static MATCHED: Mutex<BTreeMap<Handle, CommunicatorId>> = Mutex::new(BTreeMap::new());

/// Where a call's tags and communicator are.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub origin: Origin,
    pub send_tag: Option<Position>,
    pub receive_tag: Option<Position>,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Communicator(Position),
    /// A pointer to an `MPI_Message`.
    Matched(Position),
}

/// `MPI_Mprobe` and `MPI_Improbe`.
#[derive(Clone, Copy)]
pub struct Probe {
    pub source: Position,
    pub communicator: Position,
    pub flag: Option<Position>,
    pub message: Position,
}

/// What the arguments say about a receive. Its status has the rest.
#[derive(Clone, Copy)]
pub struct Receive {
    communicator: CommunicatorId,
    peer: Option<i32>,
    tag: Option<u32>,
    bytes: Option<u64>,
}

impl Receive {
    pub fn message(self, library: &Library, status: Status) -> Message {
        Message {
            peer: self.peer.unwrap_or_else(|| library.source_in(status)),
            communicator: self.communicator,
            tag: self.tag.unwrap_or_else(|| library.tag_in(status) as u32),
            bytes: self.bytes.unwrap_or_else(|| library.bytes_in(status)),
        }
    }
}

impl Envelope {
    pub(super) fn run(self, call: Heard, message: &bytes::Message) -> c_int {
        let (arguments, library) = (call.arguments, call.arguments.library);
        let known = match self.origin {
            Origin::Communicator(position) => communicators::known(arguments.handle(position)),
            Origin::Matched(position) => arguments
                .handle_behind(position)
                .and_then(|handle| locked(&MATCHED, |matched| matched.remove(&handle))),
        };
        let start_send = |communicator| {
            let sent = self.sent(arguments, message, communicator)?;
            let id = (!matches!(message.mode, Mode::Blocking)).then(new_id);
            if !matches!(message.mode, Mode::Persistent(_)) {
                call.announce(id.map_or(Event::MpiSend(sent), |id| Event::MpiIsend(sent, id)));
            }
            Some(id.map(|id| (sent, id)))
        };

        let early = known.filter(|_| self.looks_sendable(arguments, message)).and_then(start_send);
        let code = call.invocation.forward();
        if code != SUCCESS {
            if let (Some((_, id)), Mode::Immediate(_)) = (early.flatten(), message.mode) {
                call.announce(Event::MpiRequestCancelled(id));
            }
            return code;
        }

        let communicator = known.or_else(|| match self.origin {
            Origin::Communicator(it) => Some(communicators::used(library, arguments.handle(it))),
            Origin::Matched(_) => None,
        });
        let send = early.or_else(|| start_send(communicator?)).flatten();
        let receive = communicator.and_then(|it| self.receive(arguments, message, it));
        if let Some((receive, status)) = receive.zip(message.status) {
            // SAFETY: the call has filled it. If the program ignores it, it is the wrapper's own.
            let status = unsafe { Status::new(arguments.word(status) as *const u8) };
            call.announce(Event::MpiRecv(receive.message(library, status)));
            return code;
        }
        let receive = receive.map(|receive| (receive, new_id()));
        if let (Some((_, id)), Mode::Immediate(_)) = (receive, message.mode) {
            call.announce(Event::MpiIrecvRequest(id));
        }
        call.keep(Pending { send, receive, ..Pending::default() });
        code
    }

    /// Whether a send on a valid communicator may be announced before MPI has checked it.
    fn looks_sendable(self, arguments: Arguments, message: &bytes::Message) -> bool {
        let (Some(Half { payload, peer: Some(peer) }), Some(tag), Origin::Communicator(position)) =
            (message.send, self.send_tag, self.origin)
        else {
            return false;
        };
        let (library, communicator) = (arguments.library, arguments.handle(position));
        let peers = library.remote_size(communicator).unwrap_or_else(|| library.size(communicator));
        usize::try_from(arguments.int(peer)).is_ok_and(|peer| peer < peers)
            && arguments.int(tag) >= 0
            && arguments.looks_valid(payload)
    }

    fn sent(
        self,
        arguments: Arguments,
        message: &bytes::Message,
        communicator: CommunicatorId,
    ) -> Option<Message> {
        let half = message.send.filter(|half| half.takes_place(arguments))?;
        let partitions = message.partitions.map_or(1, |it| arguments.int(it) as u64);
        Some(Message {
            peer: arguments.int(half.peer?),
            communicator,
            tag: arguments.int(self.send_tag?) as u32,
            bytes: arguments.bytes_for(half.payload, 0).saturating_mul(partitions),
        })
    }

    fn receive(
        self,
        arguments: Arguments,
        message: &bytes::Message,
        communicator: CommunicatorId,
    ) -> Option<Receive> {
        let half = message.receive.filter(|half| half.takes_place(arguments))?;
        // Wildcards are negative in every interface.
        let peer = half.peer.map(|it| arguments.int(it)).filter(|&peer| peer >= 0);
        let tag = self.receive_tag.and_then(|it| u32::try_from(arguments.int(it)).ok());
        if !message.lacks_status(arguments.library) {
            return Some(Receive { communicator, peer, tag, bytes: None });
        }
        let bytes = Some(arguments.bytes_for(half.payload, 0));
        (peer.is_some() && tag.is_some()).then_some(Receive { communicator, peer, tag, bytes })
    }
}

impl Probe {
    pub(super) fn run(self, call: Heard) -> c_int {
        let (arguments, library) = (call.arguments, call.arguments.library);
        let code = call.invocation.forward();
        if code == SUCCESS
            && arguments.int(self.source) != library.abi.proc_null
            && self.flag.is_none_or(|flag| arguments.int_at(flag, 0) != 0)
        {
            let id = communicators::used(library, arguments.handle(self.communicator));
            let message = arguments.handle_at(self.message, 0);
            locked(&MATCHED, |matched| matched.insert(message, id));
        }
        code
    }
}
