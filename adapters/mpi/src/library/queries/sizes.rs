//! The sizes of datatypes and messages. The usual ones are known without a call.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{Library, Status, answer};
use crate::abi::{Handle, MAX_STATUS_SIZE, StatusLength};
use crate::library::SUCCESS;

const SLOTS: usize = 256;
/// In place of the size of a type that can be freed, and whose handle MPI will use again.
const DERIVED: u16 = u16::MAX;

/// Each has a datatype's handle, and its size in the lowest 16 bits.
static TYPES: [AtomicU64; SLOTS] = [const { AtomicU64::new(DERIVED as u64) }; SLOTS];
static CAN_READ_STATUS: AtomicBool = AtomicBool::new(false);

#[expect(clippy::undocumented_unsafe_blocks, reason = "each is a query as the parent describes")]
impl Library {
    #[inline(always)]
    pub fn type_size(&self, datatype: Handle) -> u64 {
        let known = TYPES[datatype.slot(SLOTS)].load(Relaxed);
        if known >> 16 != datatype.0 as u64 {
            self.learn_type_size(datatype)
        } else if known as u16 == DERIVED {
            answer(|size| unsafe { (self.calls.type_size)(datatype, size) }).max(0) as u64
        } else {
            (known as u16).into()
        }
    }

    #[cold]
    fn learn_type_size(&self, datatype: Handle) -> u64 {
        let mut size = 0;
        if unsafe { (self.calls.type_size)(datatype, &mut size) } == SUCCESS {
            let lasting = u16::try_from(size).ok().filter(|_| self.is_predefined(datatype));
            let known = (datatype.0 as u64) << 16 | u64::from(lasting.unwrap_or(DERIVED));
            if datatype.0 >> 48 == 0 {
                TYPES[datatype.slot(SLOTS)].store(known, Relaxed);
            }
        }
        size.max(0) as u64
    }

    /// Whether nothing went into making it.
    fn is_predefined(&self, datatype: Handle) -> bool {
        if let Some(envelope) = self.calls.type_get_large_envelope {
            let mut parts = [1; 4];
            let [a, b, c, d] = &mut parts;
            unsafe { envelope(datatype, a, b, c, d, &mut 0) };
            return parts == [0; 4];
        }
        let mut parts = [1; 3];
        let [a, b, c] = &mut parts;
        unsafe { (self.calls.type_get_envelope)(datatype, a, b, c, &mut 0) };
        parts == [0; 3]
    }

    /// The length of the message. Its own datatype is no help: that may have been freed by now.
    #[inline(always)]
    pub fn bytes_in(&self, status: Status) -> u64 {
        if CAN_READ_STATUS.load(Relaxed) {
            self.read_length(status)
        } else {
            self.ask_length(status)
        }
    }

    /// Finds out whether this MPI keeps the length where its interface usually does. It is initialised.
    pub fn try_reading_statuses(&self) {
        const LENGTH: u64 = 0x5_8765_4321;
        let mut room = [0u64; MAX_STATUS_SIZE / 8];
        let status = room.as_mut_ptr().cast();
        unsafe { (self.calls.status_set_elements)(status, self.handles.byte, LENGTH as i64) };
        CAN_READ_STATUS.store(self.read_length(unsafe { Status::new(status) }) == LENGTH, Relaxed);
    }

    #[inline(always)]
    fn read_length(&self, status: Status) -> u64 {
        let word = |offset| unsafe { status.0.add(offset).cast::<u64>().read_unaligned() };
        match self.abi.status_length {
            StatusLength::Whole(offset) => word(offset),
            StatusLength::AroundFlag => word(0) & u64::from(u32::MAX) | word(0) >> 33 << 32,
            StatusLength::Unknown => 0,
        }
    }

    fn ask_length(&self, status: Status) -> u64 {
        let byte = self.handles.byte;
        match answer(|count| unsafe { (self.calls.get_count)(status.0, byte, count) }) {
            count @ 0.. => count as u64,
            _ => answer(|count| unsafe { (self.calls.get_elements)(status.0, byte, count) }).max(0)
                as u64,
        }
    }
}
