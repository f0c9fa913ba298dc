//! Finding the real function behind one that we stand in for.

use std::ffi::{CStr, CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::unrecorded;

/// The definition that the program would have called without us. Libraries that were loaded into
/// a local scope, or that come before us, are searched too.
pub fn next_definition(name: &CStr) -> Option<NonNull<c_void>> {
    unrecorded(|| {
        // SAFETY: the name is a C string.
        let next = NonNull::new(unsafe { libc::dlsym(libc::RTLD_NEXT, name.as_ptr()) });
        next.or_else(|| {
            let found = loaded_objects().iter().find_map(|object| definition_in(object, name));
            // SAFETY: only takes back the error that our search left for the program to find.
            unsafe { libc::dlerror() };
            found
        })
    })
}

/// Whether an address is in the library that holds this code.
pub fn is_own_code(address: usize) -> bool {
    base_of(address) == base_of(is_own_code as *const () as usize)
}

fn base_of(address: usize) -> Option<usize> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` takes any address, and fills `info` if it succeeds.
    unsafe {
        (libc::dladdr(address as *const c_void, info.as_mut_ptr()) != 0)
            .then(|| info.assume_init().dli_fbase as usize)
    }
}

fn definition_in(object: &CStr, name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: both are C strings, and `RTLD_NOLOAD` runs no constructor.
    unsafe {
        let handle =
            NonNull::new(libc::dlopen(object.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD))?;
        let found = NonNull::new(libc::dlsym(handle.as_ptr(), name.as_ptr()))
            .filter(|found| !is_own_code(found.as_ptr() as usize));
        // An object that we will call must stay, whatever the program closes.
        if found.is_none() {
            libc::dlclose(handle.as_ptr());
        }
        found
    }
}

fn loaded_objects() -> Vec<CString> {
    unsafe extern "C" fn note(
        info: *mut libc::dl_phdr_info,
        _: usize,
        names: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid record, and the list that it got below.
        let (name, names) =
            unsafe { (CStr::from_ptr((*info).dlpi_name), &mut *names.cast::<Vec<CString>>()) };
        if !name.is_empty() {
            names.push(name.to_owned());
        }
        0
    }
    let mut names = Vec::<CString>::new();
    // SAFETY: the callback gets the pointer that it expects.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut names).cast()) };
    names
}
