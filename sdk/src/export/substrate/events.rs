//! From Score-P's table of event functions to [`Substrate::event`](crate::Substrate::event).
//!
//! Every function here needs a location, handles and arrays that are the host's own.

use std::cell::Cell;
use std::{mem, ptr};

use super::Library;
use crate::abi::extension::records::slice;
use crate::abi::substrate::{Callbacks, EventCallback, Handle, LocationPtr, NUM_EVENTS, event};
use crate::abi::text::from_c;
use crate::export::guard::lock;
use crate::{
    Collective, CollectiveKind, Event, EventKind, EventSet, LocationId, Message, RegionId,
    RequestId,
};

/// For each kind: the arguments after location and time, any metric values, and the event.
macro_rules! translate {
    ($($kind:ident($($argument:ident: $type:ty),*) $(with $values:ident)? => $event:expr;)*) => {
        /// The functions for the events that are wanted.
        pub(super) fn table<L: Library>(wanted: EventSet) -> [EventCallback; NUM_EVENTS] {
            // Does not compile if a kind has no translation.
            let _ = |any: EventKind| match any { $(EventKind::$kind)|* => (), _ => () };
            let mut table = [None; NUM_EVENTS];
            $(if wanted.contains(EventKind::$kind) {
                unsafe extern "C" fn receive<L: Library>(
                    location: LocationPtr,
                    time: u64,
                    $($argument: $type,)*
                    $($values: *const u64,)?
                ) {
                    let values = [$($values,)? ptr::null()][0];
                    // SAFETY: the host passes what is its own.
                    unsafe { deliver::<L>(location, time, values, || Some($event)) }
                }
                // SAFETY: the host casts it back to this event's type.
                table[EventKind::$kind as usize] = unsafe { erase(receive::<L> as *const ()) };
            })*
            // SAFETY: as above.
            table[event::PROGRAM_BEGIN as usize] = unsafe { erase(program_begin::<L> as *const ()) };
            table
        }
    };
}

translate! {
    Enter(handle: Handle) with values => Event::Enter(region::<L>(handle)?);
    Exit(handle: Handle) with values => Event::Exit(region::<L>(handle)?);
    Fork(_paradigm: u32, requested_threads: u32, _count: u32) => Event::Fork { requested_threads };
    Join(_paradigm: u32) => Event::Join;
    TeamBegin(_paradigm: u32, _team: Handle, _thread: u64) => Event::TeamBegin(crate::threads::TeamId(0));
    TeamEnd(_paradigm: u32, _team: Handle) => Event::TeamEnd(crate::threads::TeamId(0));
    MpiSend(peer: i32, comm: Handle, tag: u32, bytes: u64) =>
        Event::MpiSend(message::<L>(peer, comm, tag, bytes));
    MpiRecv(peer: i32, comm: Handle, tag: u32, bytes: u64) =>
        Event::MpiRecv(message::<L>(peer, comm, tag, bytes));
    MpiIsend(peer: i32, comm: Handle, tag: u32, bytes: u64, id: u64) =>
        Event::MpiIsend(message::<L>(peer, comm, tag, bytes), RequestId(id));
    MpiIrecv(peer: i32, comm: Handle, tag: u32, bytes: u64, id: u64) =>
        Event::MpiIrecv(message::<L>(peer, comm, tag, bytes), RequestId(id));
    MpiIsendComplete(id: u64) => Event::MpiIsendComplete(RequestId(id));
    MpiIrecvRequest(id: u64) => Event::MpiIrecvRequest(RequestId(id));
    MpiRequestTested(id: u64) => Event::MpiRequestTested(RequestId(id));
    MpiRequestCancelled(id: u64) => Event::MpiRequestCancelled(RequestId(id));
    MpiCollectiveBegin() => Event::MpiCollectiveBegin;
    MpiCollectiveEnd(comm: Handle, root: i32, kind: u32, sent: u64, received: u64) =>
        Event::MpiCollectiveEnd(collective::<L>(comm, root, kind, [sent, received])?);
    MpiNonBlockingCollectiveRequest(id: u64) =>
        Event::MpiNonBlockingCollectiveRequest(RequestId(id));
    MpiNonBlockingCollectiveComplete(
        comm: Handle, root: i32, kind: u32, sent: u64, received: u64, id: u64
    ) => Event::MpiNonBlockingCollectiveComplete(
        collective::<L>(comm, root, kind, [sent, received])?,
        RequestId(id),
    );
    CommCreate(comm: Handle) => Event::CommCreate(L::state().communicator(comm));
    CommDestroy(comm: Handle) => Event::CommDestroy(L::state().communicator(comm));
}

unsafe fn erase(function: *const ()) -> EventCallback {
    // SAFETY: the caller passes a function's address.
    unsafe { mem::transmute::<*const (), EventCallback>(function) }
}

#[inline]
unsafe fn deliver<L: Library>(
    location: LocationPtr,
    time: u64,
    values: *const u64,
    event: impl FnOnce() -> Option<Event>,
) {
    L::state().with_substrate(|substrate| {
        let host = L::state().callbacks.get()?;
        // SAFETY: the caller's promise. The array begins with the strict metrics.
        let (id, metrics) = unsafe {
            let count = if values.is_null() { 0 } else { count_strict::<L>(host, location, time) };
            (host.location_get_id?(location), slice(values, count))
        };
        substrate.event(LocationId(id), time, &event()?, metrics);
        Some(())
    });
}

/// An event's array of metric values comes without its length.
unsafe fn count_strict<L: Library>(host: &Callbacks, location: LocationPtr, time: u64) -> usize {
    thread_local! {
        static COUNT: Cell<u8> = const { Cell::new(0) };
    }
    unsafe extern "C" fn note<L: Library>(_: LocationPtr, _: u64, set: Handle, _: *const u64) {
        let host = L::state().callbacks.get().filter(|_| COUNT.get() == 0);
        if let Some(count) = host.and_then(|it| it.sampling_set_handle_get_number_of_metrics) {
            // SAFETY: the set is the host's own.
            COUNT.set(unsafe { count(set) });
        }
    }
    if let Some(list_sets) = host.metric_write_strictly_synchronous_metrics {
        // SAFETY: the caller's promise, and an event is under way.
        unsafe { list_sets(location, time, Some(note::<L>)) };
    }
    COUNT.take().into()
}

#[inline]
unsafe fn region<L: Library>(handle: Handle) -> Option<RegionId> {
    // SAFETY: the caller's promise.
    Some(RegionId(unsafe { L::state().callbacks.get()?.region_handle_get_id?(handle) }))
}

fn message<L: Library>(peer: i32, comm: Handle, tag: u32, bytes: u64) -> Message {
    Message { peer, communicator: L::state().communicator(comm), tag, bytes }
}

fn collective<L: Library>(
    comm: Handle,
    root: i32,
    kind: u32,
    bytes: [u64; 2],
) -> Option<Collective> {
    let (communicator, [sent, received]) = (L::state().communicator(comm), bytes);
    Some(Collective {
        communicator,
        root,
        kind: CollectiveKind::from_number(kind)?,
        sent,
        received,
    })
}

/// Only [`PlainHost`](super::plain_host::PlainHost) needs this.
unsafe extern "C" fn program_begin<L: Library>(
    _location: LocationPtr,
    _time: u64,
    _name: Handle,
    count: u32,
    arguments: *const Handle,
    program: Handle,
) {
    let Some(get) = L::state().callbacks.get().and_then(|it| it.string_handle_get) else { return };
    // SAFETY: the host passes what is its own.
    let (arguments, program) = unsafe {
        let words = slice(arguments, count as usize).iter();
        (words.map(|&word| from_c(get(word))).collect(), region::<L>(program))
    };
    let mut definitions = lock(&L::state().definitions);
    (definitions.arguments, definitions.program) = (arguments, program);
}
