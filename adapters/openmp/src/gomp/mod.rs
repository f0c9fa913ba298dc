//! The entry points of GCC's runtime.

mod doacross;
mod entry_points;
mod tasks;
mod teams;
mod worksharing;

use std::ffi::c_void;
use std::ptr::NonNull;

use tactus_core::{Call, Thread};

pub(crate) use entry_points::are_in_use;

use crate::constructs::{Anchor, Construct, Interface, Site};
use crate::groups::Group;

/// A body that the compiler has outlined.
type Body = unsafe extern "C-unwind" fn(data: usize);

/// A call that the program is making, and the runtime's function that it is meant for.
struct Intercepted<'a> {
    call: &'a mut Call,
    real: NonNull<c_void>,
    arity: usize,
}

impl Intercepted<'_> {
    /// 0 if the function has no such argument.
    #[inline(always)]
    fn argument(&self, position: usize) -> usize {
        // SAFETY: the table of entry points gives the arity.
        if position < self.arity { unsafe { self.call.argument(position) } } else { 0 }
    }

    /// Replaces the first arguments.
    ///
    /// # Safety
    /// The function has that many, and they are fit for it.
    #[inline(always)]
    unsafe fn set_arguments<const N: usize>(&mut self, values: [usize; N]) {
        for (position, value) in values.into_iter().enumerate() {
            // SAFETY: as the caller says.
            unsafe { self.call.set_argument(position, value) };
        }
    }

    #[inline(always)]
    fn forward(&self) -> usize {
        // SAFETY: it is the function that the program called.
        unsafe { self.call.forward(self.real, self.arity) }
    }

    /// Enters the construct that the call stands for.
    #[inline(always)]
    fn open(&self, thread: &mut Thread, construct: Construct) {
        self.open_as(thread, construct, Anchor::GccCall);
    }

    #[inline(always)]
    fn open_as(&self, thread: &mut Thread, construct: Construct, anchor: Anchor) {
        thread.unwind(self.call.stack_pointer());
        construct.open(thread, Site { anchor, address: self.call.return_address() });
    }

    /// Makes the call inside a visit of a construct.
    #[inline(always)]
    fn forward_in(&self, group: Group, construct: Construct) -> usize {
        group.record_use(|thread| self.open(thread, construct));
        self.forward_and_close(group, construct)
    }

    #[inline(always)]
    fn forward_and_close(&self, group: Group, construct: Construct) -> usize {
        let result = self.forward();
        group.record(|thread| construct.close(thread, Interface::Gomp));
        result
    }
}
