//! Three of Score-P's internal functions, which its Python binding calls.

use std::ffi::{CString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use crate::names::Names;

static FINISH: OnceLock<extern "C" fn()> = OnceLock::new();

/// Says how the program can end the measurement early. That must do nothing a second time.
pub fn finish_through(finish: extern "C" fn()) {
    FINISH.get_or_init(|| finish);
}

#[unsafe(export_name = "SCOREP_GetExperimentDirName")]
extern "C" fn experiment_directory() -> *const c_char {
    /// The program may keep a name, so none is freed.
    static NAMES: Names<CString> = Names::new();
    tactus_core::unrecorded(|| {
        let path = tactus_core::experiment_directory().unwrap_or_default();
        let path = path.as_os_str().as_bytes();
        NAMES.get_or_define(path, || CString::new(path).unwrap_or_default()).as_ptr()
    })
}

/// An MPI job's ranks finish together, so before `MPI_Finalize` this is left to the program's end.
#[unsafe(export_name = "SCOREP_FinalizeMeasurement")]
extern "C" fn finalize() {
    if let Some(finish) = FINISH.get().filter(|_| tactus_core::job::can_finish()) {
        finish();
    }
}

#[unsafe(export_name = "SCOREP_RegisterExitHandler")]
extern "C" fn register_exit_handler() {
    // SAFETY: the library is never unloaded.
    unsafe { libc::atexit(finalize) };
}
