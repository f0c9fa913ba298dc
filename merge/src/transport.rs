//! How ranks reach each other, and who talks to whom.

use std::io;

/// Carries messages of any length between ranks, in order. A send may wait for its receive.
pub trait Transport {
    /// This process's rank.
    fn rank(&self) -> u32;

    /// The number of ranks.
    fn size(&self) -> u32;

    /// Sends one message, which may be empty.
    fn send(&self, to: u32, message: &[u8]) -> io::Result<()>;

    /// Waits for the next message from one rank.
    fn receive(&self, from: u32) -> io::Result<Vec<u8>>;
}

/// The rank without its lowest set bit.
pub(crate) fn parent(rank: u32) -> Option<u32> {
    (rank > 0).then(|| rank & (rank - 1))
}

/// In ascending order, which is also that of the sizes of their subtrees.
pub(crate) fn children(rank: u32, size: u32) -> impl Iterator<Item = u32> {
    (0..rank.trailing_zeros()).map(move |bit| rank | 1 << bit).take_while(move |&it| it < size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_of_the_tree_meets_all_ranks_in_order_at_logarithmic_depth() {
        for size in [1, 2, 3, 7, 8, 100, 100_000] {
            let mut met = Vec::new();
            let mut pending = vec![(0, 0)];
            while let Some((rank, depth)) = pending.pop() {
                met.push(rank);
                assert!(1 << depth <= size);
                let children: Vec<u32> = children(rank, size).collect();
                assert!(children.iter().all(|&child| parent(child) == Some(rank)));
                pending.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
            }
            assert!(met.into_iter().eq(0..size));
        }
    }
}
