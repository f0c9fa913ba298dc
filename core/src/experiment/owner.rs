//! The file that says which process is measuring into a directory. A finished run has none.
//!
//! File locks would be simpler, but parallel file systems often lack them or keep them per node.

use std::fs;
use std::io;
use std::path::Path;

use crate::clock;
use crate::measurement::host_name;

const FILE: &str = ".tactus-running";
const VERSION: &str = "1";

/// The file's one line: the format's version, the host, the process id, and a time.
pub(super) struct Mark(String);

impl Mark {
    pub fn new() -> Self {
        Self(format!("{VERSION} {} {} {}\n", host_name(), std::process::id(), clock::now()))
    }

    pub fn put_on(&self, directory: &Path) -> io::Result<()> {
        fs::write(directory.join(FILE), &self.0)
    }

    pub fn is_on(&self, directory: &Path) -> bool {
        fs::read_to_string(directory.join(FILE)).is_ok_and(|line| line == self.0)
    }

    pub fn remove_from(directory: &Path) {
        drop(fs::remove_file(directory.join(FILE)));
    }
}

/// What can be told of the run that has a directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Occupant {
    Alive,
    Gone,
    /// It is on another host.
    Unknown,
}

impl Occupant {
    pub fn of(directory: &Path) -> Self {
        let Ok(line) = fs::read_to_string(directory.join(FILE)) else { return Self::Gone };
        match line.split(' ').collect::<Vec<_>>()[..] {
            [VERSION, host, process, _] if host == host_name() => {
                if Path::new("/proc").join(process).exists() { Self::Alive } else { Self::Gone }
            }
            _ => Self::Unknown,
        }
    }
}
