//! Questions to MPI about the arguments of a call.
//!
//! All are local and brief. Ask only about arguments that are significant in the call, and only when
//! it has succeeded or they are checked: anything else could raise an error that the program did
//! not have.

use std::ffi::c_int;

use super::Library;
use crate::abi::Handle;

/// An `MPI_Status` that MPI has filled.
#[derive(Clone, Copy)]
pub struct Status(*const u8);

impl Status {
    /// # Safety
    /// It points to a status for as long as the result is used.
    #[inline(always)]
    pub unsafe fn new(status: *const u8) -> Self {
        Self(status)
    }
}

/// The one value that a query writes.
#[inline(always)]
fn answer<T: Default>(query: impl FnOnce(&mut T) -> c_int) -> T {
    let mut value = T::default();
    query(&mut value);
    value
}

#[expect(clippy::undocumented_unsafe_blocks, reason = "each is a query as the module describes")]
impl Library {
    #[inline(always)]
    pub fn type_size(&self, datatype: Handle) -> u64 {
        answer(|size| unsafe { (self.calls.type_size)(datatype, size) }).max(0) as u64
    }

    /// The length of the message. Its own datatype is no help: that may have been freed by now.
    #[inline(always)]
    pub fn bytes_in(&self, status: Status) -> u64 {
        let byte = self.handles.byte;
        match answer(|count| unsafe { (self.calls.get_count)(status.0, byte, count) }) {
            count @ 0.. => count as u64,
            _ => answer(|count| unsafe { (self.calls.get_elements)(status.0, byte, count) }).max(0)
                as u64,
        }
    }

    #[inline(always)]
    pub fn was_cancelled(&self, status: Status) -> bool {
        answer(|flag| unsafe { (self.calls.test_cancelled)(status.0, flag) }) != 0
    }

    pub fn source_in(&self, status: Status) -> c_int {
        unsafe { status.0.add(self.abi.status_source).cast::<c_int>().read() }
    }

    pub fn tag_in(&self, status: Status) -> c_int {
        unsafe { status.0.add(self.abi.status_tag).cast::<c_int>().read() }
    }

    /// The class of the error in a status, which is set only after `MPI_ERR_IN_STATUS`.
    pub fn error_in(&self, status: Status) -> c_int {
        self.error_class(unsafe { status.0.add(self.abi.status_error).cast::<c_int>().read() })
    }

    pub fn error_class(&self, code: c_int) -> c_int {
        // Open MPI passes on some negative codes of its own, and rejects them here.
        if code <= 0 { code } else { answer(|it| unsafe { (self.calls.error_class)(code, it) }) }
    }

    pub fn error_text(&self, code: c_int) -> String {
        const LONGEST: usize = 1024;
        let mut text = vec![0; LONGEST];
        let length = answer(|it| unsafe { (self.calls.error_string)(code, text.as_mut_ptr(), it) });
        text.truncate(length as usize);
        String::from_utf8_lossy(&text).into_owned()
    }

    pub fn allows_concurrent_calls(&self) -> bool {
        answer(|level| unsafe { (self.calls.query_thread)(level) }) >= self.abi.thread_multiple
    }

    /// Spares collectives on `MPI_COMM_WORLD` their questions. MPI is initialised.
    pub fn remember_world(&self) {
        let world = (self.rank(self.handles.comm_world), self.size(self.handles.comm_world));
        self.world.get_or_init(|| world);
    }

    #[inline(always)]
    fn remembered(&self, communicator: Handle) -> Option<(usize, usize)> {
        self.world.get().copied().filter(|_| communicator == self.handles.comm_world)
    }

    #[inline(always)]
    pub fn rank(&self, communicator: Handle) -> usize {
        if let Some((rank, _)) = self.remembered(communicator) {
            return rank;
        }
        answer(|rank| unsafe { (self.calls.comm_rank)(communicator, rank) }) as usize
    }

    #[inline(always)]
    pub fn size(&self, communicator: Handle) -> usize {
        if let Some((_, size)) = self.remembered(communicator) {
            return size;
        }
        answer(|size| unsafe { (self.calls.comm_size)(communicator, size) }) as usize
    }

    /// The size of the other group, if it is an inter-communicator.
    #[inline(always)]
    pub fn remote_size(&self, communicator: Handle) -> Option<usize> {
        if communicator == self.handles.comm_world {
            return None;
        }
        (answer(|flag| unsafe { (self.calls.comm_test_inter)(communicator, flag) }) != 0).then(
            || answer(|size| unsafe { (self.calls.comm_remote_size)(communicator, size) }) as usize,
        )
    }

    pub fn topology(&self, communicator: Handle) -> c_int {
        answer(|topology| unsafe { (self.calls.topo_test)(communicator, topology) })
    }

    /// The ranks below and above this one, for each dimension of a Cartesian topology in turn.
    pub fn grid_neighbors(&self, communicator: Handle) -> impl Iterator<Item = c_int> {
        let dimensions = answer(|count| unsafe { (self.calls.cartdim_get)(communicator, count) });
        (0..dimensions).flat_map(move |dimension| {
            let (mut below, mut above) = (0, 0);
            unsafe { (self.calls.cart_shift)(communicator, dimension, 1, &mut below, &mut above) };
            [below, above]
        })
    }

    pub fn graph_degree(&self, communicator: Handle) -> usize {
        let rank = self.rank(communicator) as c_int;
        answer(|it| unsafe { (self.calls.graph_neighbors_count)(communicator, rank, it) }) as usize
    }

    /// The numbers of sources and of destinations in a distributed graph.
    pub fn distributed_degrees(&self, communicator: Handle) -> (usize, usize) {
        let (mut sources, mut destinations) = (0, 0);
        let query = self.calls.dist_graph_neighbors_count;
        unsafe { query(communicator, &mut sources, &mut destinations, &mut 0) };
        (sources as usize, destinations as usize)
    }
}
