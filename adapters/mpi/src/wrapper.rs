//! Where every exported MPI function arrives.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::OnceLock;

use tactus_core::{Call, next_definition, unrecorded, warn_job};

use crate::function::{Function, Semantics};
use crate::generated::{COUNT, FUNCTIONS};
use crate::invocation::{self, Invocation};
use crate::library::{Library, SUCCESS};
use crate::{bindings, guard, lifecycle, requests};

/// An error class in every interface: `MPI_ERR_OTHER`, or `MPI_ERR_INTERN` in MPICH's.
pub const FAILURE: c_int = 16;

/// What stands behind one exported name.
struct Target {
    real: NonNull<c_void>,
    library: Option<&'static Library>,
    /// Calls from this code are not the program's.
    foreign_callers: Option<&'static [Range<usize>; 2]>,
}

// SAFETY: the pointer is to code.
unsafe impl Send for Target {}
// SAFETY: as above.
unsafe impl Sync for Target {}

static TARGETS: [OnceLock<Target>; 2 * COUNT] = [const { OnceLock::new() }; 2 * COUNT];

/// # Safety
/// The call is to the export with this number, as `table!` gives it.
pub unsafe extern "C-unwind" fn handle(export: u32, call: &mut Call) -> usize {
    let (export, index) = (export as usize, export as usize / 2);
    let function = &FUNCTIONS[index];
    let Some(target) = TARGETS[export].get().or_else(|| find_target(export)) else {
        // SAFETY: the call is to this function.
        return unsafe { answer_without_mpi(function, call) } as usize;
    };
    let (stack_pointer, caller) = (call.stack_pointer(), call.return_address());
    let is_programs = !guard::is_nested(call)
        && !target.foreign_callers.is_some_and(|code| code.iter().any(|it| it.contains(&caller)));

    let Some(library) = target.library else {
        // SAFETY: both are the same function.
        let forward = || unsafe { call.forward(target.real, function.arity.into()) } as c_int;
        let record = || invocation::visit(index, stack_pointer, forward, |_, _| {});
        return if is_programs { guard::hold(stack_pointer, caller, record) } else { forward() }
            as usize;
    };
    // SAFETY: all belong to the export.
    let invocation = unsafe { Invocation::new(call, index, target.real, library) };
    let code = match &function.semantics {
        Semantics::Finalize => lifecycle::finalize(invocation, is_programs),
        semantics if is_programs => {
            guard::hold(stack_pointer, caller, || run(semantics, invocation))
        }
        semantics => run_unrecorded(semantics, &invocation),
    };
    code as usize
}

#[inline(always)]
fn run(semantics: &Semantics, invocation: Invocation) -> c_int {
    match semantics {
        Semantics::Plain if !invocation.is_recorded() => invocation.forward(),
        Semantics::Plain => invocation.record_and(|_, _, _| {}),
        Semantics::Message(message) => message.run(invocation),
        Semantics::Collective(collective) => collective.run(invocation),
        Semantics::OtherRequest(mode) => requests::create(invocation, *mode),
        Semantics::Start(requests) => requests::start(invocation, *requests),
        Semantics::Completion(completion) => completion.run(invocation),
        Semantics::FreeRequest => requests::free(invocation),
        Semantics::Init => invocation.record_as(|| lifecycle::init(&invocation)),
        Semantics::SetAttribute => invocation.record_as(|| lifecycle::set_attribute(&invocation)),
        _ => invocation.record_as(|| run_unrecorded(semantics, &invocation)),
    }
}

/// What is due for every call, also one from a callback or another tool.
fn run_unrecorded(semantics: &Semantics, invocation: &Invocation) -> c_int {
    match semantics {
        Semantics::IsFinalized => lifecycle::is_finalized(invocation),
        Semantics::DeleteAttribute => lifecycle::delete_attribute(invocation),
        Semantics::InitSession => {
            requests::expect_sessions();
            invocation.forward()
        }
        _ => invocation.forward(),
    }
}

/// A miss is not remembered, because the program may yet load MPI.
#[cold]
fn find_target(export: usize) -> Option<&'static Target> {
    unrecorded(|| {
        let (function, is_profiling) = (&FUNCTIONS[export / 2], export % 2 == 1);
        let real = next_definition(function.symbol(is_profiling))?;
        let library = Library::behind(real);
        let foreign_callers =
            is_profiling.then(|| bindings::calling_for_itself(function)).flatten();
        let foreign_callers = foreign_callers.map(|code| &*Box::leak(Box::new(code)));
        Some(TARGETS[export].get_or_init(|| Target { real, library, foreign_callers }))
    })
}

/// The program found the function, by `dlsym` or a weak reference, only because we export it.
///
/// # Safety
/// The call is to this function.
#[cold]
unsafe fn answer_without_mpi(function: &Function, call: &Call) -> c_int {
    if let Semantics::IsInitialized | Semantics::IsFinalized = function.semantics {
        // SAFETY: the one argument of both is a pointer to a flag.
        if let Some(flag) = unsafe { (call.argument(0) as *mut c_int).as_mut() } {
            *flag = 0;
            return SUCCESS;
        }
    }
    unrecorded(|| {
        let name = function.name();
        warn_job(&format!(
            "{name} was called, but no loaded library defines it, so it fails; \
             link the program to an MPI that has it"
        ));
    });
    FAILURE
}
