//! Making a new thread announce itself before it runs the program's code.

use std::ffi::c_int;
use std::mem::transmute;
use std::sync::Arc;

use tactus_core::{Call, unrecorded};

use crate::calls::Convention;
use crate::lives::Life;

type Routine = unsafe extern "C-unwind" fn(usize) -> usize;

/// The argument of a thread of C's.
struct Start {
    life: Arc<Life>,
    routine: Routine,
    argument: usize,
}

/// libstdc++'s `std::thread::_State`, around the program's.
#[repr(C)]
struct State {
    methods: &'static Methods,
    inner: *mut State,
    life: Arc<Life>,
}

#[repr(C)]
struct Methods {
    /// libstdc++ only ever deletes a state.
    destroy: unsafe extern "C-unwind" fn(*mut State),
    delete: unsafe extern "C-unwind" fn(*mut State),
    run: unsafe extern "C-unwind" fn(*mut State),
}

static METHODS: Methods = Methods { destroy: delete_state, delete: delete_state, run: run_state };

/// Changes what the thread will run. Returns whether it is detached from the start.
///
/// # Safety
/// It is a call of `pthread_create`, or of `std::thread::_M_start_thread` if that is the convention.
pub unsafe fn begin_through_us(call: &mut Call, convention: Convention, life: &Arc<Life>) -> bool {
    unsafe extern "C" {
        fn pthread_attr_getdetachstate(attributes: usize, state: *mut c_int) -> c_int;
    }
    // SAFETY: as the caller says. The method gets its `unique_ptr` by address.
    unrecorded(|| unsafe {
        let life = life.clone();
        if convention != Convention::C {
            let state = call.argument(1) as *mut *mut State;
            *state = Box::into_raw(Box::new(State { methods: &METHODS, inner: *state, life }));
            return false;
        }
        let routine = transmute::<usize, Routine>(call.argument(2));
        let start = Box::new(Start { life, routine, argument: call.argument(3) });
        call.set_argument(2, run_routine as Routine as usize);
        call.set_argument(3, Box::into_raw(start) as usize);
        let mut state = libc::PTHREAD_CREATE_JOINABLE;
        if call.argument(1) != 0 {
            pthread_attr_getdetachstate(call.argument(1), &mut state);
        }
        state == libc::PTHREAD_CREATE_DETACHED
    })
}

/// # Safety
/// [`begin_through_us`] has changed this call, and it has returned.
pub unsafe fn release(call: &Call, convention: Convention, life: Arc<Life>, succeeded: bool) {
    if !succeeded && convention == Convention::C {
        // SAFETY: no thread has got it.
        drop(unsafe { Box::from_raw(call.argument(3) as *mut Start) });
    }
    life.release();
}

unsafe extern "C-unwind" fn run_routine(start: usize) -> usize {
    let start = start as *mut Start;
    // SAFETY: the thread owns it, and the routine is the one that the program gave.
    unsafe {
        (*start).life.begin();
        let (routine, argument) = ((*start).routine, (*start).argument);
        unrecorded(|| drop(Box::from_raw(start)));
        routine(argument)
    }
}

unsafe extern "C-unwind" fn run_state(state: *mut State) {
    // SAFETY: libstdc++ passes our state, and the inner one begins with its methods.
    unsafe {
        (*state).life.begin();
        let inner = (*state).inner;
        ((*inner).methods.run)(inner);
    }
}

unsafe extern "C-unwind" fn delete_state(state: *mut State) {
    // SAFETY: as in `run_state`, and this is its last use.
    unsafe {
        let inner = (*state).inner;
        unrecorded(|| drop(Box::from_raw(state)));
        ((*inner).methods.delete)(inner);
    }
}
