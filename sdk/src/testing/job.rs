//! The ranks of a job under test, which are threads, and their experiment directory.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use crate::{Ipc, IpcError};

/// One process of a job from [`run_job`].
pub struct Rank {
    rank: u32,
    to: Vec<Sender<Vec<u8>>>,
    from: Vec<Mutex<Receiver<Vec<u8>>>>,
    directory: Arc<Directory>,
}

/// Runs `work` for each rank, on threads of their own, and returns the results in rank order.
/// Waiting for a rank that has ended is an error, not a hang.
///
/// ```
/// use tactus_sdk::{Ipc, testing::run_job};
///
/// let heard = run_job(3, |rank| rank.broadcast(vec![7 + rank.rank() as u8]).unwrap());
/// assert_eq!(heard, [[7], [7], [7]]);
/// ```
pub fn run_job<R: Send>(ranks: u32, work: impl Fn(Rank) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let start = |rank| scope.spawn(|| work(rank));
        let threads: Vec<_> = Rank::all(ranks).into_iter().map(start).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

impl Rank {
    pub(super) fn all(count: u32) -> Vec<Self> {
        let directory = Arc::new(Directory::new());
        let new = |rank| Self { rank, to: vec![], from: vec![], directory: directory.clone() };
        let mut ranks: Vec<_> = (0..count).map(new).collect();
        for from in 0..ranks.len() {
            for to in 0..ranks.len() {
                let (sender, receiver) = mpsc::channel();
                ranks[from].to.push(sender);
                ranks[to].from.push(receiver.into());
            }
        }
        ranks
    }

    /// The job's experiment directory, which is removed with its last rank.
    pub fn directory(&self) -> &Path {
        &self.directory.0
    }

    fn other<'a, T>(&self, ends: &'a [T], rank: u32) -> Result<&'a T, IpcError> {
        let end = ends.get(rank as usize).filter(|_| rank != self.rank);
        end.ok_or_else(|| IpcError(format!("there is no other rank {rank}")))
    }
}

impl Ipc for Rank {
    fn rank(&self) -> u32 {
        self.rank
    }

    fn size(&self) -> u32 {
        self.to.len() as u32
    }

    fn send(&self, to: u32, message: &[u8]) -> Result<(), IpcError> {
        self.other(&self.to, to)?.send(message.into()).map_err(|_| has_ended(to))
    }

    fn receive(&self, from: u32) -> Result<Vec<u8>, IpcError> {
        let queue = self.other(&self.from, from)?.lock().map_err(|_| has_ended(from))?;
        queue.recv().map_err(|_| has_ended(from))
    }

    fn broadcast(&self, message: Vec<u8>) -> Result<Vec<u8>, IpcError> {
        if self.rank != 0 {
            return self.receive(0);
        }
        (1..self.size()).try_for_each(|to| self.send(to, &message))?;
        Ok(message)
    }
}

fn has_ended(rank: u32) -> IpcError {
    IpcError(format!("rank {rank} has ended"))
}

struct Directory(PathBuf);

impl Directory {
    fn new() -> Self {
        let mut path = std::env::temp_dir().join("tactus-XXXXXX\0").into_os_string().into_vec();
        // SAFETY: the template is writable and ends in NUL.
        let made = unsafe { libc::mkdtemp(path.as_mut_ptr().cast()) };
        assert!(!made.is_null(), "no temporary directory: {}", std::io::Error::last_os_error());
        path.pop();
        Self(OsString::from_vec(path).into())
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}
