//! The MPI library in the process: which interface it has, and the calls that we make to it.

mod calls;
mod object;
mod queries;
mod surplus;

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::ptr::NonNull;
use std::sync::OnceLock;

use tactus_core::{next_definition, warn_job};

use crate::abi::{self, Abi, Handle, Handles, Predefined};
use calls::Calls;
use object::Object;
pub use queries::Status;

pub const SUCCESS: c_int = 0;

/// An MPI whose interface we know.
pub struct Library {
    pub abi: &'static Abi,
    pub handles: Handles<Handle>,
    pub calls: Calls,
    /// Our rank in `MPI_COMM_WORLD`, and its size.
    world: OnceLock<(usize, usize)>,
}

static LIBRARY: OnceLock<Option<Library>> = OnceLock::new();

impl Library {
    /// The library, given any function of it. `None` if it is of no kind that we know.
    pub fn behind(function: NonNull<c_void>) -> Option<&'static Self> {
        if let Some(known) = LIBRARY.get() {
            return known.as_ref();
        }
        // Not under the cell's lock: a thread that holds the loader's may be waiting for it.
        let object = Object::around(next_definition(c"PMPI_Init").unwrap_or(function));
        object.iter().for_each(surplus::withdraw);
        let found = object.as_ref().and_then(Self::recognise);
        if found.is_none() {
            let file = object.map_or("the MPI library".into(), |object| object.path);
            warn_job(&format!(
                "{file} has the interface of neither Open MPI, MPICH nor MPI 5; MPI calls are \
                 timed without their bytes, and each process is measured by itself"
            ));
        }
        LIBRARY.get_or_init(|| found).as_ref()
    }

    pub fn is_open_mpi(&self) -> bool {
        std::ptr::eq(self.abi, &abi::OPEN_MPI)
    }

    fn recognise(object: &Object) -> Option<Self> {
        let resolve = |handle| match handle {
            Predefined::Number(number) => Some(Handle(number)),
            Predefined::AddressOf(name) => Some(Handle(object.variable(name)?.as_ptr() as usize)),
        };
        // A library with the standard interface may bring its maker's symbols along.
        let abi = if has_standard_abi(object) {
            &abi::STANDARD
        } else if resolve(abi::OPEN_MPI.handles.comm_world).is_some() {
            &abi::OPEN_MPI
        } else {
            // Programs for MPICH's interface refer to this as `MPI_DUP_FN`, so all its kin have it.
            object.symbol(c"MPIR_Dup_fn").map(|_| &abi::MPICH)?
        };
        let (handles, calls) = (abi.handles.try_map(resolve)?, Calls::find(object)?);
        Some(Self { abi, handles, calls, world: OnceLock::new() })
    }
}

fn has_standard_abi(object: &Object) -> bool {
    type GetVersion = unsafe extern "C" fn(&mut c_int, &mut c_int) -> c_int;
    object.symbol(c"PMPI_Abi_get_version").is_some_and(|function| {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: it has this type, and may be called at any time.
        unsafe { transmute::<NonNull<c_void>, GetVersion>(function)(&mut major, &mut minor) };
        major == 1
    })
}
