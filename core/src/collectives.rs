//! Collective operations on bytes, along binomial trees with any root.

use tactus_sdk::{Ipc, IpcError};

/// A rank's place in the tree. Positions count from the root, and a position's subtree is the
/// positions from it up to its lowest set bit.
pub struct Tree<'a> {
    ipc: &'a dyn Ipc,
    root: u32,
    position: u32,
}

impl<'a> Tree<'a> {
    /// The calling rank's place in the tree with this root.
    pub fn new(ipc: &'a dyn Ipc, root: u32) -> Self {
        Self { ipc, root, position: (ipc.rank() + ipc.size() - root) % ipc.size() }
    }

    fn rank(&self, position: u32) -> u32 {
        (position + self.root) % self.ipc.size()
    }

    fn parent(&self) -> Option<u32> {
        (self.position != 0).then(|| self.rank(self.position & (self.position - 1)))
    }

    /// Their positions, in rising order.
    fn children(&self) -> impl DoubleEndedIterator<Item = u32> {
        let all = (0..self.position.trailing_zeros()).map(|bit| self.position | 1 << bit);
        all.filter(|&child| child < self.ipc.size())
    }

    /// Folds all ranks' messages in the order of their positions. Only the root gets the result.
    pub fn fold(
        &self,
        mut own: Vec<u8>,
        combine: impl Fn(&mut Vec<u8>, &[u8]),
    ) -> Result<Option<Vec<u8>>, IpcError> {
        for child in self.children() {
            combine(&mut own, &self.ipc.receive(self.rank(child))?);
        }
        match self.parent() {
            Some(parent) => self.ipc.send(parent, &own).map(|()| None),
            None => Ok(Some(own)),
        }
    }

    /// Returns the root's message.
    pub fn broadcast(&self, mut message: Vec<u8>) -> Result<Vec<u8>, IpcError> {
        if let Some(parent) = self.parent() {
            message = self.ipc.receive(parent)?;
        }
        self.children().rev().try_for_each(|child| self.ipc.send(self.rank(child), &message))?;
        Ok(message)
    }

    /// Gives the root every rank's piece, in the order of ranks.
    pub fn gather(&self, own: &[u8]) -> Result<Option<Vec<Vec<u8>>>, IpcError> {
        let all = self.fold(pack(&[own]), |all, more| all.extend_from_slice(more))?;
        Ok(all.map(|all| {
            let mut pieces: Vec<_> = unpack(&all).into_iter().map(<[u8]>::to_vec).collect();
            pieces.rotate_right(self.root as usize);
            pieces
        }))
    }

    /// Returns this rank's of the root's pieces, which has one for each rank.
    pub fn scatter(&self, mut pieces: Vec<&[u8]>) -> Result<Vec<u8>, IpcError> {
        let received = self.parent().map(|parent| self.ipc.receive(parent)).transpose()?;
        let mut pieces = match &received {
            Some(received) => unpack(received),
            None => {
                pieces.rotate_left(self.root as usize);
                pieces
            }
        };
        for child in self.children().rev() {
            let theirs = pieces.split_off(pieces.len().min((child - self.position) as usize));
            self.ipc.send(self.rank(child), &pack(&theirs))?;
        }
        Ok(pieces.concat())
    }
}

/// Each piece after its length.
fn pack(pieces: &[&[u8]]) -> Vec<u8> {
    let mut packed = Vec::new();
    for piece in pieces {
        packed.extend((piece.len() as u64).to_le_bytes());
        packed.extend_from_slice(piece);
    }
    packed
}

fn unpack(mut packed: &[u8]) -> Vec<&[u8]> {
    let next = || {
        let (length, rest) = packed.split_first_chunk()?;
        let piece;
        (piece, packed) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        Some(piece)
    };
    std::iter::from_fn(next).collect()
}
