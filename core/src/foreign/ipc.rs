//! The `SCOREP_Ipc_*` callbacks. Buffers are as large as the header asks, or have no elements.

use std::ffi::{c_int, c_void};

use tactus_sdk::IpcError;
use tactus_sdk::abi::substrate::{ipc_datatype as datatype, ipc_operation as operation};

use super::ranks::channel;
use crate::collectives::Tree;
use crate::measurement::catch_panic;
use crate::{unrecorded, warn_job};

type Outcome<T = ()> = Result<T, IpcError>;
type Combine = Box<dyn Fn(&mut Vec<u8>, &[u8])>;

/// Defines callbacks that return 0 for success, and tell the user of a failure.
macro_rules! calls {
    ($(fn $name:ident($($argument:ident: $c_type:ty),*) $body:block)*) => {$(
        pub(super) unsafe extern "C" fn $name($($argument: $c_type),*) -> c_int {
            #[allow(unused_unsafe, reason = "a barrier has no buffer")]
            // SAFETY: the plugin's buffers have the sizes that its arguments give.
            let call = || -> Outcome { unsafe { $body } };
            unrecorded(|| status(stringify!($name), catch_panic(call)))
        }
    )*};
}

fn status(call: &str, outcome: Option<Outcome>) -> c_int {
    if let Some(Err(IpcError(cause))) = &outcome {
        warn_job(&format!("a substrate plugin's {call} between ranks failed: {cause}"));
    }
    (outcome != Some(Ok(()))).into()
}

calls! {
    fn send(input: *const c_void, count: c_int, kind: u32, to: c_int) {
        channel().send(other_rank(to)?, read(input, size(count, kind)?))
    }

    fn recv(output: *mut c_void, count: c_int, kind: u32, from: c_int) {
        write(output, size(count, kind)?, &channel().receive(other_rank(from)?)?)
    }

    fn barrier() {
        let tree = tree(0)?;
        tree.fold(Vec::new(), |_, _| {})?;
        tree.broadcast(Vec::new()).map(drop)
    }

    fn bcast(buffer: *mut c_void, count: c_int, kind: u32, root: c_int) {
        let size = size(count, kind)?;
        if is_own(root) {
            // The root's buffer may be read-only.
            return tree(root)?.broadcast(read(buffer, size).to_vec()).map(drop);
        }
        write(buffer, size, &tree(root)?.broadcast(Vec::new())?)
    }

    fn gather(input: *const c_void, output: *mut c_void, count: c_int, kind: u32, root: c_int) {
        let size = size(count, kind)?;
        let Some(pieces) = tree(root)?.gather(read(input, size))? else { return Ok(()) };
        write(output, size * pieces.len(), &pieces.concat())
    }

    fn gatherv(
        input: *const c_void, count: c_int, output: *mut c_void, counts: *const c_int, kind: u32,
        root: c_int
    ) {
        let own = read(input, size(count, kind)?);
        let mut output = output;
        for (rank, piece) in tree(root)?.gather(own)?.into_iter().flatten().enumerate() {
            let room = size(*counts.add(rank), kind)?;
            write(output, room, &piece)?;
            output = output.wrapping_byte_add(room);
        }
        Ok(())
    }

    fn allgather(input: *const c_void, output: *mut c_void, count: c_int, kind: u32) {
        let (tree, size) = (tree(0)?, size(count, kind)?);
        let all = tree.gather(read(input, size))?.unwrap_or_default().concat();
        write(output, size * channel().size() as usize, &tree.broadcast(all)?)
    }

    fn reduce(
        input: *const c_void, output: *mut c_void, count: c_int, kind: u32, how: u32, root: c_int
    ) {
        let size = size(count, kind)?;
        let result = tree(root)?.fold(read(input, size).to_vec(), combiner(kind, how)?)?;
        result.map_or(Ok(()), |result| write(output, size, &result))
    }

    fn allreduce(input: *const c_void, output: *mut c_void, count: c_int, kind: u32, how: u32) {
        let (tree, size) = (tree(0)?, size(count, kind)?);
        let result = tree.fold(read(input, size).to_vec(), combiner(kind, how)?)?;
        write(output, size, &tree.broadcast(result.unwrap_or_default())?)
    }

    fn scatter(input: *const c_void, output: *mut c_void, count: c_int, kind: u32, root: c_int) {
        scatterv_with(input, |_| count, output, count, kind, root)
    }

    fn scatterv(
        input: *const c_void, counts: *const c_int, output: *mut c_void, count: c_int, kind: u32,
        root: c_int
    ) {
        scatterv_with(input, |rank| *counts.add(rank), output, count, kind, root)
    }
}

unsafe fn scatterv_with(
    mut input: *const c_void,
    count_of: impl Fn(usize) -> c_int,
    output: *mut c_void,
    count: c_int,
    kind: u32,
    root: c_int,
) -> Outcome {
    let mut pieces = Vec::new();
    for rank in (0..channel().size() as usize).take_while(|_| is_own(root)) {
        let size = size(count_of(rank), kind)?;
        // SAFETY: the root's buffer holds all pieces.
        pieces.push(unsafe { read(input, size) });
        input = input.wrapping_byte_add(size);
    }
    let own = tree(root)?.scatter(pieces)?;
    // SAFETY: the buffer holds that many elements.
    unsafe { write(output, size(count, kind)?, &own) }
}

unsafe fn read<'a>(buffer: *const c_void, size: usize) -> &'a [u8] {
    // SAFETY: the caller knows the buffer's size.
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(buffer.cast(), size) } }
}

unsafe fn write(buffer: *mut c_void, room: usize, bytes: &[u8]) -> Outcome {
    if bytes.len() > room {
        return Err(IpcError(format!("{} bytes came for a buffer of {room}", bytes.len())));
    }
    // SAFETY: the caller knows the buffer's size, and the bytes are a copy of ours.
    unsafe { buffer.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    Ok(())
}

fn is_own(rank: c_int) -> bool {
    rank as u32 == channel().rank()
}

fn any_rank(rank: c_int) -> Outcome<u32> {
    let known = u32::try_from(rank).ok().filter(|&rank| rank < channel().size());
    known.ok_or_else(|| IpcError(format!("there is no rank {rank}")))
}

fn other_rank(rank: c_int) -> Outcome<u32> {
    if is_own(rank) { Err(IpcError("a rank would wait for itself".into())) } else { any_rank(rank) }
}

fn tree(root: c_int) -> Outcome<Tree<'static>> {
    Ok(Tree::new(channel(), any_rank(root)?))
}

/// In bytes.
fn size(count: c_int, kind: u32) -> Outcome<usize> {
    let element = match kind {
        datatype::BYTE | datatype::CHAR | datatype::UNSIGNED_CHAR => 1,
        datatype::INT | datatype::UNSIGNED | datatype::INT32_T | datatype::UINT32_T => 4,
        datatype::INT64_T | datatype::UINT64_T | datatype::DOUBLE => 8,
        _ => return Err(IpcError(format!("there is no datatype {kind}"))),
    };
    let count = usize::try_from(count).map_err(|_| IpcError(format!("the count is {count}")))?;
    Ok(count * element)
}

fn combiner(kind: u32, how: u32) -> Outcome<Combine> {
    macro_rules! on {
        ($number:ty, $sum:expr $(, $name:ident => $other:expr)*) => {{
            let combine: fn($number, $number) -> $number = match how {
                operation::MIN => <$number>::min,
                operation::MAX => <$number>::max,
                operation::SUM => $sum,
                $(operation::$name => $other,)*
                _ => return Err(IpcError(format!("datatype {kind} has no operation {how}"))),
            };
            Box::new(move |own: &mut Vec<u8>, other: &[u8]| {
                const SIZE: usize = size_of::<$number>();
                for (own, other) in own.as_chunks_mut::<SIZE>().0.iter_mut().zip(other.as_chunks().0) {
                    let [a, b] = [*own, *other].map(<$number>::from_ne_bytes);
                    *own = combine(a, b).to_ne_bytes();
                }
            })
        }};
        ($integer:ty) => {
            on!($integer, <$integer>::wrapping_add, BAND => |a, b| a & b, BOR => |a, b| a | b)
        };
    }
    Ok(match kind {
        datatype::BYTE | datatype::UNSIGNED_CHAR => on!(u8),
        datatype::CHAR => on!(std::ffi::c_char),
        datatype::INT | datatype::INT32_T => on!(i32),
        datatype::UNSIGNED | datatype::UINT32_T => on!(u32),
        datatype::INT64_T => on!(i64),
        datatype::UINT64_T => on!(u64),
        _ => on!(f64, |a, b| a + b),
    })
}
