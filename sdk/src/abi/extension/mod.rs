//! `tactus/extension.h`: what Tactus adds to Score-P's interfaces.
//!
//! A plugin may export a second entry function. A host that finds it wraps it in an [`Extension`]
//! or a [`MetricExtension`]; Score-P never looks for it. Every struct begins with its own size and
//! only ever grows at its end, and fields that the other side lacks read as zero.

mod client;
pub(crate) mod decode;
mod encode;
pub mod records;
mod server;

use std::ffi::{c_char, c_void};

pub(crate) use client::RemoteHost;
use records::{HostTable, Sink, read_record};

use super::text::from_c;
use crate::metric::Offer;
use crate::{Failure, Host, ManifestEntry};

/// `TACTUS_Warn`: tells the user of a problem, once for the job. Any thread may call it.
pub type Warn = unsafe extern "C" fn(message: *const c_char);

/// `TACTUS_AddFile`.
pub type AddFile =
    unsafe extern "C" fn(context: *mut c_void, file: *const c_char, description: *const c_char);

/// `TACTUS_AddOffer`. `obstacle` is null if there is none.
pub type AddOffer = unsafe extern "C" fn(
    context: *mut c_void,
    token: *const c_char,
    description: *const c_char,
    obstacle: *const c_char,
);

/// `TACTUS_SubstrateExtension`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SubstrateTable {
    /// Of this struct, as the plugin knows it.
    pub size: usize,
    /// Called before `init`.
    pub set_warning_function: Option<unsafe extern "C" fn(warn: Warn)>,
    /// Called in place of `dump_manifest`.
    pub get_manifest: Option<unsafe extern "C" fn(context: *mut c_void, add: AddFile)>,
    /// Called in place of `write_data`. Returns false after giving the reason to `error`.
    pub write: Option<unsafe extern "C" fn(host: *const HostTable, error: *const Sink) -> bool>,
    /// Whether the governor must leave every function on. Without this function it must.
    pub needs_every_visit: Option<unsafe extern "C" fn() -> bool>,
}

/// `TACTUS_MetricExtension`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct MetricTable {
    /// Of this struct, as the plugin knows it.
    pub size: usize,
    /// Called before `initialize`.
    pub set_warning_function: Option<unsafe extern "C" fn(warn: Warn)>,
    /// Whether the plugin has switched itself off.
    pub has_failed: Option<unsafe extern "C" fn() -> bool>,
    /// Whether a counter's values so far were extrapolated.
    pub is_scaled: Option<unsafe extern "C" fn(id: i32) -> bool>,
    /// Lists what it could measure here.
    pub get_offers: Option<unsafe extern "C" fn(context: *mut c_void, add: AddOffer)>,
}

super::zeroed_default!(SubstrateTable, MetricTable);

/// The type of the symbol that [`Extension::symbol`] names.
pub type SubstrateEntry = unsafe extern "C" fn() -> *const SubstrateTable;

/// The type of the symbol that [`MetricExtension::symbol`] names.
pub type MetricEntry = unsafe extern "C" fn() -> *const MetricTable;

/// A substrate plugin's extension, as its host uses it.
#[derive(Clone, Copy, Debug)]
pub struct Extension(SubstrateTable);

impl Extension {
    /// The name of the optional entry function.
    pub fn symbol(plugin: &str) -> String {
        format!("TACTUS_SubstratePlugin_{plugin}_get_extension")
    }

    /// Calls the entry function, and has the plugin's problems go to `warn`. Do this before `init`.
    ///
    /// # Safety
    /// The plugin keeps the contract of the header, and stays loaded while the result is used.
    pub unsafe fn new(entry: SubstrateEntry, warn: Warn) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let table = read_record(entry()).unwrap_or_default();
            table.set_warning_function.inspect(|set| set(warn));
            Self(table)
        }
    }

    /// Whether [`Self::manifest`] takes the place of `dump_manifest`.
    pub fn has_manifest(&self) -> bool {
        self.0.get_manifest.is_some()
    }

    /// The files that the plugin will write.
    pub fn manifest(&self) -> Vec<ManifestEntry> {
        unsafe extern "C" fn add(all: *mut c_void, file: *const c_char, about: *const c_char) {
            // SAFETY: `all` is the vector below, and the others are the plugin's strings.
            unsafe {
                let entry = ManifestEntry { file: from_c(file), description: from_c(about) };
                (*all.cast::<Vec<ManifestEntry>>()).push(entry);
            }
        }
        let mut all: Vec<ManifestEntry> = Vec::new();
        if let Some(get) = self.0.get_manifest {
            // SAFETY: the promise made to `new`.
            unsafe { get((&raw mut all).cast(), add) };
        }
        all
    }

    /// Whether the plugin must see every visit. One that does not say is taken to.
    pub fn needs_every_visit(&self) -> bool {
        // SAFETY: the promise made to `new`.
        self.0.needs_every_visit.is_none_or(|ask| unsafe { ask() })
    }

    /// Whether [`Self::write`] takes the place of `write_data`.
    pub fn has_write(&self) -> bool {
        self.0.write.is_some()
    }

    /// Collective: has the plugin write its results, with all of `host` at its service.
    pub fn write(&self, host: &dyn Host) -> Result<(), Failure> {
        let Some(write) = self.0.write else { return Ok(()) };
        // SAFETY: the promise made to `new`. Both tables outlive the call.
        let (succeeded, reason) =
            server::serve(host, |table| Sink::collect(|error| unsafe { write(table, error) }));
        if succeeded { Ok(()) } else { Err(String::from_utf8_lossy(&reason).into()) }
    }
}

/// A metric plugin's extension, as its host uses it.
#[derive(Clone, Copy, Debug)]
pub struct MetricExtension(MetricTable);

impl MetricExtension {
    /// The name of the optional entry function.
    pub fn symbol(plugin: &str) -> String {
        format!("TACTUS_MetricPlugin_{plugin}_get_extension")
    }

    /// Calls the entry function, and has the plugin's problems go to `warn`. Do this before
    /// `initialize`. The plugin then explains each call that fails, so the host need not.
    ///
    /// # Safety
    /// The plugin keeps the contract of the header, and stays loaded while the result is used.
    pub unsafe fn new(entry: MetricEntry, warn: Warn) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let table = read_record(entry()).unwrap_or_default();
            table.set_warning_function.inspect(|set| set(warn));
            Self(table)
        }
    }

    /// Whether the plugin has switched itself off. Its values are then not to be reported.
    pub fn has_failed(&self) -> bool {
        // SAFETY: the promise made to `new`.
        self.0.has_failed.is_some_and(|ask| unsafe { ask() })
    }

    /// Whether the values of a counter from `add_counter` were extrapolated.
    pub fn is_scaled(&self, id: i32) -> bool {
        // SAFETY: the promise made to `new`.
        self.0.is_scaled.is_some_and(|ask| unsafe { ask(id) })
    }

    /// What the plugin could measure here. Ask after `initialize`.
    pub fn offers(&self) -> Vec<Offer> {
        type Text = *const c_char;
        unsafe extern "C" fn add(all: *mut c_void, token: Text, about: Text, obstacle: Text) {
            // SAFETY: `all` is the vector below, and the others are the plugin's strings.
            unsafe {
                let obstacle = (!obstacle.is_null()).then(|| from_c(obstacle));
                let offer = Offer { token: from_c(token), description: from_c(about), obstacle };
                (*all.cast::<Vec<Offer>>()).push(offer);
            }
        }
        let mut all: Vec<Offer> = Vec::new();
        if let Some(get) = self.0.get_offers {
            // SAFETY: the promise made to `new`.
            unsafe { get((&raw mut all).cast(), add) };
        }
        all
    }
}
