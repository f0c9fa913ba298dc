//! Opening a plugin's library, for metrics and substrates alike.

use std::error::Error;
use std::mem::ManuallyDrop;

use libloading::os::unix::{self, RTLD_NOW};

/// It stays loaded for good.
pub(crate) struct Library(ManuallyDrop<unix::Library>);

impl Library {
    /// The error is the loader's cause, with advice if there is any.
    pub fn open(file: &str) -> Result<Self, String> {
        // SAFETY: the user asked for this library's code to run.
        let opened = unsafe { unix::Library::open(Some(file), RTLD_NOW) };
        opened.map(|library| Self(ManuallyDrop::new(library))).map_err(|error| {
            let cause = error.source().map_or(error.to_string(), ToString::to_string);
            let is_missing = cause.contains("cannot open shared object file");
            let advice = if is_missing { " (is its directory in LD_LIBRARY_PATH?)" } else { "" };
            cause + advice
        })
    }

    /// # Safety
    /// `F` is the type of the function, if there is one of this name.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the caller's promise.
        unsafe { self.0.get::<F>(name.as_bytes()) }.ok().map(|symbol| *symbol)
    }
}
