//! The measurement's own heap.
//!
//! A first visit can happen inside a signal handler, or inside the program's `malloc`, so we never
//! use that.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use dlmalloc::Dlmalloc;

pub(crate) struct Allocator {
    usual: Heap,
    /// For the finish, if a signal handler calls `exit` while its thread is inside the usual heap.
    spare: Heap,
    /// The usual heap will never be unlocked. Blocks of both are around, so none is freed any more.
    abandoned: AtomicBool,
}

struct Heap {
    /// The thread that is inside, or 0.
    holder: AtomicUsize,
    blocks: UnsafeCell<Dlmalloc>,
}

// SAFETY: `holder` is a lock on `blocks`.
unsafe impl Sync for Heap {}

impl Heap {
    const fn new() -> Self {
        Self { holder: AtomicUsize::new(0), blocks: UnsafeCell::new(Dlmalloc::new()) }
    }

    /// Gives up, and says so in `abandoned`, if the calling thread was interrupted in here.
    fn with<R>(&self, abandoned: &AtomicBool, work: impl FnOnce(&mut Dlmalloc) -> R) -> Option<R> {
        // SAFETY: it only reads the thread's own pointer.
        let this_thread = unsafe { libc::pthread_self() } as usize;
        while !abandoned.load(Relaxed) {
            match self.holder.compare_exchange(0, this_thread, Acquire, Relaxed) {
                Ok(_) => {
                    // SAFETY: we hold the lock.
                    let result = work(unsafe { &mut *self.blocks.get() });
                    self.holder.store(0, Release);
                    return Some(result);
                }
                Err(holder) if holder == this_thread => abandoned.store(true, Relaxed),
                Err(_) => std::thread::yield_now(),
            }
        }
        None
    }
}

impl Allocator {
    pub const fn new() -> Self {
        Self { usual: Heap::new(), spare: Heap::new(), abandoned: AtomicBool::new(false) }
    }

    fn with_either(&self, allocate: impl Fn(&mut Dlmalloc) -> *mut u8) -> *mut u8 {
        let block = self.usual.with(&self.abandoned, &allocate);
        block.or_else(|| self.spare.with(&AtomicBool::new(false), &allocate)).unwrap_or_default()
    }
}

// SAFETY: `Dlmalloc` has the same contract, and gets back only blocks of its own.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see the block's comment.
        self.with_either(|heap| unsafe { heap.malloc(layout.size(), layout.align()) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see the block's comment.
        self.usual.with(&self.abandoned, |heap| unsafe {
            heap.free(block, layout.size(), layout.align())
        });
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see the block's comment. A copy takes no more than both blocks hold.
        unsafe {
            let resize =
                |heap: &mut Dlmalloc| heap.realloc(block, layout.size(), layout.align(), size);
            self.usual.with(&self.abandoned, resize).unwrap_or_else(|| {
                let copy = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !copy.is_null() {
                    copy.copy_from_nonoverlapping(block, layout.size().min(size));
                }
                copy
            })
        }
    }
}
