//! Keeping signals away from the trace's work on its files.

use nix::sys::signal::{SigSet, SigmaskHow, Signal};

/// While it lives, some signals wait. `SIGXFSZ` is always one, and is then discarded: a write past
/// `ulimit -f` fails instead of killing the program.
pub(crate) struct HeldSignals(Option<SigSet>);

impl HeldSignals {
    /// For work under a lock, which a handler that calls `exit` would wait for.
    pub fn all() -> Self {
        Self::hold(SigSet::all())
    }

    /// For long work.
    pub fn of_file_size() -> Self {
        Self::hold(Signal::SIGXFSZ.into())
    }

    fn hold(signals: SigSet) -> Self {
        Self(signals.thread_swap_mask(SigmaskHow::SIG_BLOCK).ok())
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        let Some(before) = self.0 else { return };
        if !before.contains(Signal::SIGXFSZ) {
            let (unwanted, no_wait) = (SigSet::from(Signal::SIGXFSZ), libc::timespec::default());
            // SAFETY: the set and the time are valid, and the place for details may be null.
            unsafe { libc::sigtimedwait(unwanted.as_ref(), std::ptr::null_mut(), &no_wait) };
        }
        let _ = before.thread_set_mask();
    }
}
