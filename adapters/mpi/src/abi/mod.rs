//! The constants of `mpi.h`, for each of the three binary interfaces.

mod tables;
#[cfg(test)]
mod tests;

use std::ffi::{CStr, c_int};

pub use tables::{MPICH, OPEN_MPI, STANDARD};

/// The size in bytes of the largest `MPI_Status`.
pub const MAX_STATUS_SIZE: usize = 32;

/// The value of a predefined handle.
#[derive(Clone, Copy, Debug)]
pub enum Predefined {
    Number(usize),
    AddressOf(&'static CStr),
}

/// The predefined handles that we use.
#[derive(Clone, Copy, Debug)]
pub struct Handles<H> {
    pub comm_world: H,
    pub comm_self: H,
    pub comm_null: H,
    pub datatype_null: H,
    pub byte: H,
    pub bitwise_and: H,
    pub no_op: H,
    pub request_null: H,
    pub errors_return: H,
}

/// Where a status usually has its length in bytes, in fields that the standard does not name.
#[derive(Clone, Copy, Debug)]
pub enum StatusLength {
    /// In 64 bits at this offset.
    Whole(usize),
    /// In its first 64 bits, without bit 32.
    AroundFlag,
    Unknown,
}

/// The bits of `MPI_File_open`'s mode.
#[derive(Debug)]
pub struct FileModes {
    pub create: c_int,
    pub read_only: c_int,
    pub write_only: c_int,
    pub delete_on_close: c_int,
    pub unique: c_int,
    pub exclusive: c_int,
    pub append: c_int,
    pub sequential: c_int,
}

/// One binary interface.
#[derive(Debug)]
pub struct Abi {
    pub handles: Handles<Predefined>,
    /// Whether a handle is as wide as a pointer, rather than an `int`.
    pub has_wide_handles: bool,
    pub status_size: usize,
    /// The offsets of `MPI_SOURCE`, `MPI_TAG` and `MPI_ERROR` in a status.
    pub status_source: usize,
    pub status_tag: usize,
    pub status_error: usize,
    pub status_length: StatusLength,
    /// `MPI_STATUS_IGNORE`, and `MPI_STATUSES_IGNORE`.
    pub status_ignore: usize,
    pub in_place: usize,
    pub proc_null: c_int,
    pub root: c_int,
    pub thread_multiple: c_int,
    pub cart: c_int,
    pub graph: c_int,
    pub err_in_status: c_int,
    pub err_pending: c_int,
    pub lock_exclusive: c_int,
    pub seek_current: c_int,
    pub seek_end: c_int,
    pub file_modes: FileModes,
}

impl<H: Copy> Handles<H> {
    pub fn try_map<T>(&self, map: impl Fn(H) -> Option<T>) -> Option<Handles<T>> {
        Some(Handles {
            comm_world: map(self.comm_world)?,
            comm_self: map(self.comm_self)?,
            comm_null: map(self.comm_null)?,
            datatype_null: map(self.datatype_null)?,
            byte: map(self.byte)?,
            bitwise_and: map(self.bitwise_and)?,
            no_op: map(self.no_op)?,
            request_null: map(self.request_null)?,
            errors_return: map(self.errors_return)?,
        })
    }
}

/// A communicator, datatype, request or other object of MPI's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(pub usize);

impl Handle {
    /// Its place in a table whose length is a power of two.
    #[inline(always)]
    pub fn slot(self, length: usize) -> usize {
        (self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) & length.wrapping_sub(1)
    }
}

impl Abi {
    /// The handle in a register, whose upper half may be garbage.
    #[inline(always)]
    pub fn handle(&self, word: usize) -> Handle {
        Handle(if self.has_wide_handles { word } else { word as u32 as usize })
    }

    /// # Safety
    /// The variable is one for a handle.
    pub unsafe fn set_handle(&self, variable: *mut u8, handle: Handle) {
        // SAFETY: as the caller says.
        unsafe {
            if self.has_wide_handles {
                variable.cast::<usize>().write_unaligned(handle.0);
            } else {
                variable.cast::<u32>().write_unaligned(handle.0 as u32);
            }
        }
    }

    /// An element of an array of handles.
    ///
    /// # Safety
    /// The array has that element.
    #[inline(always)]
    pub unsafe fn handle_at(&self, array: *const u8, index: usize) -> Handle {
        // SAFETY: as the caller says.
        Handle(unsafe {
            if self.has_wide_handles {
                array.cast::<usize>().add(index).read_unaligned()
            } else {
                array.cast::<u32>().add(index).read_unaligned() as usize
            }
        })
    }
}
