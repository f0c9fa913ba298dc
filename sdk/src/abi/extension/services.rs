//! Both sides of `TACTUS_Services`.

use std::ffi::{OsString, c_char, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use super::client::service;
use super::records::{ServicesTable, Sink, read_record};
use crate::abi::text::{from_c, to_c};
use crate::{LocationId, Services};

/// It points to a `&'static dyn Services`.
type Context = *const c_void;

/// The host's side. The table lasts for good.
pub(super) fn offer(services: &'static dyn Services) -> &'static ServicesTable {
    Box::leak(Box::new(ServicesTable {
        size: size_of::<ServicesTable>(),
        context: Box::into_raw(Box::new(services)).cast(),
        now: Some(now),
        get_seconds_per_tick: Some(get_seconds_per_tick),
        get_experiment_directory: Some(get_experiment_directory),
        warn: Some(warn),
        note_flush: Some(note_flush),
    }))
}

/// The default after a panic.
unsafe fn answer<R: Default>(context: Context, work: impl FnOnce(&dyn Services) -> R) -> R {
    // SAFETY: the plugin passes the table's context.
    let services = unsafe { *context.cast::<&dyn Services>() };
    catch_unwind(AssertUnwindSafe(|| work(services))).unwrap_or_default()
}

unsafe extern "C" fn now(context: Context) -> u64 {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| it.now()) }
}

unsafe extern "C" fn get_seconds_per_tick(context: Context) -> f64 {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| it.seconds_per_tick()) }
}

unsafe extern "C" fn get_experiment_directory(context: Context, result: *const Sink) -> bool {
    // SAFETY: the plugin keeps the header's contract.
    unsafe {
        let path = answer(context, |it| it.experiment_directory());
        path.map(|path| Sink::give(result, path.as_os_str().as_bytes())).is_some()
    }
}

unsafe extern "C" fn warn(context: Context, message: *const c_char) {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| it.warn(&from_c(message))) }
}

unsafe extern "C" fn note_flush(context: Context, location: u32, began: u64, ended: u64) {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| it.note_flush(LocationId(location), began, ended)) }
}

/// The plugin's side.
pub(crate) struct RemoteServices(ServicesTable);

// SAFETY: the header lets any thread call the functions.
unsafe impl Send for RemoteServices {}
// SAFETY: as above.
unsafe impl Sync for RemoteServices {}

impl RemoteServices {
    /// # Safety
    /// The table keeps the header's contract.
    pub unsafe fn new(table: *const ServicesTable) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { read_record(table) }.unwrap_or_default())
    }
}

impl Services for RemoteServices {
    fn now(&self) -> u64 {
        // SAFETY: the promise made to `new`.
        unsafe { service(self.0.now)(self.0.context) }
    }

    fn seconds_per_tick(&self) -> f64 {
        // SAFETY: the promise made to `new`.
        unsafe { service(self.0.get_seconds_per_tick)(self.0.context) }
    }

    fn experiment_directory(&self) -> Option<PathBuf> {
        let get = service(self.0.get_experiment_directory);
        // SAFETY: the promise made to `new`.
        let (is_known, path) = Sink::collect(|sink| unsafe { get(self.0.context, sink) });
        is_known.then(|| OsString::from_vec(path).into())
    }

    fn warn(&self, message: &str) {
        // SAFETY: the promise made to `new`.
        unsafe { service(self.0.warn)(self.0.context, to_c(message).as_ptr()) }
    }

    fn note_flush(&self, location: LocationId, began: u64, ended: u64) {
        // SAFETY: the promise made to `new`.
        unsafe { service(self.0.note_flush)(self.0.context, location.0, began, ended) }
    }
}
