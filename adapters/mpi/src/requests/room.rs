//! Room for what a call on requests would lose: the handles that it overwrites, and the statuses
//! that the program ignores.

use std::cell::UnsafeCell;
use std::mem::{ManuallyDrop, MaybeUninit};

use tactus_core::unrecorded;

use super::Requests;
use super::shared::with_open;
use crate::abi::{Handle, MAX_STATUS_SIZE};
use crate::arguments::Arguments;

const WORDS_PER_REQUEST: usize = 1 + MAX_STATUS_SIZE / size_of::<u64>();
/// Enough for a halo exchange with 26 neighbours.
const REQUESTS_ON_STACK: usize = 64;

/// The handles come first, and then the statuses.
pub(super) struct Room {
    requests: usize,
    on_stack: UnsafeCell<MaybeUninit<[u64; REQUESTS_ON_STACK * WORDS_PER_REQUEST]>>,
    /// Lost if an error handler leaves the call by a jump or an exception.
    borrowed: Option<ManuallyDrop<Vec<u64>>>,
}

impl Room {
    #[inline(always)]
    pub fn new(requests: usize) -> Self {
        let borrowed = (requests > REQUESTS_ON_STACK).then(|| ManuallyDrop::new(borrow(requests)));
        Self { requests, on_stack: UnsafeCell::new(MaybeUninit::uninit()), borrowed }
    }

    /// Copies the handles as they are now. Called once.
    #[inline(always)]
    pub fn remember(&self, requests: Requests, arguments: Arguments) -> &[Handle] {
        let handles = self.start().cast::<Handle>();
        // SAFETY: there is a word for each handle, and each is written before it is read.
        unsafe {
            for index in 0..self.requests {
                handles.add(index).write(requests.get(arguments, index));
            }
            std::slice::from_raw_parts(handles, self.requests)
        }
    }

    /// Room for a status for each request, and for one at least.
    #[inline(always)]
    pub fn statuses(&self) -> *mut u8 {
        self.start().wrapping_add(self.requests).cast()
    }

    #[inline(always)]
    pub fn give_back(self) {
        if let Some(words) = self.borrowed {
            unrecorded(|| with_open(|open| open.spare_room.push(ManuallyDrop::into_inner(words))));
        }
    }

    #[inline(always)]
    fn start(&self) -> *mut u64 {
        self.borrowed.as_ref().map_or(self.on_stack.get().cast(), |it| it.as_ptr().cast_mut())
    }
}

fn borrow(requests: usize) -> Vec<u64> {
    unrecorded(|| {
        let mut words = with_open(|open| open.spare_room.pop()).unwrap_or_default();
        words.reserve(requests * WORDS_PER_REQUEST);
        words
    })
}
