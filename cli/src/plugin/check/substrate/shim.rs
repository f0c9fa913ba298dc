//! Stands between the host and a substrate, so that each call has a name and a cost.

use std::ffi::{c_char, c_int, c_void};
use std::mem::transmute;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tactus_sdk::abi::substrate::{
    Callbacks, Entry, EventCallback, Handle, LocationPtr, NUM_EVENTS, PluginInfo, TaskHandle, event,
};

use super::super::witness::{self, call, fact, violation};

type Table = [EventCallback; NUM_EVENTS];
type RegionEvent = unsafe extern "C" fn(LocationPtr, u64, Handle, *mut u64);

static REAL: OnceLock<PluginInfo> = OnceLock::new();
/// The plugin's events while recording is on.
static REAL_EVENTS: OnceLock<Table> = OnceLock::new();
static IS_IN_USE: AtomicBool = AtomicBool::new(false);
static TIMES_NEXT_VISIT: AtomicBool = AtomicBool::new(false);

fn real() -> &'static PluginInfo {
    REAL.get().expect("the shim is made from it")
}

/// Replaces each function that is set with one that passes its arguments on.
macro_rules! forward {
    ($info:ident: $($field:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        unsafe extern "C" fn $field($($argument: $type),*) $(-> $result)? {
            let function = real().$field.expect("only functions that are set are replaced");
            // SAFETY: it is the host's own call.
            call(stringify!($field), || unsafe { function($($argument),*) })
        }
        $info.$field = $info.$field.and(Some($field));
    )*};
}

/// The same for events. The arguments are those after the location and the time.
macro_rules! forward_events {
    ($table:ident: $($event:ident($($argument:ident: $type:ty),*);)*) => {$({
        type Function = unsafe extern "C" fn(LocationPtr, u64, $($type),*);
        unsafe extern "C" fn forward(location: LocationPtr, time: u64, $($argument: $type),*) {
            // SAFETY: it is the host's own call, and the event's type.
            unsafe {
                let function: Option<Function> = transmute(real_event(event::$event as usize));
                function.map(|it| call(stringify!($event), || it(location, time, $($argument),*)));
            }
        }
        // SAFETY: the host casts it back.
        let forward = unsafe { transmute::<Function, unsafe extern "C" fn()>(forward) };
        $table[event::$event as usize] = $table[event::$event as usize].and(Some(forward));
    })*};
}

/// The entry function for the host to call in place of the one that gave `info`.
pub fn around(info: PluginInfo) -> Entry {
    REAL.get_or_init(|| info);
    get_info
}

pub fn is_in_use() -> bool {
    IS_IN_USE.load(Relaxed)
}

extern "C" fn get_info() -> PluginInfo {
    IS_IN_USE.store(true, Relaxed);
    let mut info = *real();
    forward! { info:
        assign_id(id: usize);
        init_mpp();
        finalize();
        create_location(location: LocationPtr, parent: LocationPtr);
        activate_cpu_location(location: LocationPtr, parent: LocationPtr, forks: u32);
        deactivate_cpu_location(location: LocationPtr, parent: LocationPtr);
        delete_location(location: LocationPtr);
        pre_unify();
        write_data();
        core_task_create(location: LocationPtr, task: TaskHandle);
        core_task_complete(location: LocationPtr, task: TaskHandle);
        new_definition_handle(handle: Handle, kind: u32);
        set_callbacks(callbacks: *const Callbacks, size: usize);
        get_requirement(flag: u32) -> bool;
        dump_manifest(file: *mut c_void, source: *const c_char, target: *const c_char);
    }
    info.init = info.init.and(Some(init));
    info.get_event_functions = info.get_event_functions.and(Some(get_event_functions));
    info
}

unsafe extern "C" fn init() -> c_int {
    // SAFETY: it is the host's own call.
    let status = real().init.map_or(0, |init| call("init", || unsafe { init() }));
    if status != 0 {
        violation(format!("init returned {status}, so the plugin would be dropped"));
    }
    status
}

unsafe extern "C" fn get_event_functions(mode: u32, result: *mut *mut EventCallback) -> u32 {
    let function = real().get_event_functions.expect("only functions that are set are replaced");
    let mut array = std::ptr::null_mut();
    // SAFETY: it is the host's own call.
    let mut length = call("get_event_functions", || unsafe { function(mode, &mut array) }) as usize;
    if length > NUM_EVENTS {
        violation(format!(
            "get_event_functions returned a table of {length} events, but there are {NUM_EVENTS}"
        ));
    }
    if length > 0 && array.is_null() {
        violation(format!("get_event_functions returned {length}, but stored no table"));
        length = 0;
    }
    // The length stays, because it tells the host which headers the plugin was built with.
    let length = length.min(NUM_EVENTS);
    let mut table: Table = [None; NUM_EVENTS];
    witness::during("the host's reading of the table from get_event_functions", || {
        // SAFETY: the contract makes the array that long.
        (0..length).for_each(|index| table[index] = unsafe { *array.add(index) });
    });
    if mode == 0 {
        fact(format!("It listens to {} of {NUM_EVENTS} events", table.iter().flatten().count()));
        REAL_EVENTS.get_or_init(|| table);
        wrap_events(&mut table);
    }
    // SAFETY: the host gives a place for the pointer.
    unsafe { *result = Box::leak(Box::new(table)).as_mut_ptr() };
    length as u32
}

fn real_event(number: usize) -> EventCallback {
    REAL_EVENTS.get()?[number]
}

/// Covers the events that the check's program causes.
fn wrap_events(table: &mut Table) {
    forward_events! { table:
        EXIT_REGION(region: Handle, metrics: *mut u64);
        THREAD_FORK_JOIN_FORK(paradigm: u32, threads: u32, forks: u32);
        THREAD_FORK_JOIN_JOIN(paradigm: u32);
        THREAD_FORK_JOIN_TEAM_BEGIN(paradigm: u32, team: Handle, thread: u64);
        THREAD_FORK_JOIN_TEAM_END(paradigm: u32, team: Handle);
        PROGRAM_BEGIN(name: Handle, n: u32, words: *mut Handle, root: Handle, pid: u64, tid: u64);
        PROGRAM_END(status: i64, root: Handle);
    }
    let entry = &mut table[event::ENTER_REGION as usize];
    // SAFETY: the host casts it back.
    *entry = entry.and(Some(unsafe { transmute::<RegionEvent, unsafe extern "C" fn()>(enter) }));
}

/// Has the next entry time many visits of its region, with neither the host nor the shim in them.
pub fn time_next_visit() {
    TIMES_NEXT_VISIT.store(true, Relaxed);
}

/// True once after [`time_next_visit`].
pub fn is_to_time_visit() -> bool {
    TIMES_NEXT_VISIT.swap(false, Relaxed)
}

unsafe extern "C" fn enter(location: LocationPtr, time: u64, region: Handle, metrics: *mut u64) {
    // SAFETY: both events have this type.
    let [enter, exit] = [event::ENTER_REGION, event::EXIT_REGION].map(|it| unsafe {
        transmute::<EventCallback, Option<RegionEvent>>(real_event(it as usize))
    });
    let send = |function: Option<RegionEvent>| {
        // SAFETY: the arguments are the host's own.
        function.inspect(|function| unsafe { function(location, time, region, metrics) });
    };
    if is_to_time_visit() {
        witness::time_in_batches("a visit (ENTER_REGION and EXIT_REGION), when repeated", || {
            send(enter);
            send(exit);
        });
    }
    call("ENTER_REGION", || send(enter));
}
