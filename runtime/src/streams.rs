//! Flushing C's streams ahead of `exit`.

use std::ffi::c_void;

use libc::{FILE, c_int};

// glibc's list of open streams, and what `libc` does not declare of its interface.
unsafe extern "C" {
    fn _IO_list_lock();
    fn _IO_list_unlock();
    fn _IO_iter_begin() -> *mut c_void;
    fn _IO_iter_end() -> *mut c_void;
    fn _IO_iter_next(position: *mut c_void) -> *mut c_void;
    fn _IO_iter_file(position: *mut c_void) -> *mut FILE;
    fn ftrylockfile(stream: *mut FILE) -> c_int;
    fn funlockfile(stream: *mut FILE);
    fn __fpending(stream: *mut FILE) -> usize;
}

/// Unlike `fflush(NULL)` it passes over a stream that a thread is waiting to read from.
pub(crate) fn flush() {
    // SAFETY: no stream is closed while the list is locked.
    unsafe {
        _IO_list_lock();
        let mut position = _IO_iter_begin();
        while position != _IO_iter_end() {
            let stream = _IO_iter_file(position);
            if ftrylockfile(stream) == 0 {
                if __fpending(stream) > 0 {
                    libc::fflush(stream);
                }
                funlockfile(stream);
            }
            position = _IO_iter_next(position);
        }
        _IO_list_unlock();
    }
}
