//! The ids of communicators. MPI uses a handle again, but an id is given only once.

use std::collections::BTreeMap;
use std::sync::Mutex;

use tactus_sdk::CommunicatorId;

use super::locked;
use crate::abi::Handle;
use crate::library::Library;

pub const WORLD: CommunicatorId = CommunicatorId(0);
pub const SELF: CommunicatorId = CommunicatorId(1);

struct Ids {
    by_handle: BTreeMap<Handle, CommunicatorId>,
    last: CommunicatorId,
}

static IDS: Mutex<Ids> = Mutex::new(Ids { by_handle: BTreeMap::new(), last: SELF });

impl Ids {
    fn next(&mut self) -> CommunicatorId {
        self.last.0 = self.last.0.saturating_add(1);
        self.last
    }
}

/// The id of a communicator that is known to be valid, so that MPI may be asked about it.
pub fn known(handle: Handle) -> Option<CommunicatorId> {
    locked(&IDS, |ids| ids.by_handle.get(&handle).copied())
}

/// The id of a communicator on which a call has succeeded. It may have been made out of our sight.
pub fn used(library: &Library, handle: Handle) -> CommunicatorId {
    locked(&IDS, |ids| {
        let id = match ids.by_handle.get(&handle) {
            Some(&id) => return id,
            None if handle == library.handles.comm_world => WORLD,
            None if handle == library.handles.comm_self => SELF,
            None => ids.next(),
        };
        ids.by_handle.insert(handle, id);
        id
    })
}

/// An id that no communicator has had.
pub fn unused() -> CommunicatorId {
    locked(&IDS, Ids::next)
}

pub fn remember(handle: Handle, id: CommunicatorId) {
    locked(&IDS, |ids| ids.by_handle.insert(handle, id));
}

/// Comes before the call that frees it, after which another thread may get the handle.
pub fn forget(handle: Handle) -> Option<CommunicatorId> {
    locked(&IDS, |ids| ids.by_handle.remove(&handle))
}
