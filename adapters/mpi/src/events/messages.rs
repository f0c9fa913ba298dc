//! The events of sends and receives.

use std::collections::HashMap;
use std::ffi::c_int;

use rustc_hash::FxBuildHasher;
use tactus_core::with_thread;
use tactus_sdk::{CommunicatorId, Event, Message};

use super::Heard;
use super::parts::{NOTHING, Part, Work, new_id};
use crate::abi::Handle;
use crate::arguments::{Arguments, Position};
use crate::bytes::{self, Half};
use crate::exclusive::Exclusive;
use crate::function::Mode;
use crate::library::{Library, SUCCESS, Status};
use crate::objects::communicators::{self, Communicator};

/// The messages that a probe has matched and no receive has taken, and whether that was recorded.
static MATCHED: Exclusive<HashMap<Handle, (Part, bool), FxBuildHasher>> =
    Exclusive::new(HashMap::with_hasher(FxBuildHasher));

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
    #[inline(always)]
    pub fn message(self, library: &Library, status: Status) -> Message {
        Message {
            peer: self.peer.unwrap_or_else(|| library.source_in(status)),
            communicator: self.communicator,
            tag: self.tag.unwrap_or_else(|| library.tag_in(status) as u32),
            bytes: self.bytes.unwrap_or_else(|| library.bytes_in(status)),
        }
    }
}

/// A send that has been announced, or is left to `MPI_Start`.
#[derive(Clone, Copy)]
struct Sending {
    part: Option<Part>,
    is_recorded: bool,
}

impl Envelope {
    #[inline(always)]
    pub(super) fn run(&self, call: Heard, message: &bytes::Message) -> c_int {
        let (arguments, library) = (call.arguments, call.arguments.library);
        let handle = match self.origin {
            Origin::Communicator(position) => arguments.handle(position),
            Origin::Matched(position) => return receive_matched(call, message, position),
        };
        let Some(communicator) = communicators::given(library, handle) else {
            return call.forward_silently();
        };
        let is_early = self.looks_sendable(arguments, message, communicator);
        let early = if is_early { self.send(call, message, communicator) } else { None };
        let code = call.invocation.forward();
        if code != SUCCESS {
            if let Some(Sending { part: Some(part), is_recorded: true }) = early {
                call.announce(Event::MpiRequestCancelled(part.id));
            }
            return code;
        }

        let sending = if is_early { early } else { self.send(call, message, communicator) };
        let receive = self.receive(arguments, message, communicator);
        if let Mode::Blocking = message.mode {
            if let Some((receive, status)) = receive.zip(filled_status(arguments, message)) {
                call.announce(Event::MpiRecv(receive.message(library, status)));
            }
            return code;
        }
        let receive = receive.map(|it| Part { id: new_id(), work: Work::Receive(it) });
        let has_begun = match (receive, message.mode) {
            (Some(part), Mode::Immediate(_)) => call.announce(Event::MpiIrecvRequest(part.id)),
            _ => sending.is_some_and(|it| it.is_recorded),
        };
        call.keep([sending.and_then(|it| it.part), receive], has_begun);
        code
    }

    /// Whether a send may be announced before MPI has checked it.
    #[inline(always)]
    fn looks_sendable(&self, arguments: Arguments, it: &bytes::Message, on: &Communicator) -> bool {
        let (Some(Half { payload, peer: Some(peer) }), Some(tag)) = (it.send, self.send_tag) else {
            return false;
        };
        usize::try_from(arguments.int(peer)).is_ok_and(|peer| peer < on.roster.shape.peers())
            && arguments.int(tag) >= 0
            && arguments.looks_valid(payload)
    }

    #[inline(always)]
    fn send(&self, call: Heard, message: &bytes::Message, on: &Communicator) -> Option<Sending> {
        let arguments = call.arguments;
        let half = message.send.filter(|half| half.takes_place(arguments))?;
        let partitions = message.partitions.map_or(1, |it| arguments.int(it) as u64);
        let sent = Message {
            peer: arguments.int(half.peer?),
            communicator: on.id?,
            tag: arguments.int(self.send_tag?) as u32,
            bytes: arguments.bytes_for(half.payload, 0).saturating_mul(partitions),
        };
        if let Mode::Blocking = message.mode {
            return Some(Sending { part: None, is_recorded: call.announce(Event::MpiSend(sent)) });
        }
        let id = new_id();
        let is_recorded =
            matches!(message.mode, Mode::Immediate(_)) && call.announce(Event::MpiIsend(sent, id));
        Some(Sending { part: Some(Part { id, work: Work::Send(sent) }), is_recorded })
    }

    #[inline(always)]
    fn receive(
        &self,
        arguments: Arguments,
        it: &bytes::Message,
        on: &Communicator,
    ) -> Option<Receive> {
        let half = it.receive.filter(|half| half.takes_place(arguments))?;
        let communicator = on.id?;
        // Wildcards are negative in every interface.
        let peer = half.peer.map(|it| arguments.int(it)).filter(|&peer| peer >= 0);
        let tag = self.receive_tag.and_then(|it| u32::try_from(arguments.int(it)).ok());
        if !it.lacks_status(arguments.library) {
            return Some(Receive { communicator, peer, tag, bytes: None });
        }
        let bytes = Some(arguments.bytes_for(half.payload, 0));
        (peer.is_some() && tag.is_some()).then_some(Receive { communicator, peer, tag, bytes })
    }
}

/// That of a blocking receive that has succeeded.
#[inline(always)]
fn filled_status(arguments: Arguments, message: &bytes::Message) -> Option<Status> {
    // SAFETY: the call has filled it. If the program ignores it, it is the wrapper's own.
    message.status.map(|it| unsafe { Status::new(arguments.word(it) as *const u8) })
}

impl Probe {
    /// The probe posts the receive: it is what takes the message out of the order of matching.
    pub(super) fn run(self, call: Heard) -> c_int {
        let (arguments, library) = (call.arguments, call.arguments.library);
        let code = call.invocation.forward();
        if code == SUCCESS
            && arguments.int(self.source) != library.abi.proc_null
            && self.flag.is_none_or(|flag| arguments.int_at(flag, 0) != 0)
            && let Some(on) = communicators::given(library, arguments.handle(self.communicator))
            && let Some(communicator) = on.id
        {
            let receive = Receive { communicator, peer: None, tag: None, bytes: None };
            let part = Part { id: new_id(), work: Work::Receive(receive) };
            let has_begun = call.announce(Event::MpiIrecvRequest(part.id));
            let message = arguments.handle_at(self.message, 0);
            with_thread(|_| MATCHED.with(|matched| matched.insert(message, (part, has_begun))));
        }
        code
    }
}

/// `MPI_Mrecv` and `MPI_Imrecv`.
fn receive_matched(call: Heard, message: &bytes::Message, position: Position) -> c_int {
    let take = |handle| with_thread(|_| MATCHED.with(|matched| matched.remove(&handle)))?;
    let matched = call.arguments.handle_behind(position).and_then(take);
    let code = call.invocation.forward();
    match (matched, filled_status(call.arguments, message)) {
        (Some((part, true)), _) if code != SUCCESS => _ = with_thread(|thread| part.cancel(thread)),
        _ if code != SUCCESS => {}
        (Some((part, has_begun)), Some(status)) => {
            with_thread(|thread| {
                if !has_begun {
                    part.begin(thread);
                }
                part.complete(thread, call.arguments.library, status);
            });
        }
        (Some((part, has_begun)), None) => call.keep(part.alone(), has_begun),
        (None, _) => call.keep(NOTHING, false),
    }
    code
}
