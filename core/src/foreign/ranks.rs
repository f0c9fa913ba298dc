//! What the plugins know of the job, and the ranks' agreement on which of them run.

use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use tactus_sdk::{Alone, Ipc};

use super::plugin::{self, Plugin, complain};
use crate::collectives::Tree;

/// Before a name in a vote: every rank so far can call the plugin.
const USABLE: char = '+';
/// A rank has already told the user why it cannot.
const EXPLAINED: char = '-';

static CHANNEL: OnceLock<&dyn Ipc> = OnceLock::new();
static DIRECTORY: Mutex<Option<&CStr>> = Mutex::new(None);

pub(super) fn channel() -> &'static dyn Ipc {
    CHANNEL.get().copied().unwrap_or(&Alone)
}

/// A plugin sizes its buffers by the job, so the first channel stays. Returns whether this is it.
pub(super) fn set_channel(ipc: &'static dyn Ipc) -> bool {
    CHANNEL.set(ipc).is_ok()
}

pub(super) fn has_channel() -> bool {
    CHANNEL.get().is_some()
}

pub(super) fn directory() -> Option<&'static CStr> {
    *DIRECTORY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Plugins may have kept an earlier name, so none is freed.
pub(super) fn set_directory(path: Option<&Path>) {
    let path = path.and_then(|path| CString::new(path.as_os_str().as_bytes()).ok());
    *DIRECTORY.lock().unwrap_or_else(PoisonError::into_inner) =
        path.map(|path| &*Box::leak(path.into_boxed_c_str()));
}

/// Collective: dismisses the plugins that any rank lacks, since they would wait for it. Returns
/// the others in rank 0's order, in which all must make their collective calls.
pub(super) fn agree(ipc: &dyn Ipc) -> Vec<&'static Plugin> {
    let dismissed =
        plugin::all().iter().filter(|it| !plugin::active().any(|on| on.name == it.name));
    let explained = plugin::refused().iter().chain(dismissed.map(|plugin| &plugin.name));
    let vote: String = plugin::active()
        .map(|plugin| format!("{USABLE}{}\0", plugin.name))
        .chain(explained.map(|name| format!("{EXPLAINED}{name}\0")))
        .collect();
    let folded = Tree::new(ipc, 0).fold(vote.into_bytes(), merge_votes);
    let verdict =
        entries(&folded.and_then(|all| ipc.broadcast(all.unwrap_or_default())).unwrap_or_default());
    let has = |mark, plugin: &Plugin| verdict.contains(&format!("{mark}{}\0", plugin.name));
    for plugin in plugin::active().filter(|plugin| !has(USABLE, plugin)) {
        plugin.dismiss();
        if !has(EXPLAINED, plugin) {
            complain(&plugin.name, "is not listed on every rank; measuring without it");
        }
    }
    let names = verdict.iter().filter_map(|entry| entry.strip_prefix(USABLE)?.strip_suffix('\0'));
    names.filter_map(|name| plugin::active().find(|plugin| plugin.name == name)).collect()
}

fn entries(vote: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(vote).split_inclusive('\0').map(String::from).collect()
}

fn merge_votes(own: &mut Vec<u8>, other: &[u8]) {
    let (mut merged, other) = (entries(own), entries(other));
    merged.retain(|entry| entry.starts_with(EXPLAINED) || other.contains(entry));
    for entry in other {
        if entry.starts_with(EXPLAINED) && !merged.contains(&entry) {
            merged.push(entry);
        }
    }
    *own = merged.concat().into_bytes();
}
