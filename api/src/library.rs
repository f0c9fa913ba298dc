//! The measurement's functions, if they are in the process.
//!
//! Some are those for Fortran, which take a string with its length and so need no copy of it.

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::OnceLock;

type Text = *const c_char;
type Bytes = *const u8;
type Handle = *mut c_void;

macro_rules! functions {
    ($($field:ident = $symbol:literal: $type:ty,)*) => {
        pub(crate) struct Library {
            $(pub $field: $type,)*
        }

        #[cold]
        fn find_all() -> Option<Library> {
            // SAFETY: these are the types of those symbols.
            Some(unsafe { Library { $($field: std::mem::transmute::<Handle, $type>(find($symbol)?),)* } })
        }
    };
}

functions! {
    init = c"SCOREP_User_RegionInit": unsafe extern "C" fn(&mut Handle, usize, usize, Text, u32, Text, u32),
    set_group = c"SCOREP_User_RegionSetGroup": unsafe extern "C" fn(Handle, Text),
    enter = c"SCOREP_User_RegionEnter": unsafe extern "C" fn(Handle),
    end = c"SCOREP_User_RegionEnd": unsafe extern "C" fn(Handle),
    rewind_enter = c"SCOREP_User_RewindRegionEnter": unsafe extern "C" fn(Handle),
    rewind_end = c"SCOREP_User_RewindRegionEnd": unsafe extern "C" fn(Handle, bool),
    begin_by_name = c"scorep_f_regionbynamebegin_": unsafe extern "C" fn(Bytes, &u32, Bytes, &u32, usize, usize),
    end_by_name = c"scorep_f_regionbynameend_": unsafe extern "C" fn(Bytes, usize),
    signed_parameter = c"scorep_f_parameterint64_": unsafe extern "C" fn(*mut i64, Bytes, &i64, usize),
    unsigned_parameter = c"scorep_f_parameteruint64_": unsafe extern "C" fn(*mut i64, Bytes, &u64, usize),
    text_parameter = c"scorep_f_parameterstring_": unsafe extern "C" fn(*mut i64, Bytes, Bytes, usize, usize),
    init_metric = c"SCOREP_User_InitMetric": unsafe extern "C" fn(&mut u32, Text, Text, u32, i8),
    signed_metric = c"SCOREP_User_TriggerMetricInt64": extern "C" fn(u32, i64),
    unsigned_metric = c"SCOREP_User_TriggerMetricUint64": extern "C" fn(u32, u64),
    double_metric = c"SCOREP_User_TriggerMetricDouble": extern "C" fn(u32, f64),
    create_topology = c"scorep_f_carttopologycreate_": unsafe extern "C" fn(&mut i64, Bytes, &u32, usize),
    add_dimension = c"scorep_f_carttopologyadddim_": unsafe extern "C" fn(&i64, &u32, &i32, Bytes, usize),
    init_topology = c"scorep_f_carttopologyinit_": unsafe extern "C" fn(&i64),
    set_coordinates = c"scorep_f_carttopologysetcoords_": unsafe extern "C" fn(&i64, &u32, *const u32),
    enable_recording = c"SCOREP_User_EnableRecording": extern "C" fn(),
    disable_recording = c"SCOREP_User_DisableRecording": extern "C" fn(),
    is_recording = c"SCOREP_User_RecordingEnabled": extern "C" fn() -> bool,
}

#[inline]
pub(crate) fn library() -> Option<&'static Library> {
    static LIBRARY: OnceLock<Option<Library>> = OnceLock::new();
    LIBRARY.get_or_init(find_all).as_ref()
}

#[cfg(all(target_os = "linux", not(target_feature = "crt-static"), not(miri)))]
fn find(symbol: &CStr) -> Option<Handle> {
    unsafe extern "C" {
        fn dlsym(library: Handle, symbol: Text) -> Handle;
        fn dlerror() -> Text;
    }
    // SAFETY: null stands for all libraries. A failure's message is not left for the program.
    unsafe {
        let address = dlsym(std::ptr::null_mut(), symbol.as_ptr());
        dlerror();
        (!address.is_null()).then_some(address)
    }
}

#[cfg(not(all(target_os = "linux", not(target_feature = "crt-static"), not(miri))))]
fn find(_symbol: &CStr) -> Option<Handle> {
    None
}

/// Without any zero bytes.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}
