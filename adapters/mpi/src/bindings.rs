//! The calls that a Fortran binding makes for itself.
//!
//! Open MPI's asks for the communicator's size before `MPI_Gatherv` and its kin, to convert the
//! arrays. Only the return address tells that from the program's own `MPI_COMM_SIZE`.

use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{self, NonNull};

use tactus_core::next_definition;

use crate::function::Function;
use crate::loaded;

/// The functions in question, each with the one part of the binding that calls it for the program.
const USED_BY_OPEN_MPI: [(&str, &CStr); 2] =
    [("MPI_Comm_size", c"ompi_comm_size_f"), ("MPI_Cartdim_get", c"ompi_cartdim_get_f")];

/// The code of a binding that calls the function for itself: all below and above its own wrapper.
pub fn calling_for_itself(function: &Function) -> Option<[Range<usize>; 2]> {
    let (_, wrapper) = USED_BY_OPEN_MPI.iter().find(|(name, _)| *name == function.name())?;
    let wrapper = extent_of_function(next_definition(wrapper)?)?;
    let mut binding = None;
    loaded::for_each(|object| binding = binding.take().or(object.segment_around(wrapper.start)));
    binding.map(|binding| [binding.start..wrapper.start, wrapper.end..binding.end])
}

fn extent_of_function(function: NonNull<c_void>) -> Option<Range<usize>> {
    const RTLD_DL_SYMENT: c_int = 1;
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    let mut symbol = ptr::null::<libc::Elf64_Sym>();
    // SAFETY: with this flag, `dladdr1` stores a pointer to the symbol's entry, or null.
    let size = unsafe {
        let entry = (&raw mut symbol).cast();
        libc::dladdr1(function.as_ptr(), info.as_mut_ptr(), entry, RTLD_DL_SYMENT);
        symbol.as_ref()?.st_size as usize
    };
    let start = function.as_ptr() as usize;
    Some(start..start + size)
}
