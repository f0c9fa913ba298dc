//! Steering PAPI's descriptors away from the low numbers.

use std::fs::File;
use std::os::fd::AsRawFd;

/// Well inside what `select` takes, should another thread open a file meanwhile.
const HIGHEST: libc::c_long = 512;

/// Takes the free low descriptors until the result is dropped.
///
/// A program may close every descriptor. If its next file got the number of one of PAPI's, each
/// read of the counters would consume that file's data.
pub(crate) fn occupy_low_descriptors() -> Vec<File> {
    // SAFETY: It reads a limit.
    let end = (unsafe { libc::sysconf(libc::_SC_OPEN_MAX) } / 2).min(HIGHEST);
    let files = std::iter::successors(File::open("/dev/null").ok(), |file| file.try_clone().ok());
    files.take_while(|file| libc::c_long::from(file.as_raw_fd()) < end).collect()
}
