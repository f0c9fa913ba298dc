//! One call of the program's, on its way to the real function.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;
use std::sync::OnceLock;

use tactus_core::definitions::define_region;
use tactus_core::{Call, Thread, with_thread};
use tactus_sdk::RegionId;

use crate::arguments::{Arguments, Position};
use crate::generated::{COUNT, FUNCTIONS};
use crate::groups;
use crate::library::Library;

static REGIONS: [OnceLock<RegionId>; COUNT] = [const { OnceLock::new() }; COUNT];

/// Makes a call a visit to its function's region, if its groups are on. `afterwards` runs inside
/// the visit, unless the thread cannot record.
#[inline(always)]
pub fn visit(
    index: usize,
    stack_pointer: usize,
    call: impl FnOnce() -> c_int,
    afterwards: impl FnOnce(&mut Thread, c_int),
) -> c_int {
    let function = &FUNCTIONS[index];
    let enter = |thread: &mut Thread| {
        let region = REGIONS[index].get_or_init(|| define_region(function.region()));
        thread.enter(*region, stack_pointer)
    };
    let visit = if groups::are_enabled(function.groups) { with_thread(enter) } else { None };
    let code = call();
    with_thread(|thread| {
        afterwards(thread, code);
        if let Some(visit) = visit {
            thread.exit(visit);
        }
    });
    code
}

/// A call to an MPI that we know.
pub struct Invocation<'a> {
    call: &'a mut Call,
    index: usize,
    pub real: NonNull<c_void>,
    pub library: &'static Library,
}

impl<'a> Invocation<'a> {
    /// # Safety
    /// The call and `real` are both of the function at this index, and that function's own
    /// semantics are given the result.
    #[inline(always)]
    pub unsafe fn new(
        call: &'a mut Call,
        index: usize,
        real: NonNull<c_void>,
        library: &'static Library,
    ) -> Self {
        Self { call, index, real, library }
    }

    #[inline(always)]
    pub fn arguments(&self) -> Arguments<'_> {
        // SAFETY: the semantics have their positions from the function's row.
        unsafe { Arguments::new(self.call, self.library) }
    }

    #[inline(always)]
    pub fn is_recorded(&self) -> bool {
        groups::are_enabled(FUNCTIONS[self.index].groups)
    }

    /// Has MPI fill `room` if the program ignores the statuses. Returns where they will be.
    ///
    /// # Safety
    /// The room is large enough, and lasts until the call has returned.
    #[inline(always)]
    pub unsafe fn require_statuses(&mut self, position: Position, room: *mut u8) -> *const u8 {
        let given = self.arguments().word(position);
        if given != self.library.abi.status_ignore {
            return given as *const u8;
        }
        // SAFETY: the position is from the function's row.
        unsafe { self.call.set_argument(position.into(), room as usize) };
        room
    }

    /// Calls the real function.
    #[inline(always)]
    pub fn forward(&self) -> c_int {
        // SAFETY: as promised to `new`.
        unsafe { self.call.forward(self.real, FUNCTIONS[self.index].arity.into()) as c_int }
    }

    /// Makes the call as a visit, and passes its result to `afterwards` inside that visit.
    #[inline(always)]
    pub fn record_and(self, afterwards: impl FnOnce(&mut Thread, Arguments, c_int)) -> c_int {
        visit(
            self.index,
            self.call.stack_pointer(),
            || self.forward(),
            |thread, code| afterwards(thread, self.arguments(), code),
        )
    }

    /// Runs something as the call's visit, whether or not the thread can record.
    pub fn record_as(&self, work: impl FnOnce() -> c_int) -> c_int {
        visit(self.index, self.call.stack_pointer(), work, |_, _| {})
    }
}
