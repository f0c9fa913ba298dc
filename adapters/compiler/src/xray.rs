//! Patching the sleds of LLVM's XRay, so that they call our hooks.

use std::io;
use std::ops::Range;

use tactus_core::arch::{SLED_SIZE, Sled, sled_patch};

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
    let code = pages_of(sleds().map(Entry::address));
    // The code stays executable throughout: a system might refuse to make it so again.
    let writable = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
    let outcome = code.iter().try_for_each(|pages| protect(pages, writable));
    for entry in sleds().filter(|_| outcome.is_ok()) {
        let Some((sled, hook)) = entry.meaning(hooks) else { continue };
        // SAFETY: the compiler put a sled there, and its pages are writable now.
        let bytes = unsafe { &mut *(entry.address() as *mut [u8; SLED_SIZE]) };
        if let Some(patch) = sled_patch(sled, bytes, entry.address(), hook) {
            *bytes = patch;
        }
    }
    code.iter().for_each(|pages| drop(protect(pages, libc::PROT_READ | libc::PROT_EXEC)));
    outcome
}

/// The runs of pages that hold the sleds.
fn pages_of(sleds: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    // SAFETY: it only reads a constant of the process.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let mut sleds: Vec<_> = sleds.collect();
    sleds.sort_unstable();
    let mut runs: Vec<Range<usize>> = Vec::new();
    for sled in sleds {
        let pages = sled / page * page..(sled + SLED_SIZE).next_multiple_of(page);
        match runs.last_mut() {
            Some(run) if pages.start <= run.end => run.end = pages.end,
            _ => runs.push(pages),
        }
    }
    runs
}

fn protect(pages: &Range<usize>, protection: libc::c_int) -> io::Result<()> {
    // SAFETY: the pages are code, and stay readable and executable.
    match unsafe { libc::mprotect(pages.start as *mut libc::c_void, pages.len(), protection) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
