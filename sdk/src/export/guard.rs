//! Keeps a plugin's faults from the program, and tells the user of each once.

use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};

use crate::abi::extension::Warn;
use crate::abi::text::to_c;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Where the latest guarded panic happened, which its payload does not say.
static PLACE: Mutex<Option<String>> = Mutex::new(None);

/// Poison is no concern: after a panic the plugin is off.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Guard {
    /// Such as `metric plugin meter`.
    subject: &'static str,
    has_failed: AtomicBool,
    warn: OnceLock<Warn>,
    said: Mutex<BTreeSet<String>>,
    /// Some while messages wait for [`Self::release_messages`].
    held: Mutex<Option<Vec<String>>>,
}

impl Guard {
    pub const fn new(subject: &'static str) -> Self {
        let said = Mutex::new(BTreeSet::new());
        let held = Mutex::new(None);
        Self { subject, has_failed: AtomicBool::new(false), warn: OnceLock::new(), said, held }
    }

    /// Keeps Rust's own report of guarded panics off stderr. Each library has its own hook.
    pub fn silence_panics() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(move |panic| match IS_GUARDED.get() {
                true => *lock(&PLACE) = panic.location().map(|place| format!(" at {place}")),
                false => previous(panic),
            }));
        });
    }

    pub fn warn_through(&self, warn: Warn) {
        self.warn.get_or_init(|| warn);
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    /// None if the plugin is off, or is from now on.
    #[inline]
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        if self.has_failed() { None } else { self.run_anyway(work) }
    }

    /// For work that is due even when the plugin is off.
    #[inline]
    pub fn run_anyway<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        let was_guarded = IS_GUARDED.replace(true);
        let result = panic::catch_unwind(AssertUnwindSafe(work));
        IS_GUARDED.set(was_guarded);
        result.map_err(|payload| self.panicked(payload)).ok()
    }

    #[cold]
    fn panicked(&self, payload: Box<dyn Any + Send>) {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let text = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let place = lock(&PLACE).take().unwrap_or_default();
        self.fail(&format!("panicked{place}: {text}"));
        // Its destructor could panic too.
        std::mem::forget(payload);
    }

    /// Switches the plugin off.
    pub fn fail(&self, reason: &str) {
        if !self.has_failed.swap(true, Relaxed) {
            self.say(&format!("{reason}; measuring without it"));
        }
    }

    pub fn say(&self, message: &str) {
        let line = format!("{}: {message}", self.subject).replace(char::is_control, " ");
        if !lock(&self.said).insert(line.clone()) {
            return;
        }
        if let Some(held) = &mut *lock(&self.held) {
            return held.push(line);
        }
        self.print(line);
    }

    /// For the time when the host may not have given its warning function yet.
    pub fn hold_messages(&self) {
        *lock(&self.held) = Some(Vec::new());
    }

    pub fn release_messages(&self) {
        let held = lock(&self.held).take();
        held.into_iter().flatten().for_each(|line| self.print(line));
    }

    fn print(&self, line: String) {
        match self.warn.get() {
            // SAFETY: the host gave it for this purpose.
            Some(warn) => unsafe { warn(to_c(line).as_ptr()) },
            None => drop(io::stderr().write_all(format!("{line}\n").as_bytes())),
        }
    }
}
