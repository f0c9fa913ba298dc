//! The constants of `mpi.h`, for each of the three binary interfaces.

use std::ffi::{CStr, c_int};

#[cfg(test)]
mod tests;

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
    pub errors_return: H,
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
}

pub static OPEN_MPI: Abi = Abi {
    handles: Handles {
        comm_world: Predefined::AddressOf(c"ompi_mpi_comm_world"),
        comm_self: Predefined::AddressOf(c"ompi_mpi_comm_self"),
        comm_null: Predefined::AddressOf(c"ompi_mpi_comm_null"),
        datatype_null: Predefined::AddressOf(c"ompi_mpi_datatype_null"),
        byte: Predefined::AddressOf(c"ompi_mpi_byte"),
        bitwise_and: Predefined::AddressOf(c"ompi_mpi_op_band"),
        errors_return: Predefined::AddressOf(c"ompi_mpi_errors_return"),
    },
    has_wide_handles: true,
    status_size: 24,
    status_source: 0,
    status_tag: 4,
    status_error: 8,
    status_ignore: 0,
    in_place: 1,
    proc_null: -2,
    root: -4,
    thread_multiple: 3,
    cart: 1,
    graph: 2,
    err_in_status: 18,
    err_pending: 19,
};

/// Also that of Intel MPI, MVAPICH and Cray MPICH.
pub static MPICH: Abi = Abi {
    handles: Handles {
        comm_world: Predefined::Number(0x4400_0000),
        comm_self: Predefined::Number(0x4400_0001),
        comm_null: Predefined::Number(0x0400_0000),
        datatype_null: Predefined::Number(0x0c00_0000),
        byte: Predefined::Number(0x4c00_010d),
        bitwise_and: Predefined::Number(0x5800_0006),
        errors_return: Predefined::Number(0x5400_0001),
    },
    has_wide_handles: false,
    status_size: 20,
    status_source: 8,
    status_tag: 12,
    status_error: 16,
    status_ignore: 1,
    in_place: usize::MAX,
    proc_null: -1,
    root: -3,
    thread_multiple: 3,
    cart: 2,
    graph: 1,
    err_in_status: 17,
    err_pending: 18,
};

/// The one that MPI 5.0 defines.
pub static STANDARD: Abi = Abi {
    handles: Handles {
        comm_world: Predefined::Number(0x101),
        comm_self: Predefined::Number(0x102),
        comm_null: Predefined::Number(0x100),
        datatype_null: Predefined::Number(0x200),
        byte: Predefined::Number(0x247),
        bitwise_and: Predefined::Number(0x28),
        errors_return: Predefined::Number(0x143),
    },
    has_wide_handles: true,
    status_size: 32,
    status_source: 0,
    status_tag: 4,
    status_error: 8,
    status_ignore: 0,
    in_place: 1,
    proc_null: -3,
    root: -4,
    thread_multiple: 4096,
    cart: 211,
    graph: 212,
    err_in_status: 19,
    err_pending: 18,
};

impl<H: Copy> Handles<H> {
    pub fn try_map<T>(&self, map: impl Fn(H) -> Option<T>) -> Option<Handles<T>> {
        Some(Handles {
            comm_world: map(self.comm_world)?,
            comm_self: map(self.comm_self)?,
            comm_null: map(self.comm_null)?,
            datatype_null: map(self.datatype_null)?,
            byte: map(self.byte)?,
            bitwise_and: map(self.bitwise_and)?,
            errors_return: map(self.errors_return)?,
        })
    }
}

/// A communicator, datatype, request or other object of MPI's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(pub usize);

impl Abi {
    /// The handle in a register, whose upper half may be garbage.
    #[inline(always)]
    pub fn handle(&self, word: usize) -> Handle {
        Handle(if self.has_wide_handles { word } else { word as u32 as usize })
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
