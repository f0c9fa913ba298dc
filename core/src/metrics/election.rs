//! Choosing the one process that reads a host's or the job's metrics.

use std::collections::BTreeMap;

use tactus_sdk::{Ipc, IpcError};

use crate::collectives::Tree;

/// Collective: for each post that this rank stands for, whether it is the lowest rank that does.
pub(super) fn win(ipc: &dyn Ipc, posts: &[String]) -> Result<Vec<bool>, IpcError> {
    let own = encode(posts.iter().map(|post| (post.as_str(), ipc.rank())));
    // The other message is from higher ranks, so it only fills posts that are still vacant.
    let absorb = |own: &mut Vec<u8>, other: &[u8]| {
        let [lower, higher] = [own.as_slice(), other].map(String::from_utf8_lossy);
        let holders: BTreeMap<_, _> = decode(&higher).chain(decode(&lower)).collect();
        *own = encode(holders.into_iter());
    };
    let result = ipc.broadcast(Tree::new(ipc, 0).fold(own, absorb)?.unwrap_or_default())?;
    let result = String::from_utf8_lossy(&result);
    Ok(posts.iter().map(|post| decode(&result).any(|it| it == (post, ipc.rank()))).collect())
}

fn encode<'a>(holders: impl Iterator<Item = (&'a str, u32)>) -> Vec<u8> {
    holders.map(|(post, rank)| format!("{rank} {post}\0")).collect::<String>().into_bytes()
}

fn decode(message: &str) -> impl Iterator<Item = (&str, u32)> {
    message.split_terminator('\0').filter_map(|entry| {
        let (rank, post) = entry.split_once(' ')?;
        Some((post, rank.parse().ok()?))
    })
}
