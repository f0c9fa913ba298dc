//! How many bytes a call moves, and the two counters that they are added to.

mod collective;
mod message;

use std::sync::OnceLock;

use tactus_core::Thread;
use tactus_core::definitions::define_counter;
use tactus_sdk::{Counter, CounterId};

pub use collective::{Collective, Pattern};
pub use message::{Half, Message};

/// What one process sends and receives in one operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Volume {
    pub sent: u64,
    pub received: u64,
}

impl Volume {
    /// Adds it to the thread's current call path.
    #[inline(always)]
    pub fn count(self, thread: &mut Thread) {
        if self.sent != 0 {
            thread.count(counters().sent, self.sent);
        }
        if self.received != 0 {
            thread.count(counters().received, self.received);
        }
    }
}

pub struct Counters {
    sent: CounterId,
    received: CounterId,
}

/// Defines the counters, if this is the first call.
#[inline(always)]
pub fn counters() -> &'static Counters {
    static COUNTERS: OnceLock<Counters> = OnceLock::new();
    COUNTERS.get_or_init(|| {
        let define = |name: &str, description: &str| {
            let (name, description) = (name.into(), description.into());
            define_counter(Counter { name, unit: "bytes".into(), description })
        };
        Counters {
            sent: define("bytes_sent", "Bytes sent"),
            received: define("bytes_received", "Bytes received"),
        }
    })
}
