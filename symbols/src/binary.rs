//! An executable or library file, mapped once and kept for the life of the process.

use std::fs::{File, Metadata};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use once_cell::race::OnceBox;

use crate::chain::Chain;
use crate::dwarf::DebugInfo;
use crate::loader::LoadedObject;
use crate::table::SymbolTable;

/// A library that is loaded again and again shares one entry, and so its functions' origins.
static BINARIES: Chain<Binary> = Chain::new();

pub struct Binary {
    path: PathBuf,
    /// Absent if the file that was loaded cannot be read any more.
    file: Option<(Version, Mmap)>,
    symbols: OnceBox<SymbolTable<'static>>,
    debug_info: OnceBox<DebugInfo<'static>>,
}

#[derive(PartialEq)]
struct Version {
    inode: (u64, u64),
    contents: (u64, i64, i64),
}

impl From<Metadata> for Version {
    fn from(file: Metadata) -> Self {
        let contents = (file.size(), file.mtime(), file.mtime_nsec());
        Self { inode: (file.dev(), file.ino()), contents }
    }
}

impl Binary {
    pub fn of(object: &LoadedObject) -> &'static Self {
        let mut path = object.loader_path();
        let mut file = map(&path, object);
        if (file.is_none() || path.is_relative())
            && let Some(current) = object.kernel_path()
            && let Some(mapped) = map(&current, object)
        {
            (path, file) = (current, Some(mapped));
        }
        if path.starts_with("/proc") {
            path = std::fs::read_link(&path).unwrap_or(path);
        }
        let binary = Self { path, file, symbols: OnceBox::new(), debug_info: OnceBox::new() };
        BINARIES.intern(binary, |one, other| match (&one.file, &other.file) {
            (Some(one), Some(other)) => one.0 == other.0,
            (None, None) => one.path == other.path,
            _ => false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file was written over in place, after which reading the mapping can fault.
    pub fn is_overwritten(&self) -> bool {
        let (Some((mapped, _)), Ok(now)) = (&self.file, self.path.metadata()) else { return false };
        let now = Version::from(now);
        now.inode == mapped.inode && now.contents != mapped.contents
    }

    pub fn bytes(&self) -> &[u8] {
        self.file.as_ref().map_or(&[], |(_, bytes)| bytes)
    }

    pub fn symbols(&'static self) -> &'static SymbolTable<'static> {
        self.symbols.get_or_init(|| Box::new(SymbolTable::read(self.bytes())))
    }

    pub fn debug_info(&'static self) -> &'static DebugInfo<'static> {
        self.debug_info.get_or_init(|| Box::new(DebugInfo::read(self.bytes())))
    }
}

fn map(path: &Path, object: &LoadedObject) -> Option<(Version, Mmap)> {
    // Whatever has taken the file's name since, opening it must not block.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
    let version = file.metadata().ok()?.into();
    // SAFETY: the program runs from this file, so it relies on it not changing just as we do.
    // Once it is unloaded, `Module::readable_binary` checks.
    let bytes = unsafe { Mmap::map(&file) }.ok()?;
    object.came_from(&bytes).then_some((version, bytes))
}
