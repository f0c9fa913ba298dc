//! Tells the substrates of messages, collectives and communicators.
//!
//! Nothing here runs unless a substrate has asked for one of these events. The wrappers are compiled
//! twice, and only the copy with `HEARD` set calls this module.

mod collectives;
mod communicators;
mod ledger;
mod messages;
pub mod pending;

use std::ffi::c_int;
use std::sync::{Mutex, OnceLock, PoisonError};

use tactus_core::{unrecorded, with_thread};
use tactus_sdk::{Event, EventKind};

use crate::arguments::{Arguments, Position};
use crate::function::Semantics;
use crate::generated::{FUNCTIONS, ROLES};
use crate::invocation::Invocation;
use crate::library::{Library, SUCCESS};
pub use collectives::{Constructor, Gathering};
pub use messages::{Envelope, Origin, Probe};
use pending::Pending;

/// What a function's events need to know beyond its [`Semantics`].
#[derive(Clone, Copy)]
pub enum Role {
    None,
    Message(Envelope),
    Probe(Probe),
    Collective(Gathering),
    Constructor(Constructor),
    /// Frees the communicator that this argument points to.
    Destructor(Position),
}

/// Whether a substrate wants any of MPI's events. `None` until a thread has been able to record.
pub fn are_heard() -> Option<bool> {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    ANSWER.get().copied().or_else(|| {
        let answer =
            with_thread(|thread| EventKind::MPI.iter().any(|&kind| thread.is_heard(kind)))?;
        Some(*ANSWER.get_or_init(|| answer))
    })
}

/// Whether the calls of the function with this index have anything to do with events.
pub fn concern(index: usize) -> bool {
    !matches!((FUNCTIONS[index].semantics, ROLES[index]), (Semantics::Plain, Role::None))
}

/// Calls the real function, between the events that come before and after it.
#[inline(always)]
pub fn forward<const HEARD: bool>(invocation: &Invocation, library: &'static Library) -> c_int {
    if HEARD { forward_aloud(invocation, library) } else { invocation.forward() }
}

fn forward_aloud(invocation: &Invocation, library: &'static Library) -> c_int {
    let call = Heard { invocation, arguments: invocation.arguments(library) };
    match (&invocation.function.semantics, ROLES[invocation.index]) {
        (_, Role::Constructor(constructor)) => constructor.run(call),
        (_, Role::Destructor(position)) => collectives::destroy(call, position),
        _ if !invocation.is_enabled() => call.forward_silently(),
        (Semantics::Message(message), Role::Message(envelope)) => envelope.run(call, message),
        (_, Role::Probe(probe)) => probe.run(call),
        (_, Role::Collective(gathering)) => gathering.run(call),
        _ => call.forward_silently(),
    }
}

/// Runs `MPI_Init` as the collective that makes the predefined communicators.
#[inline(always)]
pub fn init<const HEARD: bool>(
    invocation: &Invocation,
    library: &'static Library,
    work: impl FnOnce() -> c_int,
) -> c_int {
    let call = Heard { invocation, arguments: invocation.arguments(library) };
    if HEARD { collectives::init(call, work) } else { work() }
}

/// Runs `MPI_Finalize` as the collective that frees them.
pub fn finalize(invocation: &Invocation, library: &'static Library, work: impl FnOnce()) {
    collectives::finalize(Heard { invocation, arguments: invocation.arguments(library) }, work);
}

/// A callback or another tool is about to make this call. It has no events, but it may free a
/// communicator, whose handle MPI will use again.
pub fn note_nested(invocation: &Invocation, library: &'static Library) {
    if let Role::Destructor(position) = ROLES[invocation.index] {
        invocation.arguments(library).handle_behind(position).and_then(communicators::forget);
    }
}

/// A call of the program's, inside its visit.
#[derive(Clone, Copy)]
struct Heard<'a> {
    invocation: &'a Invocation<'a>,
    arguments: Arguments<'a>,
}

impl Heard<'_> {
    /// A call whose group is off has no visit, and so no events.
    fn announce(self, event: Event) {
        if self.invocation.is_enabled() {
            announce(event);
        }
    }

    /// Keeps what is left to announce with the request that the call has made, if it made one.
    fn keep(self, pending: Pending) {
        let pending = if self.invocation.is_enabled() { pending } else { Pending::default() };
        pending.keep(self.arguments, self.invocation.function.semantics.mode());
    }

    fn forward_silently(self) -> c_int {
        let code = self.invocation.forward();
        if code == SUCCESS {
            self.keep(Pending::default());
        }
        code
    }
}

#[inline(never)]
fn announce(event: Event) {
    with_thread(|thread| thread.announce(event));
}

/// `work` must neither call MPI nor announce: a substrate may call MPI itself.
fn locked<T, R>(shared: &Mutex<T>, work: impl FnOnce(&mut T) -> R) -> R {
    unrecorded(|| work(&mut shared.lock().unwrap_or_else(PoisonError::into_inner)))
}
