//! Why a profile cannot be read.

use std::path::PathBuf;

/// A profile that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct ReadError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The system could not read it.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// It is some other kind of file.
    #[error("not a CUBE4 profile (.cubex): {0}")]
    Foreign(&'static str),
    /// Its end is missing.
    #[error("the profile is cut short: {0}; copy it again, and check that the disk is not full")]
    Truncated(String),
    /// It breaks the format or contradicts itself.
    #[error("the profile is damaged: {0}")]
    Damaged(String),
    /// It is past one of the reader's limits.
    #[error("the profile is too large to read: {0}")]
    TooLarge(String),
    /// It uses a part of the format that is not implemented.
    #[error("{0}")]
    Unsupported(String),
}
