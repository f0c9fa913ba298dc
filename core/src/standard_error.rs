//! Writing to the program's standard error without harming the program.

use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::OnceLock;

static AT_START: OnceLock<Option<File>> = OnceLock::new();

#[derive(Clone, Copy, PartialEq, Eq)]
struct File {
    identity: (libc::dev_t, libc::ino_t),
    is_terminal: bool,
}

fn current() -> Option<File> {
    let mut status = MaybeUninit::<libc::stat>::uninit();
    // SAFETY: `fstat` fills `status` if it succeeds.
    let status = unsafe {
        (libc::fstat(libc::STDERR_FILENO, status.as_mut_ptr()) == 0).then(|| status.assume_init())
    }?;
    let is_terminal = status.st_mode & libc::S_IFMT == libc::S_IFCHR;
    Some(File { identity: (status.st_dev, status.st_ino), is_terminal })
}

pub(crate) fn remember() {
    AT_START.get_or_init(current);
}

/// One call keeps the lines of different ranks apart.
pub(crate) fn write(line: &[u8]) {
    // A program that closed descriptor 2 may have one of its own files there now.
    if !current().is_some_and(|now| now.is_terminal || Some(now) == *AT_START.get_or_init(current))
    {
        return;
    }
    // SAFETY: each set is filled before it is read, and the pointer and length are the line's.
    unsafe {
        // A closed pipe or a limit on file sizes would kill the program.
        let (mut fatal, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        libc::sigemptyset(fatal.as_mut_ptr());
        libc::sigaddset(fatal.as_mut_ptr(), libc::SIGPIPE);
        libc::sigaddset(fatal.as_mut_ptr(), libc::SIGXFSZ);
        libc::pthread_sigmask(libc::SIG_BLOCK, fatal.as_ptr(), before.as_mut_ptr());
        if libc::write(libc::STDERR_FILENO, line.as_ptr().cast(), line.len()) < 0 {
            libc::sigtimedwait(
                fatal.as_ptr(),
                null_mut(),
                &libc::timespec { tv_sec: 0, tv_nsec: 0 },
            );
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut());
    }
}
