//! The plugins' part of `MANIFEST.md`.

use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use tactus_sdk::ManifestEntry;

use super::plugin::{self, Plugin, tell};
use crate::arch::variadic_after_three_pointers;

type SectionEntry = unsafe extern "C" fn(*mut c_void, *const c_char, *const c_char, ...);

unsafe extern "C" {
    fn vfprintf(file: *mut c_void, format: *const c_char, arguments: *mut c_void) -> c_int;
}

/// The name and the files of each plugin that tells them through our extension.
pub(crate) fn declared_files() -> impl Iterator<Item = (String, Vec<ManifestEntry>)> {
    plugin::active().filter_map(|plugin| Some((plugin.name.clone(), plugin.extension?.manifest())))
}

/// Lets the plugins append to the manifest. One with our extension has its files there already.
pub(super) fn append(directory: &Path) {
    let has_declared = |plugin: &Plugin| plugin.extension.is_some_and(|it| it.has_manifest());
    let writers =
        || plugin::active().filter(|it| it.info.dump_manifest.is_some() && !has_declared(it));
    if writers().next().is_none() {
        return;
    }
    let working_directory = std::env::current_dir().unwrap_or_default();
    let [path, source, target] = [&*directory.join("MANIFEST.md"), &*working_directory, directory]
        .map(|path| CString::new(path.as_os_str().as_bytes()).unwrap_or_default());
    // SAFETY: both are C strings.
    let file = unsafe { libc::fopen(path.as_ptr(), c"ae".as_ptr()) };
    if !file.is_null() {
        tell!(writers() => dump_manifest(file.cast(), source.as_ptr(), target.as_ptr()));
        // SAFETY: it is open, and ours.
        unsafe { libc::fclose(file) };
    }
}

pub(super) unsafe extern "C" fn section_header(file: *mut c_void, section: *const c_char) {
    // SAFETY: the plugin passes the stream that it was given, and a C string.
    unsafe { libc::fprintf(file.cast(), c"\n## %s\n\n".as_ptr(), section) };
}

unsafe extern "C" fn write_entry(
    file: *mut c_void,
    name: *const c_char,
    format: *const c_char,
    arguments: *mut c_void,
) {
    // SAFETY: the plugin passes the stream that it was given, and arguments that fit its format.
    unsafe {
        libc::fprintf(file.cast(), c"- `%s`: ".as_ptr(), name);
        vfprintf(file, format, arguments);
        libc::fputc(b'\n'.into(), file.cast());
    }
}

variadic_after_three_pointers!(section_entry => write_entry);

// SAFETY: the assembly takes its arguments as this type passes them.
pub(super) const SECTION_ENTRY: SectionEntry =
    unsafe { transmute::<unsafe extern "C" fn(), SectionEntry>(section_entry) };
