//! Finding the machine's `libpapi`.

use std::ffi::{CStr, CString, c_void};
use std::mem::MaybeUninit;

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};

/// The link for builds comes first, so that a module on `LD_LIBRARY_PATH` wins over a newer release.
const FILES: [&CStr; 8] = [
    c"libpapi.so",
    c"libpapi.so.7.3",
    c"libpapi.so.7.2",
    c"libpapi.so.7.1",
    c"libpapi.so.7.0",
    c"libpapi.so.6.0",
    c"libpapi.so.5.7",
    c"libpapi.so.5",
];

/// The library, and whether it has a C library of its own.
///
/// PAPI runs one event set for each thread and component, so ours would make the `PAPI_start` of
/// a program that uses it fail. Such a program keeps its PAPI, and we load that again apart.
pub(crate) fn load() -> Result<(Library, bool), String> {
    if let Some(file) = file_of_the_programs_papi() {
        return load_apart(&file).map(|library| (library, true));
    }
    let mut reasons = Vec::new();
    for file in FILES.map(CStr::to_string_lossy) {
        // SAFETY: PAPI's constructors ask nothing of their caller.
        match unsafe { Library::open(Some(&*file), RTLD_LAZY | RTLD_LOCAL) } {
            Ok(library) => return Ok((library, false)),
            Err(error) => reasons.push((file, cause(&error))),
        }
    }
    // One that is there but broken tells more than those that are absent.
    let broken =
        reasons.iter().find(|(file, why)| !why.starts_with(&format!("{file}: cannot open")));
    Err(format!(
        "PAPI cannot be loaded ({}): install it or add its directory to LD_LIBRARY_PATH, or use \
         SCOREP_METRIC_PERF",
        broken.unwrap_or(&reasons[0]).1
    ))
}

fn file_of_the_programs_papi() -> Option<CString> {
    let mut place = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills the struct when it succeeds.
    unsafe {
        let function = libc::dlsym(libc::RTLD_DEFAULT, c"PAPI_library_init".as_ptr());
        if function.is_null() || libc::dladdr(function, place.as_mut_ptr()) == 0 {
            return None;
        }
        let file = CStr::from_ptr(place.assume_init().dli_fname);
        // A copy that is linked into the program is not the one that we would load.
        let handle = libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        let is_library = !handle.is_null() && file.to_string_lossy().contains("libpapi.so");
        libc::dlerror();
        is_library.then(|| file.to_owned())
    }
}

fn load_apart(file: &CStr) -> Result<Library, String> {
    // SAFETY: As for any PAPI. After a failure, `dlerror` has a text.
    unsafe {
        let handle: *mut c_void = libc::dlmopen(libc::LM_ID_NEWLM, file.as_ptr(), libc::RTLD_LAZY);
        if handle.is_null() {
            let why = CStr::from_ptr(libc::dlerror()).to_string_lossy();
            return Err(format!(
                "the program uses PAPI itself, and a second copy cannot be loaded ({why}): use \
                 SCOREP_METRIC_PERF"
            ));
        }
        Ok(Library::from_raw(handle))
    }
}

/// The dynamic linker's own words.
pub(crate) fn cause(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}
