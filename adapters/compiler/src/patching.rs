//! Keeping sites from calling their hooks.
//!
//! A site is patched when it has called its hook often and for nothing. So only those that matter
//! are, and none has to be searched for. Until then the hook returns early, as it goes on doing
//! where code cannot be patched.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tactus_core::arch::HookCall;
use tactus_core::hooks::Until;
use tactus_core::{recording, warn_job};

use crate::pages;

static IS_FORBIDDEN: AtomicBool = AtomicBool::new(false);

/// The calls that are patched out until recording is on again.
fn suspended() -> MutexGuard<'static, Vec<HookCall>> {
    static SUSPENDED: Mutex<Vec<HookCall>> = Mutex::new(Vec::new());
    SUSPENDED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// The calling thread is in a hook that returns to `site`.
pub(crate) unsafe fn patch_out(site: usize, until: Until) {
    if IS_FORBIDDEN.load(Relaxed) {
        return;
    }
    let mut suspended = suspended();
    // SAFETY: as the caller says.
    let Some(call) = (unsafe { HookCall::returning_to(site) }) else {
        return;
    };
    // Another thread may have ended the pause since this one looked.
    if until == Until::EndOfPause && recording::is_on() {
        return;
    }
    // SAFETY: the calling thread is running that code.
    if unsafe { write(&[call], |call| call.idle) } && until == Until::EndOfPause {
        suspended.push(call);
    }
}

pub(crate) fn end_pause() {
    let mut suspended = suspended();
    if !suspended.is_empty() {
        // SAFETY: this runs before any module is unloaded.
        unsafe { write(&std::mem::take(&mut *suspended), |call| call.calling) };
    }
}

/// # Safety
/// The calls are in loaded modules.
unsafe fn write(calls: &[HookCall], byte: fn(&HookCall) -> u8) -> bool {
    let store = || {
        for call in calls {
            // SAFETY: the page is writable, and a thread may run either instruction.
            unsafe { AtomicU8::from_ptr(call.address as *mut u8) }.store(byte(call), Relaxed);
        }
    };
    // SAFETY: as the caller says.
    let outcome = unsafe { pages::while_writable(calls.iter().map(|call| call.address), 1, store) };
    if let Err(error) = &outcome {
        IS_FORBIDDEN.store(true, Relaxed);
        warn_job(&format!(
            "this system does not let code be patched ({error}), so a function that is filtered or \
             switched off checks a flag, at a few nanoseconds a call; scorep --instrument-filter \
             removes that too"
        ));
    }
    outcome.is_ok()
}
