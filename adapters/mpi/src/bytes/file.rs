//! Reads and writes. Their bytes are those in the status, and count where the operation ends.

use std::ffi::c_int;

use tactus_sdk::io::IoMode;

use super::Volume;
use crate::abi::MAX_STATUS_SIZE;
use crate::arguments::{Arguments, Payload, Position};
use crate::events;
use crate::function::Mode;
use crate::invocation::{Invocation, leave};
use crate::library::{Library, SUCCESS, Status};
use crate::requests::{self, Ending, Operation};

/// A read or a write, or one of the two calls of a split collective.
#[derive(Clone, Copy)]
pub struct Access {
    pub mode: Mode,
    pub direction: IoMode,
    /// The end of a split collective has none.
    pub payload: Option<Payload>,
    /// Where a call that ends the operation reports.
    pub status: Option<Position>,
}

impl Access {
    pub fn run<const HEARD: bool>(
        &self,
        invocation: &mut Invocation,
        library: &'static Library,
    ) -> c_int {
        let mut own_status = [0u64; MAX_STATUS_SIZE / 8];
        let room = own_status.as_mut_ptr().cast();
        // SAFETY: there is room for the call's one status, until it has returned.
        let status =
            self.status.map(|it| unsafe { invocation.require_statuses(library, it, room) });
        let visit = invocation.enter();
        let code = events::forward::<HEARD>(invocation, library);
        let arguments = invocation.arguments(library);
        let mut operation = Operation::NONE;
        if visit.is_some() && code == SUCCESS {
            operation.ending = Ending::File(self.direction);
            operation.at_end = Volume { sent: 0, received: self.most_bytes(arguments) };
        }
        match (self.mode, status) {
            (Mode::Blocking, Some(status)) => {
                // SAFETY: the operation reads it only if the call has filled it.
                let status = unsafe { Status::new(status) };
                leave(visit, |thread| operation.end(thread, library, status));
            }
            (Mode::Blocking, None) => leave(visit, |_| {}),
            _ => return requests::leave_with(visit, code, arguments, self.mode, operation),
        }
        code
    }

    /// A limit on what the status may say: MPI need not fill it if there is nothing to move.
    pub fn most_bytes(&self, arguments: Arguments) -> u64 {
        self.payload.map_or(u64::MAX, |payload| arguments.bytes_for(payload, 0))
    }
}
