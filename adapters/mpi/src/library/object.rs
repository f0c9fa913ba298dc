//! The shared object that holds MPI.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use tactus_core::is_own_code;

/// It stays loaded for good: we call MPI at exit, when the program may have closed it.
pub struct Object {
    handle: NonNull<c_void>,
    pub path: String,
}

impl Object {
    pub fn around(function: NonNull<c_void>) -> Option<Self> {
        let mut info = MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: `dladdr` fills `info` if it succeeds, with the path of an object that is loaded.
        unsafe {
            if libc::dladdr(function.as_ptr(), info.as_mut_ptr()) == 0 {
                return None;
            }
            let path = info.assume_init().dli_fname;
            let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
            let handle = NonNull::new(libc::dlopen(path, flags))?;
            Some(Self { handle, path: CStr::from_ptr(path).to_string_lossy().into_owned() })
        }
    }

    /// A definition in the object or in those that it needs.
    pub fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        look_up(self.handle.as_ptr(), name).filter(|found| !is_own_code(found.as_ptr() as usize))
    }

    /// Whether neither it nor another tool defines a function.
    pub fn lacks(&self, name: &CStr) -> bool {
        self.symbol(name).or_else(|| look_up(libc::RTLD_NEXT, name)).is_none()
    }

    /// The instance of a variable that the object uses. That is the executable's, if it has a copy.
    pub fn variable(&self, name: &CStr) -> Option<NonNull<c_void>> {
        self.symbol(name).map(|own| look_up(libc::RTLD_DEFAULT, name).unwrap_or(own))
    }
}

fn look_up(scope: *mut c_void, name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the name is a C string. `dlerror` takes back an error that the program would find.
    unsafe {
        let found = libc::dlsym(scope, name.as_ptr());
        libc::dlerror();
        NonNull::new(found)
    }
}
