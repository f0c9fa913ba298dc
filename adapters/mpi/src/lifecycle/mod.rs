//! `MPI_Init` and `MPI_Finalize`.
//!
//! The ranks merge their results over MPI when the program has ended. So our `MPI_Finalize` does
//! only what the program can observe, and the real call is put off until after the merge.

mod attributes;
mod channel;

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

use tactus_core::{job, next_definition, unrecorded, warn};

use crate::invocation::Invocation;
use crate::library::{Library, SUCCESS};
use crate::{bytes, guard, requests};
pub use attributes::{delete_attribute, set_attribute};
use channel::Channel;

static FINISH: OnceLock<extern "C" fn()> = OnceLock::new();
static JOINED: OnceLock<Joined> = OnceLock::new();
/// Whether the program has begun its `MPI_Finalize`.
static IS_ENDING: AtomicBool = AtomicBool::new(false);
/// The real `MPI_Finalize`, while it is put off.
static PUT_OFF: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
static MEASUREMENT_IS_OVER: AtomicBool = AtomicBool::new(false);

struct Joined {
    channel: Channel,
    process_id: u32,
}

pub fn set_finish(finish: extern "C" fn()) {
    FINISH.get_or_init(|| finish);
}

/// `MPI_Init` and `MPI_Init_thread`.
pub fn init(invocation: &Invocation) -> c_int {
    let code = invocation.forward();
    if code == SUCCESS && FINISH.get().is_some() {
        unrecorded(|| join(invocation.library));
    }
    code
}

fn join(library: &'static Library) {
    if !library.allows_concurrent_calls() {
        requests::expect_serial_calls();
    }
    bytes::counters();
    match Channel::open(library) {
        Ok(channel) => {
            let joined = JOINED.get_or_init(|| Joined { channel, process_id: std::process::id() });
            job::join(&joined.channel);
        }
        Err(error) => warn(&format!("{error}; this process is measured by itself")),
    }
}

/// `MPI_Finalize`. It is put off even when it comes from inside another call, as from an error
/// handler, because the other ranks will wait for this one.
pub fn finalize(invocation: Invocation, is_programs: bool) -> c_int {
    let joined = JOINED.get().filter(|joined| joined.process_id == std::process::id());
    let finalize = || match joined {
        Some(joined) if !IS_ENDING.swap(true, SeqCst) => put_off(&invocation, &joined.channel),
        // A second call, or one in a forked child, must not end the MPI that the merge needs.
        _ if !PUT_OFF.load(SeqCst).is_null() => SUCCESS,
        _ => guard::cover(|| invocation.forward()),
    };
    if is_programs { invocation.record_as(finalize) } else { finalize() }
}

fn put_off(invocation: &Invocation, channel: &Channel) -> c_int {
    let library = invocation.library;
    // Without the guard: what the callbacks do is the program's own work.
    run_callbacks(library);
    let all_can_merge = unrecorded(|| {
        let can_merge = !MEASUREMENT_IS_OVER.load(SeqCst);
        let all_can_merge = channel.all_agree(can_merge) == Ok(true);
        guard::cover(|| detach_buffers(library));
        all_can_merge
    });
    if !all_can_merge {
        return guard::cover(|| {
            channel.close();
            invocation.forward()
        });
    }
    PUT_OFF.store(invocation.real.as_ptr(), SeqCst);
    job::allow_collective_finish();
    if let Some(&finish) = FINISH.get() {
        // SAFETY: our library is never unloaded. The latest handler runs first, so before MPI's.
        unrecorded(|| unsafe { libc::atexit(finish) });
    }
    SUCCESS
}

/// Also takes the program's error handlers away, which may be gone when the real call comes.
fn run_callbacks(library: &Library) {
    let handles = &library.handles;
    // Open MPI 5, the first with sessions, leaves the attributes of `MPI_COMM_WORLD` alone.
    let spares_world = library.is_open_mpi() && next_definition(c"PMPI_Session_init").is_some();
    for communicator in [handles.comm_self, handles.comm_world] {
        // SAFETY: both handles are predefined.
        unsafe { (library.calls.comm_set_errhandler)(communicator, handles.errors_return) };
        if communicator == handles.comm_self || !spares_world {
            attributes::delete_all(library, communicator);
        }
    }
}

/// The program may free its buffers for `MPI_Bsend` now. Where it has none, the error is returned.
fn detach_buffers(library: &Library) {
    let (mut address, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the results have room for either width, and the handles are predefined.
    unsafe {
        (library.calls.buffer_detach)(&mut address, &mut size);
        if let Some(detach) = library.calls.comm_detach_buffer {
            detach(library.handles.comm_self, &mut address, &mut size);
            detach(library.handles.comm_world, &mut address, &mut size);
        }
    }
}

/// `MPI_Finalized`.
pub fn is_finalized(invocation: &Invocation) -> c_int {
    let code = invocation.forward();
    if code == SUCCESS && !PUT_OFF.load(SeqCst).is_null() {
        // SAFETY: MPI has just written to the flag.
        unsafe { *(invocation.arguments().word(0) as *mut c_int) = 1 };
    }
    code
}

pub fn complete_finalize() {
    type Finalize = unsafe extern "C-unwind" fn() -> c_int;
    MEASUREMENT_IS_OVER.store(true, SeqCst);
    let real = NonNull::new(PUT_OFF.swap(ptr::null_mut(), SeqCst));
    if let Some((real, joined)) = real.zip(JOINED.get()) {
        guard::cover(|| {
            joined.channel.close();
            // SAFETY: it is the function that the program called.
            unsafe { transmute::<NonNull<c_void>, Finalize>(real)() }
        });
    }
}
