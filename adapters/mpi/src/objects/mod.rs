//! MPI's objects as events refer to them: their ids here, and their identities in the whole job.
//!
//! No identity needs communication, because ranks may have different settings. It is a hash of what
//! all members know alike: what the object was made from, how many were before it, and its members.

pub mod communicators;
pub mod files;
pub mod grids;
pub mod members;
mod registry;
pub mod windows;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use tactus_core::unrecorded;
use tactus_sdk::mpi::Identity;

/// The same in every process that runs this library.
pub fn identity_of(facts: impl Hash) -> Identity {
    let mut hasher = DefaultHasher::new();
    facts.hash(&mut hasher);
    let high = hasher.finish();
    hasher.write_u8(1);
    Identity(u128::from(high) << 64 | u128::from(hasher.finish()))
}

/// `work` must neither call MPI nor announce: a substrate may call MPI itself.
fn locked<T, R>(shared: &Mutex<T>, work: impl FnOnce(&mut T) -> R) -> R {
    unrecorded(|| work(&mut shared.lock().unwrap_or_else(PoisonError::into_inner)))
}

/// Adds a definition, and returns its id.
fn append<T>(definitions: &mut Vec<T>, definition: T) -> u32 {
    definitions.push(definition);
    definitions.len() as u32 - 1
}

/// For an object that stays, as its definition does, and so may be read without a lock.
fn for_good<T>(object: T) -> &'static T {
    unrecorded(|| Box::leak(Box::new(object)))
}
