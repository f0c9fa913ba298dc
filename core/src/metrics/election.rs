//! Choosing the one process that reads a host's or the job's metrics.

use std::collections::BTreeMap;

use tactus_sdk::{Ipc, IpcError};

use crate::job;

/// Collective: for each post that this rank stands for, whether it is the lowest rank that does.
pub(super) fn win(ipc: &dyn Ipc, posts: &[String]) -> Result<Vec<bool>, IpcError> {
    let mut holders: BTreeMap<_, _> = posts.iter().map(|post| (post.clone(), ipc.rank())).collect();
    let encode = |holders: &BTreeMap<String, u32>| {
        holders
            .iter()
            .map(|(post, rank)| format!("{rank} {post}\0"))
            .collect::<String>()
            .into_bytes()
    };
    // Messages come from higher ranks only.
    let absorb = |holders: &mut BTreeMap<String, u32>, message: &[u8]| {
        for (post, rank) in decode(&String::from_utf8_lossy(message)) {
            holders.entry(post.to_owned()).or_insert(rank);
        }
    };
    job::reduce(ipc, &mut holders, encode, absorb)?;
    let result = ipc.broadcast(encode(&holders))?;
    let result = String::from_utf8_lossy(&result);
    Ok(posts.iter().map(|post| decode(&result).any(|it| it == (post, ipc.rank()))).collect())
}

fn decode(message: &str) -> impl Iterator<Item = (&str, u32)> {
    message.split_terminator('\0').filter_map(|entry| {
        let (rank, post) = entry.split_once(' ')?;
        Some((post, rank.parse().ok()?))
    })
}
