//! Regions, and the guards that end their visits. A guard stays on its thread.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::BitOr;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::library::{Library, c_string, library};

/// Enters a [`Region`] that has this place in the source, and returns the guard.
///
/// ```
/// # use tactus_api::{Kind, region};
/// let _setup = region!("setup");
/// let _step = region!("step", Kind::LOOP | Kind::DYNAMIC);
/// ```
#[macro_export]
macro_rules! region {
    ($name:expr $(,)?) => {
        $crate::region!($name, $crate::Kind::COMMON)
    };
    ($name:expr, $kind:expr $(,)?) => {{
        static REGION: $crate::Region = $crate::Region::new($name).at(file!(), line!());
        REGION.enter_as($kind)
    }};
}

/// What a region is. Kinds combine with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind(u32);

impl Kind {
    /// None of the others.
    pub const COMMON: Self = Self(0);
    /// A whole function.
    pub const FUNCTION: Self = Self(1);
    /// A loop.
    pub const LOOP: Self = Self(2);
    /// Its visits are kept apart in the profile.
    pub const DYNAMIC: Self = Self(4);
    /// A phase of the program.
    pub const PHASE: Self = Self(8);
}

impl BitOr for Kind {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A piece of the program, for a `static`. It is defined at its first use.
#[derive(Debug)]
pub struct Region {
    name: &'static str,
    file: &'static str,
    line: u32,
    group: Option<&'static str>,
    handle: AtomicPtr<c_void>,
}

impl Region {
    /// One with no place in the source.
    pub const fn new(name: &'static str) -> Self {
        Self { name, file: "", line: 0, group: None, handle: AtomicPtr::new(ptr::null_mut()) }
    }

    /// Gives it a place in the source.
    pub const fn at(self, file: &'static str, line: u32) -> Self {
        Self { file, line, ..self }
    }

    /// Puts it into a group, which the profile shows as the paradigm `user:GROUP`.
    pub const fn in_group(self, group: &'static str) -> Self {
        Self { group: Some(group), ..self }
    }

    /// Begins a visit.
    #[inline]
    pub fn enter(&self) -> Visit {
        self.enter_as(Kind::COMMON)
    }

    /// Begins a visit. The first fixes the region's kind.
    #[inline]
    pub fn enter_as(&self, kind: Kind) -> Visit {
        let found = self.find(kind);
        // SAFETY: the handle is that library's.
        Visit(found.inspect(|&(library, handle)| unsafe { (library.enter)(handle) }))
    }

    /// Marks a point that the thread's trace can go back to.
    pub fn rewind_point(&self) -> RewindPoint {
        let found = self.find(Kind::COMMON);
        // SAFETY: the handle is that library's.
        let found = found.inspect(|&(library, handle)| unsafe { (library.rewind_enter)(handle) });
        RewindPoint { found, discards: false }
    }

    #[inline]
    fn find(&self, kind: Kind) -> Found {
        let library = library()?;
        let known = self.handle.load(Acquire);
        let handle = if known.is_null() { self.define(library, kind) } else { known };
        (!handle.is_null()).then_some((library, handle))
    }

    #[cold]
    fn define(&self, library: &Library, kind: Kind) -> *mut c_void {
        let (name, file, mut handle) = (c_string(self.name), c_string(self.file), ptr::null_mut());
        // SAFETY: the strings outlive the calls, and the handle is initial and then the library's.
        unsafe {
            (library.init)(&mut handle, 0, 0, name.as_ptr(), kind.0, file.as_ptr(), self.line);
            self.group.inspect(|group| (library.set_group)(handle, c_string(group).as_ptr()));
        }
        self.handle.store(handle, Release);
        handle
    }
}

type Found = Option<(&'static Library, *mut c_void)>;

/// A visit of a [`Region`], which ends when this is dropped.
#[must_use = "the visit ends when this is dropped"]
pub struct Visit(Found);

impl Drop for Visit {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the handle is that library's.
        self.0.inspect(|&(library, handle)| unsafe { (library.end)(handle) });
    }
}

/// A point in the thread's trace. Dropping it keeps the events since then.
#[must_use = "the point is given up when this is dropped"]
pub struct RewindPoint {
    found: Found,
    discards: bool,
}

impl RewindPoint {
    /// Drops the thread's events since the point from the trace. The profile keeps them.
    pub fn rewind(mut self) {
        self.discards = true;
    }
}

impl Drop for RewindPoint {
    fn drop(&mut self) {
        // SAFETY: the handle is that library's.
        self.found.inspect(|&(it, handle)| unsafe { (it.rewind_end)(handle, self.discards) });
    }
}

/// Begins a visit of the region with this name, which may be made at run time.
pub fn enter(name: &str) -> NamedVisit {
    enter_as(name, Kind::COMMON)
}

/// As [`enter`]. A name's first visit fixes its kind.
pub fn enter_as(name: &str, kind: Kind) -> NamedVisit {
    let name = library().map(|library| {
        // SAFETY: each string comes with its length.
        unsafe { (library.begin_by_name)(name.as_ptr(), &kind.0, "".as_ptr(), &0, name.len(), 0) };
        name.into()
    });
    NamedVisit { name, on_its_thread: PhantomData }
}

/// A visit from [`enter`], which ends when this is dropped.
#[must_use = "the visit ends when this is dropped"]
pub struct NamedVisit {
    name: Option<Box<str>>,
    on_its_thread: PhantomData<*const ()>,
}

impl Drop for NamedVisit {
    fn drop(&mut self) {
        if let (Some(library), Some(name)) = (library(), &self.name) {
            // SAFETY: the string comes with its length.
            unsafe { (library.end_by_name)(name.as_ptr(), name.len()) };
        }
    }
}
