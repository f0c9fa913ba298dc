//! Tells the program's calls from those that MPI, or another tool, makes inside them.
//!
//! An error handler may leave by `longjmp`, and then nothing releases the guard. So it counts as
//! held only from deeper on the stack, and while two words of the holder's frames are unchanged.

use std::cell::Cell;
use std::ptr;

use tactus_core::Call;

/// A call from further down than this is taken to be on another stack.
const DEEPEST: usize = 1 << 20;

thread_local! {
    static HOLDER: Cell<Holder> = const { Cell::new(Holder::NONE) };
}

#[derive(Clone, Copy)]
struct Holder {
    /// Where a word in the holder's frame holds the complement of its own address.
    mark: usize,
    /// Where the holder's return address is, or `mark` again.
    witness: usize,
    witnessed: usize,
}

impl Holder {
    const NONE: Self = Self { mark: 0, witness: 0, witnessed: 0 };
}

/// Whether the call is made inside another that holds the guard.
#[inline(always)]
pub fn is_nested(call: &Call) -> bool {
    is_held_above(call.stack_pointer())
}

#[inline(always)]
fn is_held_above(stack_pointer: usize) -> bool {
    let holder = HOLDER.get();
    // SAFETY: both words are on this thread's stack, a little above the live frames.
    let word = |address| unsafe { ptr::with_exposed_provenance::<usize>(address).read_volatile() };
    holder.mark.wrapping_sub(stack_pointer) < DEEPEST
        && word(holder.mark) == !holder.mark
        && word(holder.witness) == holder.witnessed
}

/// Holds the guard during the work for a call of the program's.
#[inline(always)]
pub fn hold<R>(stack_pointer: usize, return_address: usize, work: impl FnOnce() -> R) -> R {
    hold_with(Some((stack_pointer, return_address)), work)
}

/// Holds the guard, unless it is held already, during MPI calls of our own.
pub fn cover<R>(work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn is_held() -> bool {
        let here = 0usize;
        is_held_above(ptr::from_ref(&here).addr())
    }
    if is_held() { work() } else { hold_with(None, work) }
}

#[inline(always)]
fn hold_with<R>(witness: Option<(usize, usize)>, work: impl FnOnce() -> R) -> R {
    struct Release(*const Cell<Holder>);
    impl Drop for Release {
        #[inline(always)]
        fn drop(&mut self) {
            // SAFETY: the variable has no destructor, and lasts as long as its thread.
            unsafe { (*self.0).set(Holder::NONE) };
        }
    }
    let word = Cell::new(0usize);
    let mark = word.as_ptr().expose_provenance();
    word.set(!mark);
    let (witness, witnessed) = witness.unwrap_or((mark, !mark));
    let _release = HOLDER.with(|holder| {
        holder.set(Holder { mark, witness, witnessed });
        Release(holder)
    });
    work()
}
