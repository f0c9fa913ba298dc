//! Makes the host's own loader find the shim, under the plugin's name and beside its other symbols.

use std::ffi::{CStr, c_void};
use std::io;
use std::ptr::null_mut;

use anyhow::{Result, ensure};

/// `dladdr1` then gives the symbol table's entry.
const RTLD_DL_SYMENT: libc::c_int = 1;

/// Changes this process's copy of a library's symbol table, so that `dlsym` gives `replacement`.
///
/// # Safety
/// `library` is from `dlopen`, and `replacement` has the type of its function `name`.
pub unsafe fn symbol(library: *mut c_void, name: &CStr, replacement: usize) -> Result<()> {
    // SAFETY: the entry is written only after the loader has found it and its page is writable.
    unsafe {
        let (original, mut entry) = (libc::dlsym(library, name.as_ptr()), null_mut());
        libc::dladdr1(original, &mut std::mem::zeroed(), &mut entry, RTLD_DL_SYMENT);
        ensure!(!entry.is_null(), "the loader has no entry for {name:?}");
        let value = &raw mut (*entry.cast::<libc::Elf64_Sym>()).st_value;
        let page = value as usize & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        // Some linkers put code on the same page.
        let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        ensure!(libc::mprotect(page as *mut _, 1, access) == 0, io::Error::last_os_error());
        *value = (*value).wrapping_add(replacement.wrapping_sub(original as usize) as u64);
        let found = libc::dlsym(library, name.as_ptr()) as usize;
        ensure!(found == replacement, "another symbol has the address of {name:?}");
    }
    Ok(())
}
