//! The processes of groups and communicators. Each list of them is kept once.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Mutex;

use tactus_core::{definitions, unrecorded};
use tactus_sdk::mpi::{Group, GroupId, Identity, Members};

use super::{append, identity_of, locked};
use crate::abi::Handle;
use crate::library::Library;
use crate::shape::Shape;

static BY_MEMBERS: Mutex<BTreeMap<Identity, GroupId>> = Mutex::new(BTreeMap::new());
static BY_HANDLE: Mutex<BTreeMap<Handle, Option<GroupId>>> = Mutex::new(BTreeMap::new());

/// Who is in a communicator.
#[derive(Clone, Copy)]
pub struct Roster {
    pub shape: Shape,
    /// The same on all members, whichever side they are on.
    pub digest: Identity,
    /// `None` if any is outside the job.
    pub members: Option<Members>,
}

impl Roster {
    /// Asks MPI about a valid communicator.
    pub fn of(library: &Library, communicator: Handle) -> Self {
        let shape = library.shape(communicator);
        unrecorded(|| {
            let local = library.world_ranks_in(communicator, false, 0..shape.size);
            let own = identity_of(&local);
            if let Some(size) = shape.remote_size {
                let remote = library.world_ranks_in(communicator, true, 0..size);
                let mut sides = [(own, local), (identity_of(&remote), remote)];
                sides.sort_by_key(|(identity, ranks)| (ranks.first().copied(), *identity));
                let digest = identity_of((sides[0].0, sides[1].0));
                let [first, second] = sides.map(|(identity, ranks)| intern(identity, &ranks));
                let members = first.zip(second).map(|(a, b)| Members::Inter(a, b));
                return Self { shape, digest, members };
            }
            let members = match local[..] {
                [rank] if rank >= 0 && communicator != library.handles.comm_world => {
                    Some(Members::OnlySelf)
                }
                _ => intern(own, &local).map(Members::Intra),
            };
            Self { shape, digest: own, members }
        })
    }
}

/// The id of a group on which a call has succeeded, if all its members are in the job.
pub fn of_group(library: &Library, group: Handle) -> Option<GroupId> {
    locked(&BY_HANDLE, |known| known.get(&group).copied()).unwrap_or_else(|| {
        let id = unrecorded(|| {
            let ranks = library.world_ranks(group, 0..library.group_size(group));
            intern(identity_of(&ranks), &ranks)
        });
        locked(&BY_HANDLE, |known| known.insert(group, id));
        id
    })
}

/// Comes before the call that frees the group.
pub fn forget_group(group: Handle) {
    locked(&BY_HANDLE, |known| known.remove(&group));
}

fn intern(identity: Identity, ranks: &[c_int]) -> Option<GroupId> {
    let define = || {
        let group = Group { identity, members: ranks.iter().map(|&rank| rank as u32).collect() };
        GroupId(definitions::mpi::with(|all| append(&mut all.groups, group)))
    };
    let are_in_job = ranks.iter().all(|&rank| rank >= 0);
    are_in_job.then(|| locked(&BY_MEMBERS, |known| *known.entry(identity).or_insert_with(define)))
}
