//! The MPI library in the process: which interface it has, and the calls that we make to it.

mod calls;
mod queries;

use std::ffi::{CStr, c_int, c_void};
use std::mem::{MaybeUninit, transmute};
use std::ptr::NonNull;
use std::sync::OnceLock;

use tactus_core::{next_definition, warn_job};

use crate::abi::{self, Abi, Handle, Handles, Predefined};
use calls::Calls;
pub use queries::Status;

pub const SUCCESS: c_int = 0;

/// An MPI whose interface we know.
pub struct Library {
    pub abi: &'static Abi,
    pub handles: Handles<Handle>,
    pub calls: Calls,
}

static LIBRARY: OnceLock<Option<Library>> = OnceLock::new();

impl Library {
    /// The library, given any function of it. `None` if it is of no kind that we know.
    pub fn behind(function: NonNull<c_void>) -> Option<&'static Self> {
        if let Some(known) = LIBRARY.get() {
            return known.as_ref();
        }
        // Not under the cell's lock: a thread that holds the loader's may be waiting for it.
        let file = keep_loaded(next_definition(c"PMPI_Init").unwrap_or(function));
        let found = Self::recognise();
        if found.is_none() {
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

    fn recognise() -> Option<Self> {
        // A library with the standard interface may bring its maker's symbols along.
        let abi = if has_standard_abi() {
            &abi::STANDARD
        } else if resolve(abi::OPEN_MPI.handles.comm_world).is_some() {
            &abi::OPEN_MPI
        } else {
            // Programs for MPICH's interface refer to this as `MPI_DUP_FN`, so all its kin have it.
            next_definition(c"MPIR_Dup_fn").map(|_| &abi::MPICH)?
        };
        Some(Self { abi, handles: abi.handles.try_map(resolve)?, calls: Calls::find()? })
    }
}

fn has_standard_abi() -> bool {
    type GetVersion = unsafe extern "C" fn(&mut c_int, &mut c_int) -> c_int;
    next_definition(c"PMPI_Abi_get_version").is_some_and(|function| {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: it has this type, and may be called at any time.
        unsafe { transmute::<NonNull<c_void>, GetVersion>(function)(&mut major, &mut minor) };
        major == 1
    })
}

fn resolve(handle: Predefined) -> Option<Handle> {
    match handle {
        Predefined::Number(number) => Some(Handle(number)),
        Predefined::AddressOf(symbol) => {
            // The executable comes first: if it has a copy of the object, MPI uses that one too.
            // SAFETY: the name is a C string.
            let global = NonNull::new(unsafe { libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()) });
            Some(Handle(global.or_else(|| next_definition(symbol))?.as_ptr() as usize))
        }
    }
}

/// We call MPI at exit, when the program may have closed it. Returns the library's path.
fn keep_loaded(function: NonNull<c_void>) -> String {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `info` if it succeeds, and `RTLD_NOLOAD` runs no constructor.
    unsafe {
        if libc::dladdr(function.as_ptr(), info.as_mut_ptr()) == 0 {
            return "the MPI library".into();
        }
        let file = info.assume_init().dli_fname;
        libc::dlopen(file, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        CStr::from_ptr(file).to_string_lossy().into_owned()
    }
}
