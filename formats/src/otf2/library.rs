//! Finding the machine's libotf2.

use std::error::Error;
use std::ffi::OsStr;
use std::path::Path;

use libloading::os::unix::{self, RTLD_LAZY, RTLD_LOCAL};

use super::archive::Archive;
use super::calls::{ArchiveCalls, DefinitionCalls, EventCalls, RecordCalls};

/// The link for builds comes first, so that a module on `LD_LIBRARY_PATH` wins over Debian's.
const FILES: [&str; 6] = [
    "libotf2.so",
    "libotf2.so.12",
    "libotf2.so.11",
    "libotf2.so.10",
    "libopen-trace-format2.so.10",
    "libopen-trace-format2.so",
];

/// A libotf2 whose functions we know. It stays loaded.
pub struct Library {
    /// The name under which it was loaded.
    pub file: String,
    /// Its major, minor and bug-fix version.
    pub version: [u8; 3],
    pub(super) archives: ArchiveCalls,
    pub(super) events: EventCalls,
    pub(super) records: RecordCalls,
    pub(super) definitions: DefinitionCalls,
}

impl Library {
    /// Loads a file or, if the path is empty, the first that will do under the usual names.
    /// The error says why none does.
    pub fn load(path: &Path) -> Result<Self, String> {
        if !path.as_os_str().is_empty() {
            return Self::adopt(open(path.as_os_str())?, &path.to_string_lossy());
        }
        let mut unfit = None;
        for file in FILES {
            match open(file.as_ref()).and_then(|library| Self::adopt(library, file)) {
                Ok(library) => return Ok(library),
                // One that is there but unfit tells more than those that are absent.
                Err(why) if why.starts_with(&format!("{file}: cannot open")) => {}
                Err(why) => unfit = unfit.or(Some(why)),
            }
        }
        Err(unfit.unwrap_or_else(|| "no libotf2.so is on the library path".into()))
    }

    fn adopt(library: unix::Library, file: &str) -> Result<Self, String> {
        let lacks = |name| format!("{file} has no {name}, so it is not libotf2 3");
        let archives = ArchiveCalls::find(&library).map_err(lacks)?;
        let version = Archive::version(&archives).map_err(|error| format!("{file}: {error}"))?;
        let [major, minor, _] = version;
        if major != 3 {
            return Err(format!("{file} is libotf2 {major}.{minor}, and only 3.x will do"));
        }
        let found = Self {
            file: file.into(),
            version,
            archives,
            events: EventCalls::find(&library).map_err(lacks)?,
            records: RecordCalls::find(&library).map_err(lacks)?,
            definitions: DefinitionCalls::find(&library).map_err(lacks)?,
        };
        std::mem::forget(library);
        Ok(found)
    }
}

fn open(file: &OsStr) -> Result<unix::Library, String> {
    // SAFETY: libotf2's constructors ask nothing of their caller.
    unsafe { unix::Library::open(Some(file), RTLD_LAZY | RTLD_LOCAL) }
        .map_err(|error| error.source().map_or_else(|| error.to_string(), ToString::to_string))
}
