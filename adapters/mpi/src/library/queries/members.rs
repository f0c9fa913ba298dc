//! Who is in a communicator or a group, and where.

use std::ffi::c_int;

use tactus_sdk::mpi::GridDimension;

use super::{Library, answer};
use crate::abi::Handle;
use crate::library::SUCCESS;
use crate::shape::Shape;

#[expect(clippy::undocumented_unsafe_blocks, reason = "each is a query as the parent describes")]
impl Library {
    /// Spares collectives on `MPI_COMM_WORLD` their questions. MPI is initialised.
    pub fn remember_world(&self) {
        let world = (self.rank(self.handles.comm_world), self.size(self.handles.comm_world));
        self.world.get_or_init(|| world);
    }

    /// Whether `MPI_COMM_WORLD` is valid. With sessions alone it is not.
    pub fn has_world(&self) -> bool {
        self.world.get().is_some()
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

    /// Asks even about an unchecked handle, unless it is null. One that is invalid raises an error.
    pub fn is_communicator(&self, handle: Handle) -> bool {
        ![Handle(0), self.handles.comm_null].contains(&handle)
            && unsafe { (self.calls.comm_test_inter)(handle, &mut 0) } == SUCCESS
    }

    pub fn shape(&self, communicator: Handle) -> Shape {
        let (rank, size) = (self.rank(communicator), self.size(communicator));
        Shape { rank, size, remote_size: self.remote_size(communicator) }
    }

    pub fn group_size(&self, group: Handle) -> usize {
        answer(|size| unsafe { (self.calls.group_size)(group, size) }) as usize
    }

    /// Some members' ranks in `MPI_COMM_WORLD`, which are negative for those outside it.
    pub fn world_ranks(&self, group: Handle, ranks: impl Iterator<Item = usize>) -> Vec<c_int> {
        let ranks: Vec<_> = ranks.map(|rank| rank as c_int).collect();
        let mut found = vec![-1; ranks.len()];
        if self.has_world() && !ranks.is_empty() {
            let (translate, count) = (self.calls.group_translate_ranks, ranks.len() as c_int);
            self.with_group(self.handles.comm_world, false, |world| unsafe {
                translate(group, count, ranks.as_ptr(), world, found.as_mut_ptr())
            });
        }
        found
    }

    /// As [`world_ranks`](Self::world_ranks), for a communicator's own or remote group.
    pub fn world_ranks_in(
        &self,
        communicator: Handle,
        is_remote: bool,
        ranks: impl Iterator<Item = usize>,
    ) -> Vec<c_int> {
        if communicator == self.handles.comm_world {
            return ranks.map(|rank| rank as c_int).collect();
        }
        self.with_group(communicator, is_remote, |group| self.world_ranks(group, ranks))
    }

    fn with_group<R>(&self, of: Handle, is_remote: bool, work: impl FnOnce(Handle) -> R) -> R {
        let ask = if is_remote { self.calls.comm_remote_group } else { self.calls.comm_group };
        let mut group = answer(|group| unsafe { ask(of, group) });
        let result = work(group);
        unsafe { (self.calls.group_free)(&mut group) };
        result
    }

    pub fn topology(&self, communicator: Handle) -> c_int {
        answer(|topology| unsafe { (self.calls.topo_test)(communicator, topology) })
    }

    /// The dimensions of a Cartesian topology, and this process's coordinates.
    pub fn grid(&self, communicator: Handle) -> (Vec<GridDimension>, Vec<u32>) {
        let count = answer(|count| unsafe { (self.calls.cartdim_get)(communicator, count) });
        let mut lists = [(); 3].map(|()| vec![0; count as usize]);
        let [sizes, periods, place] = lists.each_mut().map(|list| list.as_mut_ptr());
        if count > 0 {
            unsafe { (self.calls.cart_get)(communicator, count, sizes, periods, place) };
        }
        let [sizes, periods, place] = lists;
        let dimension = |(size, period)| GridDimension { size, is_periodic: period != 0 };
        (sizes.into_iter().zip(periods).map(dimension).collect(), place)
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
