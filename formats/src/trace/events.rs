//! A process's file of events: a signature, and then the chunks of all its streams.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use rustc_hash::FxHashMap;

use super::chunk::{self, Header};
use super::{Sink, StreamId, check_signature};

/// What the file begins with. The last byte is the version.
pub const EVENTS_SIGNATURE: &[u8; 16] = b"Tactus events \n\x01";

/// More than any chunk holds.
const LONGEST: u32 = 16 << 20;

/// A file of events that is open for reading.
#[derive(Debug, Default)]
pub struct Events {
    file: Option<File>,
    /// The chunks of each stream that count, and where their bodies are.
    streams: FxHashMap<StreamId, Vec<(Header, u64)>>,
}

impl Events {
    /// Finds the chunks. In a file that was cut off, streams end where their chunks do.
    pub fn index(file: File) -> io::Result<Self> {
        let size = file.metadata()?.len();
        let mut signature = *EVENTS_SIGNATURE;
        let mut place = size.min(signature.len() as u64);
        file.read_exact_at(&mut signature[..place as usize], 0)?;
        check_signature(&signature, EVENTS_SIGNATURE)?;
        let mut streams = FxHashMap::<_, Vec<_>>::default();
        let mut bytes = [0; Header::SIZE];
        while size - place >= Header::SIZE as u64 {
            file.read_exact_at(&mut bytes, place)?;
            place += Header::SIZE as u64;
            let mut header = Header::decode(bytes);
            if header.length > LONGEST {
                break;
            }
            header.length = u64::from(header.length).min(size - place) as u32;
            continue_with(streams.entry(header.stream).or_default(), header, place);
            place += u64::from(header.length);
        }
        Ok(Self { file: Some(file), streams })
    }

    pub(super) fn streams(&self) -> impl Iterator<Item = StreamId> {
        self.streams.keys().copied()
    }

    /// Passes on a stream's entries, as far as they can be read.
    pub fn read(&self, stream: StreamId, sink: &mut impl Sink) -> io::Result<()> {
        let Some((file, chunks)) = self.file.as_ref().zip(self.streams.get(&stream)) else {
            return Ok(());
        };
        let mut body = Vec::new();
        for (header, place) in chunks {
            body.resize(header.length as usize, 0);
            file.read_exact_at(&mut body, *place)?;
            if !chunk::decode(&body, header.start.time, sink)? {
                break;
            }
        }
        Ok(())
    }
}

/// A chunk that would leave a gap is of no use.
fn continue_with(chunks: &mut Vec<(Header, u64)>, next: Header, place: u64) {
    let offset = next.start.offset;
    let end = chunks.last().map_or(0, |(last, _)| last.start.offset + u64::from(last.length));
    if offset <= end {
        chunks.truncate(chunks.partition_point(|(it, _)| it.start.offset < offset));
        if let Some((last, _)) = chunks.last_mut() {
            last.length = (offset - last.start.offset) as u32;
        }
        chunks.push((next, place));
    }
}
