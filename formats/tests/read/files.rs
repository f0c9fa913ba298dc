//! Builds `.cubex` files byte by byte, in the forms that our own writer never uses.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use tactus_formats::cube::{Profile, ReadError};

/// A(B(D(E)) C(F)), with ids in another order.
pub const TREE: &str = r#"<cnode id="0" calleeId="0"><cnode id="5" calleeId="0">
    <cnode id="4" calleeId="0"><cnode id="3" calleeId="0"></cnode></cnode></cnode>
    <cnode id="2" calleeId="0"><cnode id="1" calleeId="0"></cnode></cnode></cnode>"#;

/// The definitions of one metric, one region, a call tree and some locations.
pub fn anchor(kind: &str, dtype: &str, call_nodes: &str, locations: usize) -> String {
    let location = |id| format!(r#"<location Id="{id}"><rank>{id}</rank></location>"#);
    let locations: String = (0..locations).map(location).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><cube version="4.4">
        <metrics><metric id="0" type="{kind}"><uniq_name>m</uniq_name><dtype>{dtype}</dtype>
        </metric></metrics><program><region id="0" mod="a&amp;b.c" begin="3" end="-1">
        <name>f&lt;&#233;&gt;</name><url/></region>{call_nodes}</program><system>
        <systemtreenode Id="0"><locationgroup Id="0">{locations}</locationgroup></systemtreenode>
        </system></cube>"#
    )
}

pub const DENSE_INDEX: &[u8] = b"CUBEX.INDEX\x01\0\0\0\0\0\x03";

pub fn sparse_index(positions: &[u32], encode: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let numbers = [&[positions.len() as u32], positions].concat().into_iter().flat_map(encode);
    [b"CUBEX.INDEX", &encode(1)[..], &[0, 0, 1], &numbers.collect::<Vec<_>>()].concat()
}

pub fn plain_data(values: &[u8]) -> Vec<u8> {
    [b"CUBEX.DATA", values].concat()
}

/// An empty row gets no stream.
pub fn compressed_data(rows: &[&[u8]], encode: fn(u64) -> [u8; 8]) -> Vec<u8> {
    let mut table = [b"ZCUBEX.DATA", &encode(rows.len() as u64)[..]].concat();
    let (mut streams, mut unpacked) = (Vec::new(), 0);
    for row in rows {
        let start = streams.len();
        if !row.is_empty() {
            ZlibEncoder::new(&mut streams, Compression::fast()).write_all(row).unwrap();
        }
        table.extend([unpacked, start, streams.len() - start].map(|it| encode(it as u64)).concat());
        unpacked += row.len();
    }
    [table, streams].concat()
}

pub fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

/// Its checksum is left wrong.
pub fn header(name: &str, size: usize) -> tar::Header {
    let mut header = tar::Header::new_ustar();
    header.set_path(name).unwrap();
    header.set_size(size as u64);
    header
}

pub fn padded(bytes: &[u8]) -> Vec<u8> {
    let mut padded = bytes.to_vec();
    padded.resize(bytes.len().next_multiple_of(512), 0);
    padded
}

pub fn member(name: &str, contents: impl AsRef<[u8]>) -> Vec<u8> {
    let contents = contents.as_ref();
    [header(name, contents.len()).as_bytes(), &padded(contents)[..]].concat()
}

pub fn archive(members: &[Vec<u8>]) -> Vec<u8> {
    [members.concat(), vec![0; 1024]].concat()
}

pub fn cubex(anchor: impl AsRef<[u8]>, index: &[u8], data: &[u8]) -> Vec<u8> {
    archive(&[member("0.data", data), member("0.index", index), member("anchor.xml", anchor)])
}

pub fn open(bytes: &[u8]) -> Result<Profile, ReadError> {
    let mut file = tempfile::Builder::new().suffix(".cubex").tempfile().unwrap();
    file.write_all(bytes).unwrap();
    Profile::open(file.path())
}
