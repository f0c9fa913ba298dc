//! What the child that drives a plugin tells its parent, in files that outlast a crash.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering::SeqCst};

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// The main thread and its workers.
pub const THREADS: usize = 3;

/// One thing that the child found out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Record {
    /// Something that the plugin says about itself.
    Fact(String),
    Violation(String),
    Cost {
        call: String,
        seconds: f64,
    },
    /// The first call after which there was something on standard output.
    Printed {
        call: String,
    },
    /// The child has nothing more to drive.
    Done,
}

pub fn append(folder: &Path, record: &Record) -> Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(folder.join("records"))?;
    Ok(file.write_all(format!("{}\n", serde_json::to_string(record)?).as_bytes())?)
}

/// All but those that a crash or a damaged heap has spoilt.
pub fn records(folder: &Path) -> Vec<Record> {
    let bytes = fs::read(folder.join("records")).unwrap_or_default();
    bytes.split(|&byte| byte == b'\n').filter_map(|it| serde_json::from_slice(it).ok()).collect()
}

/// The call that each thread is in, in memory that both processes map.
#[repr(C)]
pub struct Board {
    pub threads: [Slot; THREADS],
    /// One more than the number of the thread that crashed or called `exit`; 0 if not known.
    pub culprit: AtomicUsize,
}

#[repr(C)]
pub struct Slot {
    changes: AtomicU64,
    call: [AtomicU8; 120],
}

impl Board {
    pub fn open(folder: &Path) -> Result<&'static Self> {
        let path = folder.join("board");
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.set_len(size_of::<Self>() as u64)?;
        let mapping = Box::leak(Box::new(memmap2::MmapRaw::map_raw(&file)?));
        // SAFETY: the mapping is large enough, aligned and never unmapped, and holds only atomics.
        Ok(unsafe { &*mapping.as_ptr().cast() })
    }
}

impl Slot {
    /// Empty between calls.
    pub fn call(&self) -> String {
        let bytes = self.call.iter().map(|byte| byte.load(SeqCst)).take_while(|&byte| byte != 0);
        String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
    }

    pub fn set_call(&self, call: &str) {
        self.call.iter().zip(call.bytes().chain([0])).for_each(|(to, byte)| to.store(byte, SeqCst));
        self.changes.fetch_add(1, SeqCst);
    }

    /// Stands still while the thread is stuck.
    pub fn changes(&self) -> u64 {
        self.changes.load(SeqCst)
    }
}
