//! MPI's events, in Score-P's terms.

use tactus_sdk::Event;
use tactus_sdk::abi::substrate::Handle;

use super::handles::of_communicator;
use super::place::Place;
use super::plugin::emit;

pub(super) fn publish(place: &Place, time: u64, event: &Event) {
    macro_rules! message {
        ($event:ident, $it:ident $(, $request:ident)?) => {
            emit!($event, place, time, $it.peer => i32, of_communicator($it.communicator) => Handle,
                $it.tag => u32, $it.bytes => u64 $(, $request.0 => u64)?)
        };
    }
    macro_rules! collective {
        ($event:ident, $it:ident $(, $request:ident)?) => {
            emit!($event, place, time, of_communicator($it.communicator) => Handle, $it.root => i32,
                $it.kind as u32 => u32, $it.sent => u64, $it.received => u64 $(, $request.0 => u64)?)
        };
    }
    match *event {
        Event::MpiSend(it) => message!(MPI_SEND, it),
        Event::MpiRecv(it) => message!(MPI_RECV, it),
        Event::MpiIsend(it, request) => message!(MPI_ISEND, it, request),
        Event::MpiIrecv(it, request) => message!(MPI_IRECV, it, request),
        Event::MpiIsendComplete(it) => emit!(MPI_ISEND_COMPLETE, place, time, it.0 => u64),
        Event::MpiIrecvRequest(it) => emit!(MPI_IRECV_REQUEST, place, time, it.0 => u64),
        Event::MpiRequestTested(it) => emit!(MPI_REQUEST_TESTED, place, time, it.0 => u64),
        Event::MpiRequestCancelled(it) => emit!(MPI_REQUEST_CANCELLED, place, time, it.0 => u64),
        Event::MpiCollectiveBegin => emit!(MPI_COLLECTIVE_BEGIN, place, time),
        Event::MpiCollectiveEnd(it) => collective!(MPI_COLLECTIVE_END, it),
        Event::MpiNonBlockingCollectiveRequest(it) => {
            emit!(MPI_NON_BLOCKING_COLLECTIVE_REQUEST, place, time, it.0 => u64);
        }
        Event::MpiNonBlockingCollectiveComplete(it, request) => {
            collective!(MPI_NON_BLOCKING_COLLECTIVE_COMPLETE, it, request);
        }
        Event::CommCreate(it) => emit!(COMM_CREATE, place, time, of_communicator(it) => Handle),
        Event::CommDestroy(it) => emit!(COMM_DESTROY, place, time, of_communicator(it) => Handle),
        _ => {}
    }
}
