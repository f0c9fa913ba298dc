//! `tactus/extension.h`: what Tactus adds to Score-P's interfaces.
//!
//! A plugin may export a second entry function. A host that finds it wraps it in an [`Extension`]
//! or a [`MetricExtension`]; Score-P never looks for it. Every struct begins with its own size and
//! only ever grows at its end, and fields that the other side lacks read as zero.

mod client;
pub(crate) mod decode;
mod definitions;
mod encode;
mod listener;
mod metric;
mod mirror;
pub mod records;
mod server;
mod services;
mod substrate;

use std::ffi::c_char;

pub(crate) use client::RemoteHost;
#[doc(hidden)]
pub use definitions::LAYOUTS as DEFINITION_LAYOUTS;
pub use listener::Listener;
pub use metric::{AddOffer, MetricEntry, MetricExtension, MetricTable};
pub(crate) use services::RemoteServices;
pub use substrate::{AddFile, Extension, SubstrateEntry, SubstrateTable};

/// `TACTUS_Warn`: tells the user of a problem, once for the job. Any thread may call it.
pub type Warn = unsafe extern "C" fn(message: *const c_char);
