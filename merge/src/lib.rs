//! From many processes' snapshots to one result, over any transport.
//!
//! The ranks form a binomial tree, in which each subtree is a run of consecutive ranks. First their
//! definitions are unified on the way up, in as many steps as the tree is high. Then rank 0 asks
//! for a batch of rows at a time, and each rank answers for its subtree. Nothing is sent unasked,
//! so no rank ever holds more than a batch of other ranks' values.

#![forbid(unsafe_code)]

mod call_tree;
mod merged;
mod part;
mod subtree;
mod summary;
mod transport;

pub use call_tree::{CallTree, PathId, RegionId};
pub use merged::Merged;
pub use part::{Cell, Coordinates, Grid, Part, Process, Series};
pub use transport::Transport;

use std::io;

use subtree::Subtree;

/// Collective: unifies the parts of all ranks.
///
/// Rank 0 gets the result. The other ranks get `None`, once rank 0 has dropped it. A failure on
/// one rank reaches rank 0, and leaves no other waiting.
pub fn merge(transport: &dyn Transport, part: Part) -> io::Result<Option<Merged<'_>>> {
    let (subtree, summary) = Subtree::unify(transport, part);
    match transport::parent(transport.rank()) {
        None => Ok(Some(Merged::new(subtree, summary?))),
        Some(parent) => subtree.serve(parent, summary).map(|()| None),
    }
}
