//! `scorep/SCOREP_SubstratePlugins.h`.

mod callbacks;
mod numbers;

use std::ffi::{c_char, c_int, c_void};

pub use callbacks::{Callbacks, WriteMetrics};
pub use numbers::*;

/// `SCOREP_SUBSTRATE_PLUGIN_VERSION`.
pub const VERSION: u32 = 3;

/// `SCOREP_SUBSTRATES_NUM_EVENTS`.
pub const NUM_EVENTS: usize = 83;

/// `struct SCOREP_Location*`, which only the host can look into.
pub type LocationPtr = *const c_void;

/// `SCOREP_TaskHandle`.
pub type TaskHandle = *mut c_void;

/// `SCOREP_AnyHandle`, and every other handle. 0 is none.
pub type Handle = u32;

/// `SCOREP_Substrates_Callback`: an entry of the event table. Its real type depends on the event.
pub type EventCallback = Option<unsafe extern "C" fn()>;

/// The type of the symbol that [`entry_symbol`] names.
pub type Entry = unsafe extern "C" fn() -> PluginInfo;

/// The name of a plugin's entry function.
pub fn entry_symbol(plugin: &str) -> String {
    format!("SCOREP_SubstratePlugin_{plugin}_get_info")
}

/// `SCOREP_SubstratePluginInfo`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PluginInfo {
    /// At most [`VERSION`]. Many plugins leave it 0.
    pub plugin_version: u32,
    /// Returns 0 for success. No service is usable yet.
    pub init: Option<unsafe extern "C" fn() -> c_int>,
    /// Gives the key for per-location data.
    pub assign_id: Option<unsafe extern "C" fn(id: usize)>,
    /// Ranks can communicate from now on.
    pub init_mpp: Option<unsafe extern "C" fn()>,
    /// Called last.
    pub finalize: Option<unsafe extern "C" fn()>,
    /// A location exists from now on.
    pub create_location: Option<unsafe extern "C" fn(location: LocationPtr, parent: LocationPtr)>,
    /// A thread starts to use the location.
    pub activate_cpu_location: Option<
        unsafe extern "C" fn(location: LocationPtr, parent: LocationPtr, fork_sequence_count: u32),
    >,
    /// The thread stops using it.
    pub deactivate_cpu_location:
        Option<unsafe extern "C" fn(location: LocationPtr, parent: LocationPtr)>,
    /// Called for each location after `write_data`.
    pub delete_location: Option<unsafe extern "C" fn(location: LocationPtr)>,
    /// Collective: the program has ended.
    pub pre_unify: Option<unsafe extern "C" fn()>,
    /// Collective: the results are due.
    pub write_data: Option<unsafe extern "C" fn()>,
    /// A task exists from now on. Each location has an implicit one.
    pub core_task_create: Option<unsafe extern "C" fn(location: LocationPtr, task: TaskHandle)>,
    /// The task has ended.
    pub core_task_complete: Option<unsafe extern "C" fn(location: LocationPtr, task: TaskHandle)>,
    /// Announces a definition, of a [`handle_type`].
    pub new_definition_handle: Option<unsafe extern "C" fn(handle: Handle, handle_type: u32)>,
    /// Stores the table for a [`mode`], indexed by [`event`] number, and returns its length.
    pub get_event_functions:
        Option<unsafe extern "C" fn(mode: u32, functions: *mut *mut EventCallback) -> u32>,
    /// Gives the host's services, which stay valid for the whole run.
    pub set_callbacks: Option<unsafe extern "C" fn(callbacks: *const Callbacks, size: usize)>,
    /// Whether the plugin has a [`requirement`].
    pub get_requirement: Option<unsafe extern "C" fn(flag: u32) -> bool>,
    /// Describes the plugin's files. `manifest` is a `FILE*`.
    pub dump_manifest: Option<
        unsafe extern "C" fn(
            manifest: *mut c_void,
            relative_source_dir: *const c_char,
            target_dir: *const c_char,
        ),
    >,
    /// Null.
    pub undeclared: [Option<unsafe extern "C" fn()>; 99],
}

super::zeroed_default!(PluginInfo, Callbacks);
