//! Collectives. Their bytes are Score-P's: those of one message for each pair of a sender and a
//! receiver. That includes a process and itself, unless its data stays in place.

use std::ffi::c_int;

use super::Volume;
use crate::abi::Handle;
use crate::arguments::{Arguments, Payload, Position};
use crate::events;
use crate::function::Mode;
use crate::invocation::Invocation;
use crate::library::{Library, SUCCESS};
use crate::objects::communicators;
use crate::requests::{self, Operation};
use crate::shape::Shape;

/// A collective that moves data.
#[derive(Clone, Copy)]
pub struct Collective {
    pub mode: Mode,
    pub pattern: Pattern,
    pub send: Payload,
    pub receive: Payload,
    pub root: Option<Position>,
    pub communicator: Position,
}

/// Who sends to whom. A reduction moves what the gather of the same shape does.
#[derive(Clone, Copy)]
pub enum Pattern {
    Broadcast,
    Scatter,
    Gather,
    AllGather,
    AllToAll,
    ReduceScatter,
    Scan,
    ExclusiveScan,
    Neighbors,
}

impl Collective {
    #[inline(always)]
    pub fn run<const HEARD: bool>(
        &self,
        invocation: &Invocation,
        library: &'static Library,
    ) -> c_int {
        let visit = invocation.enter();
        let code = events::forward::<HEARD>(invocation, library);
        let arguments = invocation.arguments(library);
        let mut operation = Operation::NONE;
        if visit.is_some() && code == SUCCESS {
            let handle = arguments.handle(self.communicator);
            let known = if HEARD { communicators::ALL.get(handle) } else { None };
            operation.at_end = self.volume(arguments, known.map(|it| it.roster.shape));
        }
        requests::leave_with(visit, code, arguments, self.mode, operation)
    }

    /// Without the communicator's shape, MPI is asked for as much of it as matters.
    #[inline(always)]
    pub fn volume(&self, arguments: Arguments, shape: Option<Shape>) -> Volume {
        let Self { send, receive, .. } = *self;
        let member = Member::new(arguments, arguments.handle(self.communicator), shape);
        let root = self.root.map_or(0, |root| arguments.int(root));
        let (sent, received) = match self.pattern {
            Pattern::Broadcast | Pattern::Scatter => member.rooted(root, send, receive),
            Pattern::Gather => {
                let (at_root, own) = member.rooted(root, receive, send);
                (own, at_root)
            }
            Pattern::AllGather if arguments.is_in_place(send) => {
                (times(member.own_part(receive), member.peers - 1), member.other_parts(receive))
            }
            Pattern::AllToAll if arguments.is_in_place(send) => {
                let others = member.other_parts(receive);
                (others, others)
            }
            Pattern::AllGather | Pattern::AllToAll => {
                let sent = member.all_parts(send);
                (sent, if send.is_as_large_as(receive) { sent } else { member.all_parts(receive) })
            }
            Pattern::ReduceScatter => {
                let stays = usize::from(arguments.is_in_place(send));
                let own = member.own_part(receive);
                // The counts are those of the local group, on an inter-communicator too.
                let local = 0..member.size();
                let all = arguments.bytes_for_each(send, local);
                (all.saturating_sub(times(own, stays)), times(own, member.peers - stays))
            }
            Pattern::Scan => member.prefix(send, !arguments.is_in_place(send)),
            Pattern::ExclusiveScan => member.prefix(send, false),
            Pattern::Neighbors => member.neighbors(send, receive),
        };
        Volume { sent, received }
    }
}

fn times(bytes: u64, peers: usize) -> u64 {
    bytes.saturating_mul(peers as u64)
}

/// This process, as a member of a collective's communicator.
struct Member<'a> {
    arguments: Arguments<'a>,
    communicator: Handle,
    shape: Option<Shape>,
    is_inter: bool,
    /// The size of the group that it exchanges data with.
    peers: usize,
}

impl<'a> Member<'a> {
    #[inline(always)]
    fn new(arguments: Arguments<'a>, communicator: Handle, shape: Option<Shape>) -> Self {
        let remote = match shape {
            Some(shape) => shape.remote_size,
            None => arguments.library.remote_size(communicator),
        };
        let member = Self { arguments, communicator, shape, is_inter: remote.is_some(), peers: 0 };
        Self { peers: remote.unwrap_or_else(|| member.size()), ..member }
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.shape.map_or_else(|| self.arguments.library.size(self.communicator), |it| it.size)
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        self.shape.map_or_else(|| self.arguments.library.rank(self.communicator), |it| it.rank)
    }

    #[inline(always)]
    fn own_part(&self, payload: Payload) -> u64 {
        self.arguments.bytes_for(payload, if payload.is_uniform() { 0 } else { self.rank() })
    }

    #[inline(always)]
    fn all_parts(&self, payload: Payload) -> u64 {
        self.arguments.bytes_for_each(payload, 0..self.peers)
    }

    #[inline(always)]
    fn other_parts(&self, payload: Payload) -> u64 {
        if payload.is_uniform() {
            self.arguments.bytes_for_each(payload, 1..self.peers)
        } else {
            self.all_parts(payload).saturating_sub(self.own_part(payload))
        }
    }

    /// The bytes through the root's buffer, and through the one that every process has.
    #[inline(always)]
    fn rooted(&self, root: c_int, at_root: Payload, own: Payload) -> (u64, u64) {
        let abi = self.arguments.library.abi;
        if self.is_inter && root == abi.proc_null {
            (0, 0)
        } else if self.is_inter && root == abi.root {
            (self.all_parts(at_root), 0)
        } else if self.is_inter || root as usize != self.rank() {
            (0, self.arguments.bytes_for(own, 0))
        } else if self.arguments.is_in_place(own) {
            (self.other_parts(at_root), 0)
        } else {
            (self.all_parts(at_root), self.arguments.bytes_for(own, 0))
        }
    }

    /// Each process sends to the higher ranks, and receives from the lower ones.
    fn prefix(&self, payload: Payload, includes_itself: bool) -> (u64, u64) {
        let (bytes, rank) = (self.arguments.bytes_for(payload, 0), self.rank());
        let itself = usize::from(includes_itself);
        (times(bytes, self.peers - rank - 1 + itself), times(bytes, rank + itself))
    }

    fn neighbors(&self, send: Payload, receive: Payload) -> (u64, u64) {
        let (arguments, library) = (self.arguments, self.arguments.library);
        let topology = library.topology(self.communicator);
        if topology == library.abi.cart {
            let neighbors = library.grid_neighbors(self.communicator).enumerate();
            return neighbors.filter(|&(_, rank)| rank != library.abi.proc_null).fold(
                (0u64, 0u64),
                |(sent, received), (part, _)| {
                    (
                        sent.saturating_add(arguments.bytes_for(send, part)),
                        received.saturating_add(arguments.bytes_for(receive, part)),
                    )
                },
            );
        }
        let (sources, destinations) = if topology == library.abi.graph {
            let degree = library.graph_degree(self.communicator);
            (degree, degree)
        } else {
            library.distributed_degrees(self.communicator)
        };
        (
            arguments.bytes_for_each(send, 0..destinations),
            arguments.bytes_for_each(receive, 0..sources),
        )
    }
}
