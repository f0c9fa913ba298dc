//! The management functions that a host calls.

use std::ffi::{c_char, c_int, c_void};

use super::plain_host::PlainHost;
use super::{Library, events};
use crate::abi::extension::records::{HostTable, Sink};
use crate::abi::extension::{AddFile, RemoteHost, SubstrateTable, Warn};
use crate::abi::substrate::{
    Callbacks, EventCallback, Handle, LocationPtr, NUM_EVENTS, PluginInfo, VERSION, handle_type,
    location_type, mode, requirement,
};
use crate::abi::text::{from_c, to_c};
use crate::export::guard::lock;
use crate::{EventSet, Location, LocationId};

/// What the entry function returns.
pub fn info<L: Library>() -> PluginInfo {
    PluginInfo {
        plugin_version: VERSION,
        init: Some(init::<L>),
        create_location: Some(create_location::<L>),
        write_data: Some(write_data::<L>),
        new_definition_handle: Some(new_definition_handle::<L>),
        get_event_functions: Some(get_event_functions::<L>),
        set_callbacks: Some(set_callbacks::<L>),
        get_requirement: Some(get_requirement::<L>),
        dump_manifest: Some(dump_manifest::<L>),
        ..PluginInfo::default()
    }
}

/// What the second entry function returns.
pub fn extension<L: Library>() -> &'static SubstrateTable {
    const {
        &SubstrateTable {
            size: size_of::<SubstrateTable>(),
            set_warning_function: Some(set_warning_function::<L>),
            get_manifest: Some(get_manifest::<L>),
            write: Some(write::<L>),
            needs_every_visit: Some(needs_every_visit::<L>),
        }
    }
}

extern "C" fn init<L: Library>() -> c_int {
    if L::state().init() { 0 } else { 1 }
}

unsafe extern "C" fn set_callbacks<L: Library>(callbacks: *const Callbacks, size: usize) {
    let mut copy = Callbacks::default();
    let known = size.min(size_of::<Callbacks>());
    // SAFETY: the host's table has `size` bytes.
    unsafe { callbacks.cast::<u8>().copy_to_nonoverlapping((&raw mut copy).cast(), known) };
    L::state().callbacks.get_or_init(|| copy);
}

unsafe extern "C" fn get_event_functions<L: Library>(
    mode: u32,
    out: *mut *mut EventCallback,
) -> u32 {
    let wanted = || L::state().with_substrate(|substrate| substrate.subscriptions());
    let wanted = (mode == mode::RECORDING_ENABLED).then(wanted).flatten();
    let table = Box::leak(Box::new(events::table::<L>(wanted.unwrap_or(EventSet::NONE))));
    // SAFETY: the host gives room for a pointer.
    unsafe { out.write(table.as_mut_ptr()) };
    NUM_EVENTS as u32
}

extern "C" fn new_definition_handle<L: Library>(handle: Handle, kind: u32) {
    match kind {
        handle_type::REGION => lock(&L::state().definitions).regions.push(handle),
        handle_type::INTERIM_COMMUNICATOR => _ = L::state().communicator(handle),
        _ => {}
    }
}

unsafe extern "C" fn create_location<L: Library>(location: LocationPtr, _parent: LocationPtr) {
    L::state().with_substrate(|substrate| {
        let host = L::state().callbacks.get()?;
        // SAFETY: the location is the host's own.
        unsafe {
            if host.location_get_type?(location) == location_type::CPU_THREAD {
                let id = LocationId(host.location_get_id?(location));
                let name = from_c(host.location_get_name?(location));
                substrate.location_created(&Location { id, name });
            }
        }
        Some(())
    });
}

extern "C" fn get_requirement<L: Library>(flag: u32) -> bool {
    flag == requirement::CREATE_EXPERIMENT_DIRECTORY && !L::state().manifest().is_empty()
}

unsafe extern "C" fn dump_manifest<L: Library>(
    out: *mut c_void,
    _: *const c_char,
    _: *const c_char,
) {
    L::state().with_substrate(|substrate| {
        let host = L::state().callbacks.get()?;
        let files = Some(substrate.manifest()).filter(|files| !files.is_empty())?;
        // SAFETY: the stream is the host's own, and the format takes one string.
        unsafe {
            host.config_manifest_section_header?(out, to_c(substrate.name()).as_ptr());
            for entry in files {
                let (file, about) = (to_c(entry.file), to_c(entry.description));
                let add = host.config_manifest_section_entry?;
                add(out, file.as_ptr(), c"%s".as_ptr(), about.as_ptr());
            }
        }
        Some(())
    });
}

extern "C" fn write_data<L: Library>() {
    let state = L::state();
    let Some(host) = PlainHost::new(state) else { return };
    if let Err(reason) = state.write(&host) {
        state.guard.say(&reason);
    }
}

extern "C" fn set_warning_function<L: Library>(warn: Warn) {
    L::state().guard.warn_through(warn);
}

extern "C" fn needs_every_visit<L: Library>() -> bool {
    L::state().with_substrate(|substrate| substrate.needs_every_visit()) == Some(true)
}

unsafe extern "C" fn get_manifest<L: Library>(context: *mut c_void, add: AddFile) {
    for entry in L::state().manifest() {
        // SAFETY: the host gave both for this purpose.
        unsafe { add(context, to_c(entry.file).as_ptr(), to_c(entry.description).as_ptr()) };
    }
}

unsafe extern "C" fn write<L: Library>(host: *const HostTable, error: *const Sink) -> bool {
    // SAFETY: both are valid for this call.
    unsafe {
        let outcome = L::state().write(&RemoteHost::new(host));
        outcome.map_err(|reason| Sink::give(error, reason.as_bytes())).is_ok()
    }
}
