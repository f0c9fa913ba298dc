//! Values between ranks.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tactus_sdk::{Failure, Ipc};

pub(crate) fn send(ipc: &dyn Ipc, to: u32, value: &impl Serialize) -> Result<(), Failure> {
    Ok(ipc.send(to, &postcard::to_allocvec(value)?)?)
}

pub(crate) fn receive<T: DeserializeOwned>(ipc: &dyn Ipc, from: u32) -> Result<T, Failure> {
    Ok(postcard::from_bytes(&ipc.receive(from)?)?)
}

/// Collective: rank 0's value.
pub(crate) fn broadcast<T: Serialize + DeserializeOwned>(
    ipc: &dyn Ipc,
    value: T,
) -> Result<T, Failure> {
    Ok(postcard::from_bytes(&ipc.broadcast(postcard::to_allocvec(&value)?)?)?)
}

/// Collective: combines all ranks' values in their order. Only rank 0 gets the result.
pub(crate) fn reduce<T: Serialize + DeserializeOwned>(
    ipc: &dyn Ipc,
    mut own: T,
    mut combine: impl FnMut(&mut T, T),
) -> Result<Option<T>, Failure> {
    for child in ipc.children() {
        combine(&mut own, receive(ipc, child)?);
    }
    match ipc.parent() {
        Some(parent) => send(ipc, parent, &own).map(|()| None),
        None => Ok(Some(own)),
    }
}

/// Collective: all ranks' items on rank 0, and none on the others.
pub(crate) fn gather<T: Serialize + DeserializeOwned>(
    ipc: &dyn Ipc,
    own: impl IntoIterator<Item = T>,
) -> Result<Vec<T>, Failure> {
    Ok(reduce(ipc, Vec::from_iter(own), Vec::extend)?.unwrap_or_default())
}
