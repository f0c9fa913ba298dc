//! Measuring how each rank's clock stands to rank 0's.
//!
//! An estimate is off by up to half a round trip, which is more than a message inside a node takes.
//! So ranks first find out which of them read the same clock. One of those measures, and all get
//! its result. Sharing a kernel is not enough for that: time namespaces and timers may differ.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tactus_formats::trace::ClockOffset;
use tactus_sdk::{Failure, Ipc};

use crate::talk::{broadcast, gather, receive, send};

/// Round trips go on until so many have not been faster than the best.
const PATIENCE_TO_COMPARE: u32 = 16;
const PATIENCE_TO_MEASURE: u32 = 200;
const LONGEST: Duration = Duration::from_millis(250);

/// Tells apart running kernels, and so the clocks that can be the same.
pub(crate) fn kernel() -> String {
    std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default()
}

/// Collective.
pub(crate) fn measure(
    ipc: &dyn Ipc,
    kernel: String,
    now: &dyn Fn() -> u64,
) -> Result<ClockOffset, Failure> {
    let pair = Pair { ipc, now };
    let (leader, followers) = pair.find_leader(neighbours(ipc, kernel)?)?;
    let leaders = gather(ipc, Some(leader).filter(|&it| it == ipc.rank() && it != 0))?;
    let offset = if leader != ipc.rank() {
        receive(ipc, leader)?
    } else if leader == 0 {
        leaders.into_iter().try_for_each(|other| pair.answer(other).map(drop))?;
        ClockOffset { time: now(), offset: 0, error: 0 }
    } else {
        pair.ask(0, PATIENCE_TO_MEASURE)?.0
    };
    followers.into_iter().try_for_each(|follower| send(ipc, follower, &offset))?;
    Ok(offset)
}

/// Collective: the ranks under this one's kernel, in order.
fn neighbours(ipc: &dyn Ipc, kernel: String) -> Result<Vec<u32>, Failure> {
    let mut firsts = FxHashMap::default();
    let kernels = (0..).zip(gather(ipc, [kernel])?);
    let first_of: Vec<u32> = kernels.map(|(rank, it)| *firsts.entry(it).or_insert(rank)).collect();
    let first_of = broadcast(ipc, first_of)?;
    let own = first_of.get(ipc.rank() as usize);
    Ok((0..ipc.size()).filter(|&rank| first_of.get(rank as usize) == own).collect())
}

struct Pair<'a> {
    ipc: &'a dyn Ipc,
    now: &'a dyn Fn() -> u64,
}

impl Pair<'_> {
    /// The lowest rank with this one's clock and, if that is this one, the others that have it.
    fn find_leader(&self, mut candidates: Vec<u32>) -> Result<(u32, Vec<u32>), Failure> {
        while let Some(&leader) = candidates.first().filter(|&&it| it != self.ipc.rank()) {
            if self.ask(leader, PATIENCE_TO_COMPARE)?.1 {
                return Ok((leader, Vec::new()));
            }
            candidates = receive(self.ipc, leader)?;
        }
        let (mut followers, mut others) = (Vec::new(), Vec::new());
        for rank in candidates.into_iter().skip(1) {
            if self.answer(rank)? { followers.push(rank) } else { others.push(rank) }
        }
        others.iter().try_for_each(|&rank| send(self.ipc, rank, &others))?;
        Ok((self.ipc.rank(), followers))
    }

    /// The other's offset by the fastest round trip, and whether one clock explains all of them.
    /// Both ends do the same between a receive and a send, so that both ways take equally long.
    fn ask(&self, other: u32, patience: u32) -> Result<(ClockOffset, bool), Failure> {
        let mut best = ClockOffset { error: u64::MAX, ..ClockOffset::default() };
        let (mut began, mut is_same, mut since_best) = (None, true, 0);
        while since_best < patience && began.is_none_or(|it: Instant| it.elapsed() < LONGEST) {
            let sent = (self.now)();
            self.ipc.send(other, &sent.to_le_bytes())?;
            let answer = self.ipc.receive(other)?;
            let received = (self.now)();
            let theirs = u64::from_le_bytes(answer[..].try_into()?);
            is_same &= (sent..=received).contains(&theirs);
            let error = received.saturating_sub(sent) / 2;
            since_best += 1;
            if error < best.error {
                let time = sent + error;
                best = ClockOffset { time, offset: theirs.wrapping_sub(time) as i64, error };
                since_best = 0;
            }
            // The first answer waits for the other's turn.
            began.get_or_insert_with(Instant::now);
        }
        self.ipc.send(other, &[is_same.into()])?;
        Ok((best, is_same))
    }

    /// Returns whether the other has found the clocks to be the same.
    fn answer(&self, other: u32) -> Result<bool, Failure> {
        loop {
            match self.ipc.receive(other)?[..] {
                [is_same] => return Ok(is_same == 1),
                _ => self.ipc.send(other, &(self.now)().to_le_bytes())?,
            }
        }
    }
}
