//! Questions to MPI about the arguments of a call.
//!
//! All are local and brief. Ask only about arguments that are significant in the call, and only when
//! it has succeeded or they are checked: anything else could raise an error that the program did
//! not have.

mod members;
mod sizes;

use std::ffi::c_int;

use super::Library;
use crate::abi::Handle;

/// An `MPI_Status` that MPI has filled.
#[derive(Clone, Copy)]
pub struct Status(*const u8);

impl Status {
    /// # Safety
    /// It points to a status for as long as the result is used.
    #[inline(always)]
    pub unsafe fn new(status: *const u8) -> Self {
        Self(status)
    }
}

/// The one value that a query writes.
#[inline(always)]
fn answer<T: Default>(query: impl FnOnce(&mut T) -> c_int) -> T {
    let mut value = T::default();
    query(&mut value);
    value
}

#[expect(clippy::undocumented_unsafe_blocks, reason = "each is a query as the module describes")]
impl Library {
    #[inline(always)]
    pub fn was_cancelled(&self, status: Status) -> bool {
        answer(|flag| unsafe { (self.calls.test_cancelled)(status.0, flag) }) != 0
    }

    #[inline(always)]
    pub fn source_in(&self, status: Status) -> c_int {
        unsafe { status.0.add(self.abi.status_source).cast::<c_int>().read() }
    }

    #[inline(always)]
    pub fn tag_in(&self, status: Status) -> c_int {
        unsafe { status.0.add(self.abi.status_tag).cast::<c_int>().read() }
    }

    /// The class of the error in a status, which is set only after `MPI_ERR_IN_STATUS`.
    pub fn error_in(&self, status: Status) -> c_int {
        self.error_class(unsafe { status.0.add(self.abi.status_error).cast::<c_int>().read() })
    }

    pub fn error_class(&self, code: c_int) -> c_int {
        // Open MPI passes on some negative codes of its own, and rejects them here.
        if code <= 0 { code } else { answer(|it| unsafe { (self.calls.error_class)(code, it) }) }
    }

    pub fn error_text(&self, code: c_int) -> String {
        const LONGEST: usize = 1024;
        let mut text = vec![0; LONGEST];
        let length = answer(|it| unsafe { (self.calls.error_string)(code, text.as_mut_ptr(), it) });
        text.truncate(length as usize);
        String::from_utf8_lossy(&text).into_owned()
    }

    pub fn allows_concurrent_calls(&self) -> bool {
        answer(|level| unsafe { (self.calls.query_thread)(level) }) >= self.abi.thread_multiple
    }

    /// Where a file's own or shared pointer is.
    pub fn file_position(&self, file: Handle, is_shared: bool) -> u64 {
        let calls = &self.calls;
        let query =
            if is_shared { calls.file_get_position_shared } else { calls.file_get_position };
        query.map_or(0, |query| answer(|position| unsafe { query(file, position) }) as u64)
    }
}
