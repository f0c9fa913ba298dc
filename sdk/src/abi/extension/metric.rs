//! A metric plugin's extension.

use std::ffi::{c_char, c_void};

use super::Warn;
use super::records::read_record;
use crate::abi::text::from_c;
use crate::metric::Offer;

/// `TACTUS_AddOffer`. `obstacle` is null if there is none.
pub type AddOffer = unsafe extern "C" fn(
    context: *mut c_void,
    token: *const c_char,
    description: *const c_char,
    obstacle: *const c_char,
);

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

crate::abi::zeroed_default!(MetricTable);

/// The type of the symbol that [`MetricExtension::symbol`] names.
pub type MetricEntry = unsafe extern "C" fn() -> *const MetricTable;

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
