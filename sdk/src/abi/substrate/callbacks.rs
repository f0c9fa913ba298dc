//! The services that a host offers to a substrate plugin.

use std::ffi::{c_char, c_int, c_void};

use super::{Handle, LocationPtr};

/// `SCOREP_Substrates_WriteMetricsCb`.
pub type WriteMetrics = unsafe extern "C" fn(
    location: LocationPtr,
    time: u64,
    sampling_set: Handle,
    values: *const u64,
);

/// `SCOREP_SubstratePluginCallbacks`. Calls between ranks return 0 for success.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[expect(missing_docs, reason = "the header documents them")]
pub struct Callbacks {
    pub get_experiment_dir_name: Option<unsafe extern "C" fn() -> *const c_char>,
    pub ipc_get_size: Option<unsafe extern "C" fn() -> c_int>,
    pub ipc_get_rank: Option<unsafe extern "C" fn() -> c_int>,
    pub ipc_send: Option<
        unsafe extern "C" fn(
            input: *const c_void,
            count: c_int,
            datatype: u32,
            destination: c_int,
        ) -> c_int,
    >,
    pub ipc_recv: Option<
        unsafe extern "C" fn(
            output: *mut c_void,
            count: c_int,
            datatype: u32,
            source: c_int,
        ) -> c_int,
    >,
    pub ipc_barrier: Option<unsafe extern "C" fn() -> c_int>,
    pub ipc_bcast: Option<
        unsafe extern "C" fn(
            output: *mut c_void,
            count: c_int,
            datatype: u32,
            root: c_int,
        ) -> c_int,
    >,
    pub ipc_gather: Option<
        unsafe extern "C" fn(
            input: *const c_void,
            output: *mut c_void,
            count: c_int,
            datatype: u32,
            root: c_int,
        ) -> c_int,
    >,
    pub ipc_gatherv: Option<
        unsafe extern "C" fn(
            input: *const c_void,
            count: c_int,
            output: *mut c_void,
            counts: *const c_int,
            datatype: u32,
            root: c_int,
        ) -> c_int,
    >,
    pub ipc_allgather: Option<
        unsafe extern "C" fn(
            input: *const c_void,
            output: *mut c_void,
            count: c_int,
            datatype: u32,
        ) -> c_int,
    >,
    pub ipc_reduce: Option<
        unsafe extern "C" fn(
            input: *const c_void,
            output: *mut c_void,
            count: c_int,
            datatype: u32,
            operation: u32,
            root: c_int,
        ) -> c_int,
    >,
    pub ipc_allreduce: Option<
        unsafe extern "C" fn(
            input: *const c_void,
            output: *mut c_void,
            count: c_int,
            datatype: u32,
            operation: u32,
        ) -> c_int,
    >,
    pub ipc_scatter: Option<
        unsafe extern "C" fn(
            input: *const c_void,
            output: *mut c_void,
            count: c_int,
            datatype: u32,
            root: c_int,
        ) -> c_int,
    >,
    pub ipc_scatterv: Option<
        unsafe extern "C" fn(
            input: *const c_void,
            counts: *const c_int,
            output: *mut c_void,
            count: c_int,
            datatype: u32,
            root: c_int,
        ) -> c_int,
    >,
    pub location_get_type: Option<unsafe extern "C" fn(LocationPtr) -> u32>,
    pub location_get_name: Option<unsafe extern "C" fn(LocationPtr) -> *const c_char>,
    pub location_get_id: Option<unsafe extern "C" fn(LocationPtr) -> u32>,
    pub location_get_global_id: Option<unsafe extern "C" fn(LocationPtr) -> u64>,
    pub location_set_data:
        Option<unsafe extern "C" fn(LocationPtr, plugin_id: usize, data: *mut c_void)>,
    pub location_get_data:
        Option<unsafe extern "C" fn(LocationPtr, plugin_id: usize) -> *mut c_void>,
    pub calling_context_handle_get_region: Option<unsafe extern "C" fn(Handle) -> Handle>,
    pub calling_context_handle_get_parent: Option<unsafe extern "C" fn(Handle) -> Handle>,
    pub metric_handle_get_value_type: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub metric_handle_get_name: Option<unsafe extern "C" fn(Handle) -> *const c_char>,
    pub metric_handle_get_profiling_type: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub metric_handle_get_mode: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub metric_handle_get_source_type: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub paradigm_handle_get_class: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub paradigm_handle_get_name: Option<unsafe extern "C" fn(Handle) -> *const c_char>,
    pub paradigm_handle_get_type: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub parameter_handle_get_name: Option<unsafe extern "C" fn(Handle) -> *const c_char>,
    pub parameter_handle_get_type: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub region_handle_get_id: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub region_handle_get_name: Option<unsafe extern "C" fn(Handle) -> *const c_char>,
    pub region_handle_get_canonical_name: Option<unsafe extern "C" fn(Handle) -> *const c_char>,
    pub region_handle_get_file_name: Option<unsafe extern "C" fn(Handle) -> *const c_char>,
    pub region_handle_get_begin_line: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub region_handle_get_end_line: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub region_handle_get_type: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub region_handle_get_paradigm_type: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub sampling_set_handle_get_number_of_metrics: Option<unsafe extern "C" fn(Handle) -> u8>,
    pub sampling_set_handle_get_metric_handles:
        Option<unsafe extern "C" fn(Handle) -> *const Handle>,
    pub sampling_set_handle_get_metric_occurrence: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub sampling_set_handle_is_scoped: Option<unsafe extern "C" fn(Handle) -> bool>,
    pub sampling_set_handle_get_scope: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub sampling_set_handle_get_sampling_set_class: Option<unsafe extern "C" fn(Handle) -> u32>,
    pub source_file_handle_get_name: Option<unsafe extern "C" fn(Handle) -> *const c_char>,
    pub string_handle_get: Option<unsafe extern "C" fn(Handle) -> *const c_char>,
    pub metric_write_strictly_synchronous_metrics:
        Option<unsafe extern "C" fn(LocationPtr, time: u64, Option<WriteMetrics>)>,
    pub metric_write_synchronous_metrics:
        Option<unsafe extern "C" fn(LocationPtr, time: u64, Option<WriteMetrics>)>,
    pub metric_write_asynchronous_metrics:
        Option<unsafe extern "C" fn(LocationPtr, Option<WriteMetrics>)>,
    pub config_manifest_section_header:
        Option<unsafe extern "C" fn(manifest: *mut c_void, section: *const c_char)>,
    pub config_manifest_section_entry: Option<
        unsafe extern "C" fn(
            manifest: *mut c_void,
            file: *const c_char,
            format: *const c_char,
            ...
        ),
    >,
}
