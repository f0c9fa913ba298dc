//! A location as plugins see it, and the gate that ends their events.

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, compiler_fence};
use std::time::{Duration, Instant};

use tactus_sdk::LocationId;
use tactus_sdk::abi::substrate::{Handle, LocationPtr, TaskHandle, handle_type};

use super::events::Trail;
use super::{handles, plugin};

/// Teams that one thread nests deeper than this share the last handle.
const TEAM_LEVELS: usize = 8;
const LONGEST_WAIT: Duration = Duration::from_secs(2);

static PLACES: boxcar::Vec<Place> = boxcar::Vec::new();
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// What a `struct SCOREP_Location*` points to.
#[repr(align(128))]
pub(super) struct Place {
    /// Its thread is in a plugin, or on the way there.
    is_busy: AtomicBool,
    trail: UnsafeCell<Trail>,
    pub id: LocationId,
    /// Set when plugins are told of the location.
    pub name: OnceLock<&'static CStr>,
    /// The strict metrics at its latest entry or exit.
    pub metrics: UnsafeCell<Vec<u64>>,
    /// A word for each plugin.
    pub data: Box<[AtomicPtr<c_void>]>,
    forks: [Fork; TEAM_LEVELS],
}

/// What the members of a team need from the thread that forked it.
#[derive(Default)]
pub(super) struct Fork {
    pub team: OnceLock<Handle>,
    pub sequence: AtomicU32,
}

// SAFETY: the cells are for the location's own thread until `close`, and then for its caller.
unsafe impl Sync for Place {}

impl Place {
    pub fn create(location: &tactus_sdk::Location) -> &'static Self {
        let mut announcer = handles::announcer();
        // Threads need not arrive in the order of their ids.
        for id in PLACES.count() as u32..=location.id.0 {
            PLACES.push(Self {
                is_busy: false.into(),
                trail: UnsafeCell::default(),
                id: LocationId(id),
                name: OnceLock::new(),
                metrics: UnsafeCell::default(),
                data: plugin::all().iter().map(|_| AtomicPtr::default()).collect(),
                forks: Default::default(),
            });
        }
        let place = &PLACES[location.id.0 as usize];
        place.visit(|_| {
            place.name.get_or_init(|| announcer.string(&location.name).1);
            announcer.announce(handle_type::LOCATION, location.id.0 as usize);
        });
        place
    }

    #[inline(always)]
    pub fn of(id: LocationId) -> Option<&'static Self> {
        PLACES.get(id.0 as usize)
    }

    /// # Safety
    /// The pointer is null, or came from [`pointer`](Self::pointer).
    pub unsafe fn at(pointer: LocationPtr) -> Option<&'static Self> {
        // SAFETY: places are never freed.
        unsafe { pointer.cast::<Self>().as_ref() }
    }

    #[inline(always)]
    pub fn pointer(&self) -> LocationPtr {
        ptr::from_ref(self).cast()
    }

    pub fn pointer_or_null(place: Option<&Self>) -> LocationPtr {
        place.map_or(ptr::null(), Self::pointer)
    }

    /// Its implicit task: an address that is its own, and that nobody reads through.
    pub fn task(&self) -> TaskHandle {
        self.forks.as_ptr().cast_mut().cast()
    }

    pub fn fork(&self, level: usize) -> &Fork {
        &self.forks[level.min(TEAM_LEVELS - 1)]
    }

    /// Lets the location's own thread call plugins, unless they have seen their end.
    #[inline(always)]
    pub fn visit(&self, work: impl FnOnce(&mut Trail)) {
        self.is_busy.store(true, Relaxed);
        // `close` makes this a real fence, so that events need not pay for one.
        compiler_fence(SeqCst);
        if !is_closed() {
            // SAFETY: a location has one thread, which is not recorded while it is here.
            work(unsafe { &mut *self.trail.get() });
        }
        self.is_busy.store(false, Release);
    }
}

#[inline(always)]
pub(super) fn is_closed() -> bool {
    IS_CLOSED.load(Relaxed)
}

/// Those that plugins have been told of, in the order of their ids.
pub(super) fn all() -> impl Iterator<Item = &'static Place> {
    PLACES.iter().map(|(_, place)| place).filter(|place| place.name.get().is_some())
}

fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

/// Cheap now, while the process has one thread.
pub(super) fn prepare_to_close() {
    membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

/// Keeps all threads out of the plugins, and hands over their trails. Returns `None` if one does
/// not come out, or if this has been called before.
pub(super) fn close() -> Option<Vec<(&'static Place, &'static mut Trail)>> {
    if IS_CLOSED.swap(true, SeqCst) {
        return None;
    }
    let pause = || std::thread::sleep(Duration::from_millis(1));
    if !membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
        // No processor holds a store back for that long.
        pause();
    }
    let began = Instant::now();
    while PLACES.iter().any(|(_, place)| place.is_busy.load(Acquire)) {
        if began.elapsed() > LONGEST_WAIT {
            return None;
        }
        pause();
    }
    // SAFETY: no thread is in `visit`'s work or will get there, and this runs once.
    Some(all().map(|place| (place, unsafe { &mut *place.trail.get() })).collect())
}
