//! Strings that cross the C interface.

use std::ffi::{CStr, CString, c_char};

/// The text without any NUL, which C cannot hold.
pub(crate) fn to_c(text: impl AsRef<[u8]>) -> CString {
    let bytes: Vec<u8> = text.as_ref().iter().copied().filter(|&byte| byte != 0).collect();
    CString::new(bytes).unwrap_or_default()
}

/// A copy of the text. Null is empty.
///
/// # Safety
/// `text` is null or a C string.
pub(crate) unsafe fn from_c(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
