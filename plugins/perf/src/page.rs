//! Reading a hardware counter with `rdpmc`, through the page that the kernel keeps for it.

use std::ptr::{self, NonNull};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering, compiler_fence};

use perf_event_open_sys::bindings::perf_event_mmap_page;

use crate::counter::Counter;

const CAN_RDPMC: u64 = 1 << 2;
/// Intel's top-down events share a register of fractions, which only the kernel turns into counts.
const TOP_DOWN_REGISTER: u32 = 1 << 29;
const SIZE: usize = size_of::<perf_event_mmap_page>();

/// A child of `fork` does not inherit the pages.
static IS_CHILD: AtomicBool = AtomicBool::new(false);

extern "C" fn note_fork() {
    IS_CHILD.store(true, Ordering::Relaxed);
}

/// A counter's page.
pub(crate) struct Page {
    mapped: NonNull<perf_event_mmap_page>,
    thread: libc::pthread_t,
}

// SAFETY: The mapping belongs to the process, and `count` checks which thread calls.
unsafe impl Send for Page {}

impl Page {
    /// `None` where that is not allowed. The thread that opened the counter calls this.
    pub fn map(counter: &Counter) -> Option<Self> {
        static WATCH_FORKS: Once = Once::new();
        if cfg!(not(target_arch = "x86_64")) {
            return None;
        }
        // SAFETY: The handler only stores a flag, and the mapping is a new one.
        unsafe {
            WATCH_FORKS.call_once(|| _ = libc::pthread_atfork(None, None, Some(note_fork)));
            let (access, descriptor) = (libc::PROT_READ, counter.descriptor());
            let mapped = libc::mmap(ptr::null_mut(), SIZE, access, libc::MAP_SHARED, descriptor, 0);
            let mapped = NonNull::new(mapped.cast()).filter(|_| mapped != libc::MAP_FAILED)?;
            Some(Self { mapped, thread: libc::pthread_self() })
        }
    }

    /// The count, unless it takes the kernel to tell.
    #[inline]
    pub fn count(&self) -> Option<u64> {
        // SAFETY: Outside a child the page is mapped. The register is this thread's.
        unsafe {
            if IS_CHILD.load(Ordering::Relaxed) || libc::pthread_self() != self.thread {
                return None;
            }
            count_from(self.mapped.as_ptr(), |register| rdpmc(register))
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if !IS_CHILD.load(Ordering::Relaxed) {
            // SAFETY: It was mapped with this size, and nothing else points into it.
            unsafe { libc::munmap(self.mapped.as_ptr().cast(), SIZE) };
        }
    }
}

/// The kernel changes the page only while this thread is interrupted, and then changes `lock`.
///
/// # Safety
/// `page` must be readable.
#[inline]
unsafe fn count_from(
    page: *const perf_event_mmap_page,
    mut read_register: impl FnMut(u32) -> u64,
) -> Option<u64> {
    macro_rules! field {
        ($($name:ident).+) => {
            // SAFETY: The caller vouches for the page, and every field is an integer.
            unsafe { (&raw const (*page).$($name).+).read_volatile() }
        };
    }
    loop {
        let sequence = field!(lock);
        compiler_fence(Ordering::SeqCst);
        let register = field!(index).checked_sub(1)?;
        let unused_bits = 64u32.checked_sub(field!(pmc_width).into()).filter(|&bits| bits < 64)?;
        let is_allowed = field!(__bindgen_anon_1.capabilities) & CAN_RDPMC != 0;
        let is_multiplexed = field!(time_enabled) != field!(time_running);
        if !is_allowed || is_multiplexed || register & TOP_DOWN_REGISTER != 0 {
            return None;
        }
        let signed = (read_register(register) << unused_bits) as i64 >> unused_bits;
        let count = field!(offset).wrapping_add(signed);
        compiler_fence(Ordering::SeqCst);
        if field!(lock) == sequence {
            return Some(count as u64);
        }
    }
}

/// # Safety
/// A counter's page must have named the register, and allowed the instruction.
#[cfg(target_arch = "x86_64")]
#[inline]
unsafe fn rdpmc(register: u32) -> u64 {
    let (low, high): (u32, u32);
    // SAFETY: It is allowed, and writes only these two registers.
    unsafe {
        std::arch::asm!("rdpmc", in("ecx") register, out("eax") low, out("edx") high,
            options(nostack, preserves_flags));
    }
    u64::from(high) << 32 | u64::from(low)
}

#[cfg(not(target_arch = "x86_64"))]
unsafe fn rdpmc(_: u32) -> u64 {
    unreachable!("no page is mapped on this architecture")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page() -> perf_event_mmap_page {
        let mut page = perf_event_mmap_page::default();
        (page.index, page.pmc_width, page.offset) = (3, 48, 1000);
        // SAFETY: Both variants are integers.
        unsafe { page.__bindgen_anon_1.__bindgen_anon_1.set_cap_user_rdpmc(1) };
        page
    }

    fn count(page: &perf_event_mmap_page, value: u64) -> Option<u64> {
        // SAFETY: It is a reference.
        unsafe { count_from(page, |register| if register == 2 { value } else { 0 }) }
    }

    #[test]
    fn the_register_is_sign_extended_and_added_to_the_offset() {
        assert_eq!(count(&page(), 5), Some(1005));
        assert_eq!(count(&page(), (1 << 48) - 5), Some(995));
        assert_eq!(count(&page(), 0xabcd << 48 | 5), Some(1005));
    }

    #[test]
    fn a_reading_that_the_kernel_interrupts_is_repeated() {
        let page = &raw mut *Box::leak(Box::new(page()));
        let mut readings = [77, 5].into_iter();
        // SAFETY: The page lives on, and is reached only through this pointer.
        let count = unsafe {
            count_from(page, |_| {
                ((*page).lock, (*page).offset) = (2, 2000);
                readings.next().unwrap()
            })
        };
        assert_eq!(count, Some(2005));
    }

    #[test]
    fn the_kernel_is_asked_whenever_the_register_does_not_tell() {
        let changes: [fn(&mut perf_event_mmap_page); 5] = [
            |page| page.index = 0,
            |page| page.index = TOP_DOWN_REGISTER + 1,
            |page| page.pmc_width = 0,
            |page| page.time_enabled = 1,
            |page| page.__bindgen_anon_1.capabilities = !CAN_RDPMC,
        ];
        for change in changes {
            let mut page = page();
            change(&mut page);
            assert_eq!(count(&page, 5), None);
        }
    }
}
