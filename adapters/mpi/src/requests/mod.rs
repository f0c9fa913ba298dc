//! Following an operation from the call that makes its request to the one that completes it.

mod completion;
mod room;
mod shared;
mod table;

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tactus_core::{Thread, Visit};

use crate::abi::Handle;
use crate::arguments::{Arguments, Position};
use crate::bytes::Volume;
use crate::events::{self, pending, pending::Ticket};
use crate::function::Mode;
use crate::invocation::{Invocation, leave};
use crate::library::{Library, SUCCESS, Status};
pub use completion::{Completion, Which};
pub use shared::{expect_serial_calls, expect_sessions};
use shared::{latest, with_open};

static MAY_BE_CANCELLED: AtomicBool = AtomicBool::new(false);

/// What there is to record of an operation, at its start and at its end.
#[derive(Clone, Copy)]
pub struct Operation {
    pub sent_at_start: u64,
    pub at_end: Volume,
    /// Whether a length in the status replaces `at_end.received`.
    pub reads_status: bool,
}

impl Operation {
    pub const NONE: Self =
        Self { sent_at_start: 0, at_end: Volume { sent: 0, received: 0 }, reads_status: false };

    #[inline(always)]
    fn start(&self, thread: &mut Thread) {
        Volume { sent: self.sent_at_start, received: 0 }.count(thread);
    }

    #[inline(always)]
    fn volume_at_end(&self, library: &Library, status: Status) -> Volume {
        if !self.reads_status {
            self.at_end
        } else if was_cancelled(library, status) {
            Volume::default()
        } else {
            Volume { received: library.bytes_in(status), ..self.at_end }
        }
    }
}

struct Request {
    operation: Operation,
    is_persistent: bool,
    /// Whether it has started, and its end is not recorded yet.
    is_active: bool,
}

/// Where the requests are that a call is given.
#[derive(Clone, Copy)]
pub enum Requests {
    /// Behind a pointer.
    One(Position),
    /// In the argument itself.
    Copied(Position),
    Many {
        count: Position,
        array: Position,
    },
}

impl Requests {
    /// How many can be read. Before the call, MPI has not checked the arguments.
    #[inline(always)]
    fn len(self, arguments: Arguments) -> usize {
        match self {
            Self::One(array) | Self::Many { array, .. } if arguments.word(array) == 0 => 0,
            Self::One(_) | Self::Copied(_) => 1,
            Self::Many { count, .. } => arguments.int(count).max(0) as usize,
        }
    }

    #[inline(always)]
    fn get(self, arguments: Arguments, index: usize) -> Handle {
        match self {
            Self::One(array) | Self::Many { array, .. } => arguments.handle_at(array, index),
            Self::Copied(position) => arguments.handle(position),
        }
    }

    /// One of them, which had this handle before the call.
    fn ticket(self, arguments: Arguments, index: usize, handle: Handle) -> Ticket {
        let width = if arguments.library.abi.has_wide_handles { size_of::<usize>() } else { 4 };
        let place = match self {
            Self::One(array) | Self::Many { array, .. } => arguments.word(array) + index * width,
            Self::Copied(_) => 0,
        };
        Ticket { handle, place }
    }
}

/// Ends the visit of a call that begins an operation: records what is due, keeps the rest for later,
/// and returns the call's code.
///
/// A request with nothing to record is kept too, or its end could be taken for that of an earlier
/// one with the same handle.
#[inline(always)]
pub fn leave_with(
    visit: Option<Visit>,
    code: c_int,
    arguments: Arguments,
    mode: Mode,
    operation: Operation,
) -> c_int {
    match mode {
        _ if code != SUCCESS => leave(visit, |_| {}),
        Mode::Blocking => {
            let sent = operation.sent_at_start + operation.at_end.sent;
            let volume = Volume { sent, ..operation.at_end };
            leave(visit, move |thread| volume.count(thread));
        }
        Mode::Immediate(position) | Mode::Persistent(position) => {
            let handle = arguments.handle_at(position, 0);
            let is_persistent = matches!(mode, Mode::Persistent(_));
            // Captured field by field: copying the padding of a fresh struct stalls the processor.
            let Operation { sent_at_start, at_end: Volume { sent, received }, reads_status } =
                operation;
            leave(visit, move |thread| {
                let operation =
                    Operation { sent_at_start, at_end: Volume { sent, received }, reads_status };
                let request = Request { operation, is_persistent, is_active: !is_persistent };
                if request.is_active {
                    request.operation.start(thread);
                }
                with_open(|open| open.add(handle, request));
            });
        }
    }
    code
}

/// A call that makes a request, but has no bytes to count.
pub fn create<const HEARD: bool>(
    invocation: &Invocation,
    library: &'static Library,
    mode: Mode,
) -> c_int {
    let visit = invocation.enter();
    let code = events::forward::<HEARD>(invocation, library);
    leave_with(visit, code, invocation.arguments(library), mode, Operation::NONE)
}

/// `MPI_Start` and `MPI_Startall`.
pub fn start<const HEARD: bool>(
    invocation: &Invocation,
    library: &'static Library,
    requests: Requests,
) -> c_int {
    let arguments = invocation.arguments(library);
    let latest = latest();
    let room = room::Room::new(requests.len(arguments));
    // Open MPI gives a request a new handle if MPI still has a use for the old one.
    let before = room.remember(requests, arguments);
    let visit = invocation.enter();
    let code = if HEARD {
        start_aloud(invocation, arguments, requests, before)
    } else {
        invocation.forward()
    };
    leave(visit, |thread| {
        if code != SUCCESS {
            return;
        }
        with_open(|open| {
            for (index, &handle) in before.iter().enumerate() {
                let now = requests.get(arguments, index);
                let mut moved = None;
                open.table.update(handle, latest, |request| {
                    request.is_active = true;
                    request.operation.start(thread);
                    moved = (now != handle).then_some(Request { ..*request });
                    moved.is_none()
                });
                if let Some(request) = moved {
                    open.add(now, request);
                }
            }
        });
    });
    room.give_back();
    code
}

fn start_aloud(
    invocation: &Invocation,
    arguments: Arguments,
    requests: Requests,
    before: &[Handle],
) -> c_int {
    let latest = pending::latest();
    let ticket = |index| requests.ticket(arguments, index, before[index]);
    (0..before.len()).for_each(|index| pending::start(ticket(index), latest));
    let code = invocation.forward();
    for index in 0..before.len() {
        let now = (code == SUCCESS).then(|| requests.get(arguments, index));
        pending::started(ticket(index), latest, now);
    }
    code
}

/// `MPI_Request_free`. What an unfinished receive gets is never known.
pub fn free<const HEARD: bool>(invocation: &Invocation, library: &'static Library) -> c_int {
    let (requests, arguments) = (Requests::One(0), invocation.arguments(library));
    let handle = (requests.len(arguments) == 1).then(|| requests.get(arguments, 0));
    let latest = latest();
    let latest_heard = HEARD.then(pending::latest);
    let visit = invocation.enter();
    let code = invocation.forward();
    if let (Some(latest), Some(handle), SUCCESS) = (latest_heard, handle, code) {
        pending::forget(requests.ticket(arguments, 0, handle), latest);
    }
    leave(visit, |_| {
        if let (Some(handle), SUCCESS) = (handle, code) {
            with_open(|open| open.table.update(handle, latest, |_| false));
        }
    });
    code
}

#[inline(always)]
pub fn was_cancelled(library: &Library, status: Status) -> bool {
    MAY_BE_CANCELLED.load(Relaxed) && library.was_cancelled(status)
}

/// The program cancels requests, so from now on each status must be asked about that.
pub fn expect_cancelled() {
    MAY_BE_CANCELLED.store(true, Relaxed);
}
