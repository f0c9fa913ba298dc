//! A tar archive that both ordinary readers and CubeLib's own accept.

use std::io::{self, Write};
use std::time::SystemTime;

use tar::{Builder, Header};

const BLOCK: u64 = 512;

/// The largest size that fits a header's 11 octal digits.
const LARGEST_PLAIN_SIZE: u64 = 0o777_7777_7777;

pub(super) struct Archive<W: Write> {
    builder: Builder<W>,
    time: u64,
}

impl<W: Write> Archive<W> {
    pub fn new(out: W) -> Self {
        let time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
        Self { builder: Builder::new(out), time }
    }

    /// Adds a member whose size is known, as its content comes.
    pub fn add(
        &mut self,
        name: &str,
        size: u64,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        // After a member that fills its last block, CubeLib skips one more and misses the next.
        let filler: &[u8] = if size.is_multiple_of(BLOCK) { b"\n" } else { b"" };
        let stored = size + filler.len() as u64;

        // CubeLib understands a PAX record, but not GNU's binary sizes.
        if stored > LARGEST_PLAIN_SIZE {
            self.builder.append_pax_extensions([("size", stored.to_string().as_bytes())])?;
        }
        let mut header = Header::new_ustar();
        header.set_path(name)?;
        header.set_size(if stored > LARGEST_PLAIN_SIZE { 0 } else { stored });
        header.set_entry_type(tar::EntryType::Regular);
        header.set_mode(0o600);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(self.time);
        header.set_cksum();

        let out = self.builder.get_mut();
        out.write_all(header.as_bytes())?;
        let written = count(&mut *out, content)?;
        if written != size {
            return Err(io::Error::other(format!("{name} has {written} bytes in place of {size}")));
        }
        out.write_all(filler)?;
        out.write_all(&[0; BLOCK as usize][(stored % BLOCK) as usize..])
    }

    /// Adds a member by rendering it twice, first to learn its size, so that it is never in memory.
    pub fn add_text(
        &mut self,
        name: &str,
        content: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let size = count(io::sink(), &content)?;
        self.add(name, size, content)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.builder.finish()
    }
}

fn count(
    out: impl Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<u64> {
    let mut counted = Counted { out, bytes: 0 };
    content(&mut counted)?;
    Ok(counted.bytes)
}

struct Counted<W> {
    out: W,
    bytes: u64,
}

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&written| self.bytes += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_member_fills_its_last_block() {
        let mut bytes = Vec::new();
        let mut archive = Archive::new(&mut bytes);
        for size in [511, 512, 513, 1024] {
            archive.add_text(&format!("{size}"), |out| out.write_all(&vec![b' '; size])).unwrap();
        }
        archive.finish().unwrap();

        let mut archive = tar::Archive::new(bytes.as_slice());
        let sizes: Vec<u64> = archive.entries().unwrap().map(|it| it.unwrap().size()).collect();
        assert_eq!(sizes, [511, 513, 513, 1025]);
    }

    #[test]
    fn a_member_of_another_size_than_announced_is_an_error() {
        let error = Archive::new(io::sink()).add("0.data", 5, |out| out.write_all(b"four"));
        assert_eq!(error.unwrap_err().to_string(), "0.data has 4 bytes in place of 5");
    }

    #[test]
    fn a_member_of_eight_gibibytes_gets_a_pax_size() {
        let size = (8 << 30) + 10;
        let mut headers = Vec::new();
        let stop = |_: &mut dyn Write| Err(io::ErrorKind::StorageFull.into());
        Archive::new(&mut headers).add("0.data", size, stop).unwrap_err();

        let mut archive = tar::Archive::new(headers.as_slice());
        let member = archive.entries().unwrap().next().unwrap().unwrap();
        assert_eq!((&*member.path_bytes(), member.size()), (&b"0.data"[..], size));
        assert!(headers[512..].starts_with(b"19 size=8589934602\n"));
    }
}
