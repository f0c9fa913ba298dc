//! Reading a call's arguments at the positions that the generated table gives.

use std::ffi::{CStr, c_char, c_int};
use std::ops::Range;

use tactus_core::Call;

use crate::abi::Handle;
use crate::library::Library;

/// A parameter's place in its function's list, counted from 0.
pub type Position = u8;

/// Where a number of elements is: one for all peers or an array, of `int` or of `MPI_Count`.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    /// The call has no count, and takes one element.
    Single,
    Int(Position),
    Large(Position),
    Ints(Position),
    Larges(Position),
}

/// Where a datatype is: one for all peers, or an array.
#[derive(Clone, Copy, PartialEq)]
pub enum Datatype {
    Type(Position),
    Types(Position),
}

/// The arguments that describe a buffer.
#[derive(Clone, Copy)]
pub struct Payload {
    address: Position,
    count: Count,
    datatype: Datatype,
}

impl Payload {
    pub const fn new(address: Position, count: Count, datatype: Datatype) -> Self {
        Self { address, count, datatype }
    }

    /// Whether every peer's part has the same size.
    #[inline(always)]
    pub fn is_uniform(self) -> bool {
        matches!((self.count, self.datatype), (Count::Int(_) | Count::Large(_), Datatype::Type(_)))
    }

    /// Whether the same arguments give the sizes of both.
    #[inline(always)]
    pub fn is_as_large_as(self, other: Self) -> bool {
        (self.count, self.datatype) == (other.count, other.datatype)
    }
}

/// The arguments of a call to an MPI that we know.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    call: &'a Call,
    pub library: &'static Library,
}

#[expect(clippy::undocumented_unsafe_blocks, reason = "each relies on the promise to `new`")]
impl<'a> Arguments<'a> {
    /// # Safety
    /// Only positions from the function's own row are used, each as its type in the standard, and
    /// arrays are read no further than MPI may read them.
    #[inline(always)]
    pub unsafe fn new(call: &'a Call, library: &'static Library) -> Self {
        Self { call, library }
    }

    #[inline(always)]
    pub fn word(self, position: Position) -> usize {
        unsafe { self.call.argument(position.into()) }
    }

    #[inline(always)]
    pub fn int(self, position: Position) -> c_int {
        self.word(position) as c_int
    }

    #[inline(always)]
    pub fn handle(self, position: Position) -> Handle {
        self.library.abi.handle(self.word(position))
    }

    /// An element of an array of `int`. Index 0 also reads what a plain pointer points to.
    #[inline(always)]
    pub fn int_at(self, position: Position, index: usize) -> c_int {
        unsafe { (self.word(position) as *const c_int).add(index).read_unaligned() }
    }

    /// As [`int_at`](Self::int_at), for handles.
    #[inline(always)]
    pub fn handle_at(self, position: Position, index: usize) -> Handle {
        unsafe { self.library.abi.handle_at(self.word(position) as *const u8, index) }
    }

    /// What a pointer that MPI has not checked yet points to.
    pub fn handle_behind(self, position: Position) -> Option<Handle> {
        (self.word(position) != 0).then(|| self.handle_at(position, 0))
    }

    /// As [`handle_behind`](Self::handle_behind), for a file, which is always as wide as a pointer.
    pub fn file_behind(self, position: Position) -> Option<Handle> {
        let variable = self.word(position) as *const usize;
        (!variable.is_null()).then(|| Handle(unsafe { variable.read_unaligned() }))
    }

    /// A string, without its closing zero.
    pub fn text(self, position: Position) -> &'a [u8] {
        let start = self.word(position) as *const c_char;
        if start.is_null() { &[] } else { unsafe { CStr::from_ptr(start) }.to_bytes() }
    }

    /// Whether a buffer's count is not negative, and its datatype is not null.
    #[inline(always)]
    pub fn looks_valid(self, payload: Payload) -> bool {
        let is_counted = match payload.count {
            Count::Int(position) => self.int(position) >= 0,
            Count::Large(position) => self.word(position) as i64 >= 0,
            Count::Single => true,
            Count::Ints(_) | Count::Larges(_) => false,
        };
        let nulls = [Handle(0), self.library.handles.datatype_null];
        is_counted
            && matches!(payload.datatype, Datatype::Type(it) if !nulls.contains(&self.handle(it)))
    }

    #[inline(always)]
    pub fn is_in_place(self, payload: Payload) -> bool {
        self.word(payload.address) == self.library.abi.in_place
    }

    /// The size of the buffer's part for one peer.
    #[inline(always)]
    pub fn bytes_for(self, payload: Payload, peer: usize) -> u64 {
        self.bytes_of(self.count(payload.count, peer), payload.datatype, peer)
    }

    /// The size of the buffer's parts for some peers.
    #[inline(always)]
    pub fn bytes_for_each(self, payload: Payload, peers: Range<usize>) -> u64 {
        let elements = match (payload.count, payload.datatype) {
            (_, Datatype::Types(_)) => {
                return peers
                    .map(|peer| self.bytes_for(payload, peer))
                    .fold(0, u64::saturating_add);
            }
            (Count::Int(_) | Count::Large(_), _) => {
                self.count(payload.count, 0).saturating_mul(peers.len() as u64)
            }
            _ => peers.map(|peer| self.count(payload.count, peer)).fold(0, u64::saturating_add),
        };
        self.bytes_of(elements, payload.datatype, 0)
    }

    #[inline(always)]
    fn count(self, count: Count, peer: usize) -> u64 {
        let count = match count {
            Count::Single => 1,
            Count::Int(position) => self.int(position).into(),
            Count::Large(position) => self.word(position) as i64,
            Count::Ints(position) => self.int_at(position, peer).into(),
            Count::Larges(position) => unsafe {
                (self.word(position) as *const i64).add(peer).read_unaligned()
            },
        };
        count.max(0) as u64
    }

    #[inline(always)]
    fn bytes_of(self, elements: u64, datatype: Datatype, peer: usize) -> u64 {
        // MPICH accepts `MPI_DATATYPE_NULL` for no elements.
        if elements == 0 {
            return 0;
        }
        let datatype = match datatype {
            Datatype::Type(position) => self.handle(position),
            Datatype::Types(position) => self.handle_at(position, peer),
        };
        elements.saturating_mul(self.library.type_size(datatype))
    }
}
