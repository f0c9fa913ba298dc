//! Builds and loads a library.

use std::ffi::{CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tactus_symbols::{Description, Function, Module};
use tempfile::TempDir;

pub const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/libraries/sources");

/// One test's library could take the place of another's that is being unloaded.
static LOADER: Mutex<()> = Mutex::new(());

pub struct Library {
    pub folder: TempDir,
    /// Functions' symbols and addresses, as `nm` saw them right after the build.
    symbols: Vec<(String, usize)>,
}

pub struct Loaded<'a> {
    library: &'a Library,
    handle: *mut c_void,
    bias: usize,
    _alone: MutexGuard<'static, ()>,
}

impl Library {
    /// `command` is a compiler with flags and with sources from `sources/`.
    pub fn build(command: &str) -> Self {
        println!("{command}");
        let mut library = Self { folder: tempfile::tempdir().unwrap(), symbols: Vec::new() };
        let sources = format!("cp {SOURCES}/* .");
        let flags = "-fPIC -shared -fno-semantic-interposition -o lib.so";
        let listing = library.shell(&format!("{sources} && {command} {flags} && nm -S lib.so"));
        for line in listing.lines() {
            if let [address, _, "t" | "T" | "W", name] = line.split(' ').collect::<Vec<_>>()[..] {
                library.symbols.push((name.into(), usize::from_str_radix(address, 16).unwrap()));
            }
        }
        library
    }

    pub fn shell(&self, line: &str) -> String {
        let output =
            Command::new("sh").args(["-c", line]).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn load(&self) -> Loaded<'_> {
        self.load_from(&self.path("lib.so"))
    }

    pub fn load_from(&self, path: &Path) -> Loaded<'_> {
        let _alone = LOADER.lock().unwrap_or_else(PoisonError::into_inner);
        let name = CString::new(path.as_os_str().as_bytes()).unwrap();
        // SAFETY: the libraries have no constructors of their own.
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY) };
        assert!(!handle.is_null(), "cannot load {path:?}");
        // SAFETY: a handle points to a `link_map`, whose first field is the bias.
        Loaded { library: self, handle, bias: unsafe { *handle.cast() }, _alone }
    }
}

impl Loaded<'_> {
    /// The addresses of the symbols that begin with `prefix`.
    pub fn addresses(&self, prefix: &str) -> impl Iterator<Item = usize> {
        let symbols = self.library.symbols.iter().filter(move |(name, _)| name.starts_with(prefix));
        symbols.map(|(_, address)| self.bias + address)
    }

    pub fn functions(&self, prefix: &str) -> Vec<Function> {
        let functions: Vec<_> = self.addresses(prefix).flat_map(Function::containing).collect();
        assert!(!functions.is_empty(), "no {prefix} in {:?}", self.library.symbols);
        functions
    }

    pub fn function(&self, prefix: &str) -> Function {
        self.functions(prefix).swap_remove(0)
    }

    /// `name mangled_name file:begin-end` of each symbol that begins with `prefix`, once each.
    pub fn summaries(&self, prefix: &str) -> Vec<String> {
        let folder = format!("{}/", self.library.path("").components().as_path().display());
        let summary = |function: &Function| {
            let Description { name, mangled_name, file, begin_line, end_line } =
                function.describe();
            assert!(file.is_empty() || file.starts_with(&folder), "{file}");
            let (begin, end) = (begin_line.unwrap_or(0), end_line.unwrap_or(0));
            format!("{name} {mangled_name} {}:{begin}-{end}", file.trim_start_matches(&folder))
        };
        let mut summaries: Vec<_> = self.functions(prefix).iter().map(summary).collect();
        summaries.sort();
        summaries.dedup();
        summaries
    }
}

impl Drop for Loaded<'_> {
    fn drop(&mut self) {
        Module::forget(self.bias);
        // SAFETY: none of the library's code runs.
        unsafe { libc::dlclose(self.handle) };
    }
}
