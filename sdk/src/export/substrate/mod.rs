//! A [`Substrate`] behind Score-P's C interface.

mod entries;
mod events;
mod plain_host;

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use super::guard::{Guard, lock};
use crate::abi::substrate::{Callbacks, Handle};
use crate::{CommunicatorId, Failure, Host, Ipc, IpcError, ManifestEntry, Substrate};
pub use entries::{extension, info};
use plain_host::Definitions;

type Constructed = Result<Box<dyn Substrate>, Failure>;

/// Gives each exported plugin functions of its own, since C passes them no context.
pub trait Library {
    /// Always the same.
    fn state() -> &'static State;
}

/// What a substrate's constructor may return.
pub trait IntoSubstrate {
    /// The substrate, or why there is none.
    fn into_substrate(self) -> Constructed;
}

impl<S: Substrate + 'static> IntoSubstrate for S {
    fn into_substrate(self) -> Constructed {
        Ok(Box::new(self))
    }
}

impl<S: Substrate + 'static, E: Into<Failure>> IntoSubstrate for Result<S, E> {
    fn into_substrate(self) -> Constructed {
        self.map_err(Into::into)?.into_substrate()
    }
}

/// Calls a constructor of either kind.
pub fn construct<S: IntoSubstrate>(constructor: impl FnOnce() -> S) -> Constructed {
    constructor().into_substrate()
}

/// All that is known of one exported plugin.
pub struct State {
    guard: Guard,
    construct: fn() -> Constructed,
    substrate: OnceLock<Box<dyn Substrate>>,
    callbacks: OnceLock<Callbacks>,
    communicators: Mutex<BTreeMap<Handle, CommunicatorId>>,
    definitions: Mutex<Definitions>,
}

impl State {
    /// `subject` begins each message.
    pub const fn new(subject: &'static str, construct: fn() -> Constructed) -> Self {
        Self {
            guard: Guard::new(subject),
            construct,
            substrate: OnceLock::new(),
            callbacks: OnceLock::new(),
            communicators: Mutex::new(BTreeMap::new()),
            definitions: Mutex::new(Definitions::new()),
        }
    }

    fn init(&self) -> bool {
        Guard::silence_panics();
        match self.guard.run(|| (self.construct)().map_err(|failure| failure.to_string())) {
            Some(Ok(substrate)) => drop(self.substrate.set(substrate)),
            Some(Err(reason)) => self.guard.fail(&reason),
            None => {}
        }
        !self.guard.has_failed()
    }

    #[inline]
    fn with_substrate<R>(&self, work: impl FnOnce(&dyn Substrate) -> R) -> Option<R> {
        let substrate = self.substrate.get()?;
        self.guard.run(|| work(&**substrate))
    }

    fn manifest(&self) -> Vec<ManifestEntry> {
        self.with_substrate(|substrate| substrate.manifest()).unwrap_or_default()
    }

    /// Numbers communicators in the order of their definitions.
    fn communicator(&self, handle: Handle) -> CommunicatorId {
        let mut all = lock(&self.communicators);
        let next = CommunicatorId(all.len() as u32);
        *all.entry(handle).or_insert(next)
    }

    /// Collective, also for a plugin that is off.
    fn write(&self, host: &dyn Host) -> Result<(), String> {
        let is_on = self.substrate.get().is_some() && !self.guard.has_failed();
        let outcome = match self.guard.run_anyway(|| holds_everywhere(is_on, host.ipc())) {
            Some(Ok(true)) => self.with_substrate(|it| it.write(host).map_err(|e| e.to_string())),
            Some(Err(error)) => Some(Err(error.to_string())),
            // The rank where it failed has said why.
            Some(Ok(false)) | None => None,
        };
        outcome.unwrap_or(Ok(()))
    }
}

/// Collective: a logical "and", up a binary tree of the ranks.
fn holds_everywhere(mut holds: bool, ipc: &dyn Ipc) -> Result<bool, IpcError> {
    let rank = ipc.rank();
    for child in (rank.saturating_mul(2) + 1..ipc.size()).take(2) {
        holds &= ipc.receive(child)? == [1];
    }
    if rank > 0 {
        ipc.send((rank - 1) / 2, &[holds.into()])?;
    }
    Ok(ipc.broadcast(vec![holds.into()])? == [1])
}
