//! Point-to-point calls. Bytes count as sent when the send starts, and as received when the
//! receive completes.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use super::Volume;
use crate::abi::MAX_STATUS_SIZE;
use crate::arguments::{Arguments, Payload, Position};
use crate::events;
use crate::function::Mode;
use crate::invocation::Invocation;
use crate::library::{Library, SUCCESS, Status};
use crate::requests::{self, Ending, Operation};

/// A call that sends, receives or does both.
#[derive(Clone, Copy)]
pub struct Message {
    pub mode: Mode,
    pub send: Option<Half>,
    pub receive: Option<Half>,
    /// The factor on the count, in partitioned communication.
    pub partitions: Option<Position>,
    /// Where a blocking receive reports.
    pub status: Option<Position>,
}

/// The sending or the receiving part of a call.
#[derive(Clone, Copy)]
pub struct Half {
    pub payload: Payload,
    /// The receive of a matched message has none.
    pub peer: Option<Position>,
}

impl Half {
    pub const fn new(payload: Payload, peer: Option<Position>) -> Self {
        Self { payload, peer }
    }

    #[inline(always)]
    pub fn takes_place(&self, arguments: Arguments) -> bool {
        self.peer.is_none_or(|peer| arguments.int(peer) != arguments.library.abi.proc_null)
    }
}

impl Message {
    #[inline(always)]
    pub fn run<const HEARD: bool>(
        &self,
        invocation: &mut Invocation,
        library: &'static Library,
    ) -> c_int {
        let mut own_status = MaybeUninit::<[u64; MAX_STATUS_SIZE / 8]>::uninit();
        let room = own_status.as_mut_ptr().cast();
        // SAFETY: there is room for the call's one status, until it has returned.
        let status =
            self.status.map(|it| unsafe { invocation.require_statuses(library, it, room) });
        let visit = invocation.enter();
        let code = events::forward::<HEARD>(invocation, library);
        let arguments = invocation.arguments(library);
        let is_counted = visit.is_some() && code == SUCCESS;
        let mut operation = if is_counted { self.operation(arguments) } else { Operation::NONE };
        if let (Some(status), Ending::Received) = (status, operation.ending) {
            // SAFETY: the call has filled it.
            operation.at_end.received = library.bytes_in(unsafe { Status::new(status) });
        }
        requests::leave_with(visit, code, arguments, self.mode, operation)
    }

    /// MPICH leaves an earlier message in the status of `MPI_Isendrecv`, so the arguments of its
    /// receive have to do.
    #[inline(always)]
    pub fn lacks_status(&self, library: &Library) -> bool {
        self.send.is_some() && self.status.is_none() && !library.is_open_mpi()
    }

    #[inline(always)]
    fn operation(&self, arguments: Arguments) -> Operation {
        let send = self.send.as_ref().filter(|half| half.takes_place(arguments));
        let receive = self.receive.as_ref().filter(|half| half.takes_place(arguments));
        let mut sent = send.map_or(0, |half| arguments.bytes_for(half.payload, 0));
        if let Some(partitions) = self.partitions {
            sent = sent.saturating_mul(arguments.int(partitions) as u64);
        }
        let posted = receive.filter(|_| self.lacks_status(arguments.library));
        let received = posted.map_or(0, |half| arguments.bytes_for(half.payload, 0));
        Operation {
            sent_at_start: sent,
            at_end: Volume { sent: 0, received },
            ending: if receive.is_some() && posted.is_none() {
                Ending::Received
            } else {
                Ending::AsKnown
            },
        }
    }
}
