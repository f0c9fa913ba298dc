//! The memory that a plugin hands over for the host to free.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::super::witness::{self, violation};

/// Blocks are freed only at the end, so an address that comes twice is not a new block.
#[derive(Default)]
pub struct Blocks(Mutex<BTreeMap<usize, Option<String>>>);

impl Blocks {
    /// Marks a block of the host's own, which the plugin must not hand back.
    pub fn lend(&self, address: usize) {
        self.0.lock().expect("a panic ends the child").insert(address, None);
    }

    pub fn adopt(&self, address: usize, what: &str) {
        let mut blocks = self.0.lock().expect("a panic ends the child");
        let origin = if is_static(address) {
            "static memory"
        } else if is_on_stack(address) {
            "on the stack"
        } else if !address.is_multiple_of(align_of::<usize>()) {
            "not the start of a block"
        } else if blocks.insert(address, Some(what.into())).is_some() {
            "a block that the host owns already"
        } else {
            return;
        };
        violation(format!("{what} is {origin}; the host frees it, so take a new one from malloc"));
    }

    /// Frees them after the plugin's last call, in which it may wrongly free them itself.
    pub fn free_after(self, finalize: impl FnOnce()) {
        let blocks = self.0.into_inner().expect("a panic ends the child");
        // `free` writes there, whereas a second `free` goes unnoticed if the block is in use again.
        let first_word = |address: usize, what: &str| {
            // SAFETY: the contract gives the block to the host, and none is shorter than a word.
            let read = || unsafe { (address as *const usize).read_volatile() };
            witness::during(&format!("the host's reading of {what} (freed already?)"), read)
        };
        let owned = blocks.into_iter().filter_map(|(address, what)| Some((address, what?)));
        let owned: Vec<_> = owned.map(|(at, what)| (at, first_word(at, &what), what)).collect();
        finalize();
        let (intact, changed): (Vec<_>, Vec<_>) =
            owned.into_iter().partition(|(at, word, what)| first_word(*at, what) == *word);
        for (_, _, what) in changed {
            violation(format!("finalize freed or changed {what}; leave it for the host to free"));
        }
        for (address, _, what) in intact {
            // The C library's own checks end the process on most blocks that are not its own.
            let freeing = format!("the host's free of {what} (not from malloc, or freed twice?)");
            // SAFETY: as above.
            witness::during(&freeing, || unsafe { libc::free(address as *mut _) });
        }
    }
}

fn is_static(address: usize) -> bool {
    // SAFETY: the address is only looked up, and all zeros are a valid `Dl_info`.
    unsafe { libc::dladdr(address as *const _, &mut std::mem::zeroed()) != 0 }
}

fn is_on_stack(address: usize) -> bool {
    thread_local! {
        static STACK: std::ops::Range<usize> = own_stack();
    }
    STACK.with(|stack| stack.contains(&address))
}

fn own_stack() -> std::ops::Range<usize> {
    /// Without a limit, the main thread's stack is said to reach down to the heap.
    const MOST: usize = 64 << 20;
    let (mut lowest, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read only if they were filled in.
    unsafe {
        let mut attributes = std::mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
            libc::pthread_attr_getstack(&attributes, &mut lowest, &mut size);
            libc::pthread_attr_destroy(&mut attributes);
        }
    }
    let top = lowest as usize + size;
    top - size.min(MOST)..top
}
