//! The C interface, as in the headers under `include/`. Hosts need it; plugins in Rust do not.
//!
//! Enums are plain `u32`, because foreign code may store any number in them. Every struct's
//! `Default` is all zeros.

mod enums;
pub mod events;
pub mod extension;
pub mod metric;
pub mod substrate;
pub(crate) mod text;

/// Implements `Default` as all zeros.
macro_rules! zeroed_default {
    ($($name:ty),*) => {$(
        impl Default for $name {
            fn default() -> Self {
                // SAFETY: its fields are numbers, raw pointers and optional functions.
                unsafe { std::mem::zeroed() }
            }
        }
    )*};
}
use zeroed_default;
