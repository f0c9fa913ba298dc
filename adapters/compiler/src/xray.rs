//! Patching the sleds of LLVM's XRay, so that they call our hooks.

use std::io;

use tactus_core::arch::{SLED_SIZE, Sled, sled_patch};

use crate::pages;

/// An entry of the section `xray_instr_map`.
#[repr(C)]
pub(crate) struct Entry {
    sled: usize,
    function: usize,
    kind: u8,
    always_instrument: u8,
    version: u8,
    padding: [u8; 13],
}

impl Entry {
    const ENTRY: u8 = 0;
    const RETURN: u8 = 1;
    const TAIL_CALL: u8 = 2;
    const ENTRY_WITH_ARGUMENT: u8 = 3;

    /// From version 2 on, addresses are relative to the entry.
    fn address(&self) -> usize {
        let base = if self.version >= 2 { std::ptr::from_ref(self) as usize } else { 0 };
        base.wrapping_add(self.sled)
    }

    /// The shape of its sled, and which of the two hooks it calls.
    fn meaning(&self, [enter, leave]: [usize; 2]) -> Option<(Sled, usize)> {
        match self.kind {
            Self::ENTRY | Self::ENTRY_WITH_ARGUMENT => Some((Sled::Skipped, enter)),
            Self::RETURN => Some((Sled::Returning, leave)),
            Self::TAIL_CALL => Some((Sled::Skipped, leave)),
            _ => None,
        }
    }
}

/// # Safety
/// The entries are those of a loaded module whose code no thread is running.
pub(crate) unsafe fn patch(entries: &[Entry], hooks: [usize; 2]) -> io::Result<()> {
    // The linker leaves no address in the entry of a function that it dropped.
    let sleds = || entries.iter().filter(|entry| entry.sled != 0);
    let write = || {
        for entry in sleds() {
            let Some((sled, hook)) = entry.meaning(hooks) else {
                continue;
            };
            // SAFETY: the compiler put a sled there, and its pages are writable now.
            let bytes = unsafe { &mut *(entry.address() as *mut [u8; SLED_SIZE]) };
            if let Some(patch) = sled_patch(sled, bytes, entry.address(), hook) {
                *bytes = patch;
            }
        }
    };
    // SAFETY: as the caller says.
    unsafe { pages::while_writable(sleds().map(Entry::address), SLED_SIZE, write) }
}
