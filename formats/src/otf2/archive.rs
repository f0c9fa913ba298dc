//! An archive that is open for writing, with libotf2's memory, flushes and errors in our hands.
//!
//! Its files are plain ones, for which the ranks need not talk. So libotf2 is only told whether it
//! is the one that writes the global definitions.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{self, null_mut};

use super::calls::{ArchiveCalls, Code, Object};
use super::numbers::value_type::INT64;

/// What Score-P uses, and so what readers are used to.
const EVENT_CHUNK: u64 = 1 << 20;
pub(super) const SMALLEST_CHUNK: u64 = 256 << 10;

pub(super) struct Archive<'a> {
    pub calls: &'a ArchiveCalls,
    pub object: Object,
    shared: Box<Shared>,
}

/// What the callbacks see.
struct Shared {
    writes_anchor: bool,
    /// Some errors reach only the handler, such as a failed write at the closing of a file.
    first_error: Cell<Code>,
    /// One chunk, which the one open writer has to write out before it gets it again.
    chunk: RefCell<Vec<u8>>,
    is_chunk_taken: Cell<bool>,
}

impl<'a> Archive<'a> {
    /// With a size for the chunks of global definitions, it makes `traces/` and writes the anchor.
    /// Without one it only adds the files of locations to that folder.
    pub fn open(calls: &'a ArchiveCalls, folder: &Path, global: Option<u64>) -> io::Result<Self> {
        const WRITE: u8 = 0;
        const POSIX: u8 = 1;
        const UNCOMPRESSED: u8 = 1;
        let folder = CString::new(folder.as_os_str().as_bytes())?;
        let shared = Box::new(Shared {
            writes_anchor: global.is_some(),
            first_error: 0.into(),
            chunk: RefCell::default(),
            is_chunk_taken: false.into(),
        });
        let data = ptr::from_ref(&*shared).cast_mut().cast();
        let mut archive = Self { calls, object: null_mut(), shared };
        let (name, chunk) = (c"traces".as_ptr(), global.unwrap_or(SMALLEST_CHUNK));
        // SAFETY: the tables are static and laid out as libotf2's, and `data` outlives its use.
        unsafe {
            (calls.Error_RegisterCallback)(Some(note_error), data);
            let open = calls.Archive_Open;
            let object =
                open(folder.as_ptr(), name, WRITE, EVENT_CHUNK, chunk, POSIX, UNCOMPRESSED);
            archive.object = archive.exists(object)?;
            let (flushes, memory) = (ptr::from_ref(&FLUSHES).cast(), ptr::from_ref(&MEMORY).cast());
            archive.check((calls.Archive_SetFlushCallbacks)(object, flushes, data))?;
            archive.check((calls.Archive_SetMemoryCallbacks)(object, memory, data))?;
            let (set, table) = (calls.Archive_SetCollectiveCallbacks, ptr::from_ref(&COLLECTIVES));
            archive.check(set(object, table.cast(), data, null_mut(), null_mut()))?;
        }
        Ok(archive)
    }

    /// Only an archive tells it. This one touches no file.
    pub fn version(calls: &'a ArchiveCalls) -> io::Result<[u8; 3]> {
        let archive = Self::open(calls, ".".as_ref(), None)?;
        let mut version = [0; 3];
        let [major, minor, fix] = &mut version;
        // SAFETY: the archive is open.
        archive.check(unsafe { (calls.Archive_GetVersion)(archive.object, major, minor, fix) })?;
        archive.close().map(|()| version)
    }

    /// After an error the archive must be dropped instead, which leaks it: libotf2 3.0 frees the
    /// buffer of a file twice if it is closed after a failed write.
    pub fn close(self) -> io::Result<()> {
        // SAFETY: the archive is open, and is not used again.
        self.check(unsafe { (self.calls.Archive_Close)(self.object) })
    }

    /// Fails if this call or any before it has.
    #[inline(always)]
    pub fn check(&self, code: Code) -> io::Result<()> {
        if code | self.shared.first_error.get() == 0 { Ok(()) } else { Err(self.error(code)) }
    }

    pub fn exists(&self, object: Object) -> io::Result<Object> {
        if object.is_null() { Err(self.error(-1)) } else { Ok(object) }
    }

    #[cold]
    fn error(&self, code: Code) -> io::Error {
        let cause = Some(self.shared.first_error.get()).filter(|&it| it != 0).unwrap_or(code);
        // SAFETY: it has a static text for any number.
        let text = unsafe { CStr::from_ptr((self.calls.Error_GetDescription)(cause)) };
        io::Error::other(text.to_string_lossy())
    }
}

impl Drop for Archive<'_> {
    fn drop(&mut self) {
        // SAFETY: without a handler, libotf2 prints its errors again.
        unsafe { (self.calls.Error_RegisterCallback)(None, null_mut()) };
    }
}

/// # Safety
/// It is what [`Archive::open`] passed with a callback.
unsafe fn shared<'a>(data: Object) -> &'a Shared {
    // SAFETY: as the caller says.
    unsafe { &*data.cast() }
}

unsafe extern "C" fn note_error(
    data: Object,
    _file: *const c_char,
    _line: u64,
    _function: *const c_char,
    code: Code,
    _format: *const c_char,
    _arguments: Object,
) -> Code {
    // SAFETY: libotf2 passes back our pointer.
    let first = unsafe { &shared(data).first_error };
    // Warnings are negative.
    if first.get() == 0 && code > 0 {
        first.set(code);
    }
    code
}

/// Without a second callback, libotf2 does not record its flushes as events.
#[repr(C)]
struct Flushes(extern "C" fn(Object, u8, u64, Object, bool) -> u8, Option<extern "C" fn()>);

static FLUSHES: Flushes = Flushes(always_flush, None);

extern "C" fn always_flush(_: Object, _: u8, _: u64, _: Object, _: bool) -> u8 {
    1
}

#[repr(C)]
struct Memory(
    unsafe extern "C" fn(Object, u8, u64, *mut Object, u64) -> Object,
    unsafe extern "C" fn(Object, u8, u64, *mut Object, bool),
);

static MEMORY: Memory = Memory(lend_chunk, take_chunk_back);

unsafe extern "C" fn lend_chunk(data: Object, _: u8, _: u64, _: *mut Object, size: u64) -> Object {
    // SAFETY: libotf2 passes back our pointer.
    let shared = unsafe { shared(data) };
    let mut chunk = shared.chunk.borrow_mut();
    if shared.is_chunk_taken.replace(true) || chunk.try_reserve_exact(size as usize).is_err() {
        return null_mut();
    }
    chunk.as_mut_ptr().cast()
}

unsafe extern "C" fn take_chunk_back(data: Object, _: u8, _: u64, _: *mut Object, _: bool) {
    // SAFETY: libotf2 passes back our pointer.
    unsafe { shared(data) }.is_chunk_taken.set(false);
}

type Query = unsafe extern "C" fn(Object, Object, *mut u32) -> c_int;

#[repr(C)]
struct Collectives {
    release: Option<extern "C" fn()>,
    size: Query,
    rank: Query,
    local_communicators: [Option<extern "C" fn()>; 2],
    barrier: extern "C" fn() -> c_int,
    broadcast: unsafe extern "C" fn(Object, Object, *mut c_void, u32, u8, u32) -> c_int,
    gathers_and_scatters: [extern "C" fn() -> c_int; 4],
}

static COLLECTIVES: Collectives = Collectives {
    release: None,
    size: tell_size,
    rank: tell_rank,
    local_communicators: [None; 2],
    barrier: refuse,
    broadcast: tell_success,
    gathers_and_scatters: [refuse; 4],
};

unsafe extern "C" fn tell_size(_: Object, _: Object, size: *mut u32) -> c_int {
    // SAFETY: libotf2 passes a place for the answer.
    unsafe { size.write(2) };
    0
}

unsafe extern "C" fn tell_rank(data: Object, _: Object, rank: *mut u32) -> c_int {
    // SAFETY: libotf2 passes back our pointer, and a place for the answer.
    unsafe { rank.write((!shared(data).writes_anchor).into()) };
    0
}

/// All that libotf2 broadcasts is whether the folder could be made, as an error code.
unsafe extern "C" fn tell_success(
    data: Object,
    _: Object,
    code: *mut c_void,
    count: u32,
    value_type: u8,
    _: u32,
) -> c_int {
    // SAFETY: libotf2 passes back our pointer, and a place for one value of that type.
    unsafe {
        match (count, value_type) {
            _ if shared(data).writes_anchor => {}
            (1, INT64) => code.cast::<i64>().write(0),
            _ => return refuse(),
        }
    }
    0
}

extern "C" fn refuse() -> c_int {
    1
}
