//! The operations behind a request, and the events of each.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tactus_core::Thread;
use tactus_sdk::io::{IoEvent, IoHandleId, IoMode};
use tactus_sdk::{Collective, CommunicatorId, Event, Message, RequestId};

use super::messages::Receive;
use crate::library::{Library, Status};
use crate::objects::windows::Window;

/// `MPI_Isendrecv` has two, and many requests have none.
pub type Parts = [Option<Part>; 2];

pub const NOTHING: Parts = [None, None];

#[derive(Clone, Copy)]
pub struct Part {
    pub id: RequestId,
    pub work: Work,
}

#[derive(Clone, Copy)]
pub enum Work {
    Send(Message),
    Receive(Receive),
    /// With the communicator that it makes.
    Collective(Collective, Option<CommunicatorId>),
    Transfer {
        window: &'static Window,
        target: u32,
    },
    File {
        handle: IoHandleId,
        mode: IoMode,
        most_bytes: u64,
    },
}

/// A thread takes its ids from a block of its own, and so shares no cache line.
#[inline(always)]
pub fn new_id() -> RequestId {
    const BLOCK: u64 = 1 << 12;
    static NEXT_BLOCK: AtomicU64 = AtomicU64::new(0);
    thread_local! {
        static NEXT: Cell<u64> = const { Cell::new(0) };
    }
    NEXT.with(|next| {
        let id = match next.get() {
            id if id % BLOCK == 0 => NEXT_BLOCK.fetch_add(BLOCK, Relaxed) + 1,
            id => id,
        };
        next.set(id + 1);
        RequestId(id)
    })
}

impl Part {
    pub fn alone(self) -> Parts {
        [Some(self), None]
    }

    pub fn is_receive(&self) -> bool {
        matches!(self.work, Work::Receive(_))
    }

    pub fn is_message(&self) -> bool {
        matches!(self.work, Work::Send(_) | Work::Receive(_))
    }

    /// For those that can be persistent.
    pub fn begin(&self, thread: &Thread) {
        thread.announce(match self.work {
            Work::Send(message) => Event::MpiIsend(message, self.id),
            Work::Receive(_) => Event::MpiIrecvRequest(self.id),
            Work::Collective(..) => Event::MpiNonBlockingCollectiveRequest(self.id),
            Work::Transfer { .. } | Work::File { .. } => return,
        });
    }

    pub fn stay_open(&self, thread: &Thread) {
        thread.announce(match self.work {
            Work::File { handle, .. } => Event::Io(IoEvent::OperationTest(handle, self.id)),
            Work::Transfer { .. } => return,
            _ => Event::MpiRequestTested(self.id),
        });
    }

    #[inline(always)]
    pub fn complete(&self, thread: &Thread, library: &Library, status: Status) {
        let id = self.id;
        thread.announce(match self.work {
            Work::Send(_) => Event::MpiIsendComplete(id),
            Work::Receive(receive) => Event::MpiIrecv(receive.message(library, status), id),
            Work::Collective(collective, created) => {
                created.inspect(|&created| thread.announce(Event::CommCreate(created)));
                Event::MpiNonBlockingCollectiveComplete(collective, id)
            }
            Work::Transfer { window, target } => {
                return window.epochs.with(|it| it.complete_request(thread, window.id, target, id));
            }
            Work::File { handle, mode, most_bytes } => {
                let bytes = library.bytes_in(status).min(most_bytes);
                Event::Io(IoEvent::OperationComplete { handle, mode, bytes, id })
            }
        });
    }

    /// It was cancelled, or has failed.
    pub fn cancel(&self, thread: &Thread) {
        thread.announce(match self.work {
            Work::File { handle, .. } => Event::Io(IoEvent::OperationCancelled(handle, self.id)),
            Work::Transfer { .. } => return,
            _ => Event::MpiRequestCancelled(self.id),
        });
    }

    /// The program has freed its request. For a send, OTF2 takes that as the end.
    pub fn release(&self, thread: &Thread) {
        match self.work {
            Work::Send(_) => thread.announce(Event::MpiIsendComplete(self.id)),
            _ => self.cancel(thread),
        }
    }
}
