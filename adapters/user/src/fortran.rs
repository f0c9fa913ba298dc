//! The routines behind `SCOREP_User.inc`. Arguments come by reference, and the lengths of strings
//! after them. A region is known by its name alone.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use tactus_core::arch::StackPointer;
use tactus_sdk::metric::ValueType;

use crate::handle::Handle;
use crate::parameters::{UserParameter, Value};
use crate::regions::{self, Site, UserRegion};
use crate::topologies::{self, UserTopology};
use crate::{c, metrics};

type Region = Handle<UserRegion>;
/// The low half of a `size_t`, or the whole `int` of older compilers.
type Length = i32;

/// A string of the program's, for the length of a call.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Text(*const u8);

impl Text {
    /// # Safety
    /// It is the length that came with it.
    #[inline]
    unsafe fn bytes(&self, length: Length) -> &[u8] {
        if length <= 0 {
            b""
        } else {
            // SAFETY: the caller's promise.
            unsafe { std::slice::from_raw_parts(self.0, length as usize) }
        }
    }
}

/// Exports a routine in the spellings of all compilers.
macro_rules! export {
    ($function:path => $lower:literal, $upper:literal) => {
        tactus_core::export_with_stack_pointer!($function, 0 =>
            concat!("scorep_f_", $lower),
            concat!("scorep_f_", $lower, "_"),
            concat!("scorep_f_", $lower, "__"),
            concat!("SCOREP_F_", $upper),
        );
    };
}

/// Defines a routine that takes a handle and its site, and does something with the region.
macro_rules! at_site {
    ($function:ident, |$region:pat_param, $from:pat_param| $work:expr) => {
        extern "C" fn $function(
            handle: &Region,
            name: Text,
            types: &u32,
            file: Text,
            line: &u32,
            name_length: Length,
            file_length: Length,
            $from: StackPointer,
        ) {
            let define = || {
                // SAFETY: they are their lengths.
                let (name, file) = unsafe { (name.bytes(name_length), file.bytes(file_length)) };
                Site { name, types: *types, file, line: *line }.named_region()
            };
            if let Some($region) = handle.get_or_fill(define) {
                $work
            }
        }
    };
}

export!(init => "init", "INIT");
at_site!(init, |_, _| ());

export!(begin => "begin", "BEGIN");
export!(begin => "oabegin", "OABEGIN");
at_site!(begin, |region, from| region.begin(from));

export!(rewind_begin => "rewindbegin", "REWINDBEGIN");
at_site!(rewind_begin, |region, _| region.set_rewind_point());

export!(enter => "regionenter", "REGIONENTER");
extern "C" fn enter(handle: &Region, from: StackPointer) {
    regions::enter(handle.get(), from);
}

export!(end => "regionend", "REGIONEND");
export!(end => "oaend", "OAEND");
extern "C" fn end(handle: &Region, from: StackPointer) {
    if let Some(region) = handle.get() {
        region.end(from);
    }
}

export!(begin_by_name => "regionbynamebegin", "REGIONBYNAMEBEGIN");
extern "C" fn begin_by_name(
    name: Text,
    types: &u32,
    file: Text,
    line: &u32,
    name_length: Length,
    file_length: Length,
    from: StackPointer,
) {
    // SAFETY: they are their lengths.
    let (name, file) = unsafe { (name.bytes(name_length), file.bytes(file_length)) };
    Site { name, types: *types, file, line: *line }.named_region().inspect(|it| it.begin(from));
}

export!(end_by_name => "regionbynameend", "REGIONBYNAMEEND");
extern "C" fn end_by_name(name: Text, length: Length, from: StackPointer) {
    // SAFETY: it is its length.
    regions::end_by_name(unsafe { name.bytes(length) }, from);
}

export!(rewind_end => "rewindregionend", "REWINDREGIONEND");
extern "C" fn rewind_end(handle: &Region, discards: &i32) {
    handle.get().inspect(|region| region.check_rewind(*discards != 0));
}

#[inline(always)]
fn set_parameter(handle: &Handle<UserParameter>, name: &[u8], value: Value, from: StackPointer) {
    handle.get_or_fill(|| UserParameter::named(name, value)).inspect(|it| it.set(value, from));
}

export!(signed_parameter => "parameterint64", "PARAMETERINT64");
extern "C" fn signed_parameter(
    handle: &Handle<UserParameter>,
    name: Text,
    value: &i64,
    length: Length,
    from: StackPointer,
) {
    // SAFETY: it is its length.
    set_parameter(handle, unsafe { name.bytes(length) }, Value::Signed(*value), from);
}

export!(unsigned_parameter => "parameteruint64", "PARAMETERUINT64");
extern "C" fn unsigned_parameter(
    handle: &Handle<UserParameter>,
    name: Text,
    value: &u64,
    length: Length,
    from: StackPointer,
) {
    // SAFETY: it is its length.
    set_parameter(handle, unsafe { name.bytes(length) }, Value::Unsigned(*value), from);
}

export!(text_parameter => "parameterstring", "PARAMETERSTRING");
extern "C" fn text_parameter(
    handle: &Handle<UserParameter>,
    name: Text,
    value: Text,
    name_length: Length,
    value_length: Length,
    from: StackPointer,
) {
    // SAFETY: they are their lengths.
    let (name, value) = unsafe { (name.bytes(name_length), value.bytes(value_length)) };
    set_parameter(handle, name, Value::Text(value), from);
}

fn metric(handle: &AtomicI64) -> u32 {
    handle.load(Relaxed).try_into().unwrap_or(metrics::INITIAL)
}

export!(init_metric => "initmetric", "INITMETRIC");
extern "C" fn init_metric(
    handle: &AtomicI64,
    name: Text,
    unit: Text,
    value_type: &u32,
    _context: usize,
    name_length: Length,
    unit_length: Length,
) {
    // SAFETY: they are their lengths.
    let (name, unit) = unsafe { (name.bytes(name_length), unit.bytes(unit_length)) };
    match metrics::initialise(metric(handle), name, unit, *value_type) {
        metrics::INITIAL => {}
        new => handle.store(new.into(), Relaxed),
    }
}

export!(add_to_metric::<0> => "metricint64", "METRICINT64");
export!(add_to_metric::<1> => "metricuint64", "METRICUINT64");
export!(add_to_metric::<2> => "metricdouble", "METRICDOUBLE");
extern "C" fn add_to_metric<const TYPE: usize>(handle: &AtomicI64, bits: &u64, from: StackPointer) {
    metrics::add(metric(handle), ValueType::ALL[TYPE], *bits, from);
}

export!(create_topology => "carttopologycreate", "CARTTOPOLOGYCREATE");
extern "C" fn create_topology(
    handle: &Handle<UserTopology>,
    name: Text,
    dimensions: &u32,
    length: Length,
) {
    // SAFETY: it is its length.
    handle.get_or_fill(|| UserTopology::create(unsafe { name.bytes(length) }, *dimensions));
}

export!(add_dimension => "carttopologyadddim", "CARTTOPOLOGYADDDIM");
extern "C" fn add_dimension(
    handle: &Handle<UserTopology>,
    size: &u32,
    periodic: &i32,
    name: Text,
    length: Length,
) {
    // SAFETY: it is its length.
    topologies::add_dimension(handle.get(), unsafe { name.bytes(length) }, *size, *periodic != 0);
}

export!(init_topology => "carttopologyinit", "CARTTOPOLOGYINIT");
extern "C" fn init_topology(handle: &Handle<UserTopology>) {
    topologies::initialise(handle.get());
}

export!(set_coordinates => "carttopologysetcoords", "CARTTOPOLOGYSETCOORDS");
extern "C" fn set_coordinates(handle: &Handle<UserTopology>, count: &u32, coordinates: *const i32) {
    // SAFETY: the array has `count` elements.
    topologies::place(handle.get(), *count, |at| unsafe { *coordinates.add(at) });
}

export!(c::enable_recording => "enablerecording", "ENABLERECORDING");
export!(c::disable_recording => "disablerecording", "DISABLERECORDING");

export!(is_recording => "recordingenabled", "RECORDINGENABLED");
extern "C" fn is_recording(answer: &mut std::mem::MaybeUninit<i32>) {
    answer.write(crate::is_recording().into());
}
