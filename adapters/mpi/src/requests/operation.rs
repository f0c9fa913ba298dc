//! The bytes of an operation, at its start and at its end.

use tactus_core::Thread;
use tactus_sdk::io::IoMode;

use super::was_cancelled;
use crate::bytes::{FILES, MESSAGES, Volume};
use crate::library::{Library, Status};

#[derive(Clone, Copy)]
pub struct Operation {
    pub sent_at_start: u64,
    pub at_end: Volume,
    pub ending: Ending,
}

/// What the status adds to `at_end`.
#[derive(Clone, Copy)]
pub enum Ending {
    AsKnown,
    /// It has the length of the message that was received.
    Received,
    /// It has the bytes that were read or written, which are at most `at_end.received`.
    File(IoMode),
}

impl Operation {
    pub const NONE: Self =
        Self { sent_at_start: 0, at_end: Volume { sent: 0, received: 0 }, ending: Ending::AsKnown };

    #[inline(always)]
    pub(super) fn start(&self, thread: &mut Thread) {
        MESSAGES.add(thread, Volume { sent: self.sent_at_start, received: 0 });
    }

    #[inline(always)]
    pub fn end(&self, thread: &mut Thread, library: &Library, status: Status) {
        let volume = match self.ending {
            Ending::AsKnown => self.at_end,
            Ending::Received if was_cancelled(library, status) => return,
            Ending::Received => Volume { received: library.bytes_in(status), ..self.at_end },
            Ending::File(direction) => {
                return count_file(
                    thread,
                    direction,
                    library.bytes_in(status).min(self.at_end.received),
                );
            }
        };
        MESSAGES.add(thread, volume);
    }
}

#[cold]
fn count_file(thread: &mut Thread, direction: IoMode, bytes: u64) {
    let (sent, received) = if direction == IoMode::Write { (bytes, 0) } else { (0, bytes) };
    FILES.add(thread, Volume { sent, received });
}
