//! What the dynamic loader and the kernel know about a loaded object.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use gimli::{BaseAddresses, EhFrame, EhFrameHdr, NativeEndian, UnwindSection};
use libc::{Elf64_Phdr, PF_R, PT_GNU_EH_FRAME, PT_LOAD, PT_NOTE};

/// An object in memory. The methods that read its memory are for use while it is loaded.
pub struct LoadedObject {
    /// What to add to an address in the file to get the address in memory.
    pub bias: usize,
    /// Empty for the main program.
    loader_name: PathBuf,
    segments: Vec<Elf64_Phdr>,
}

struct Search {
    address: usize,
    found: Option<LoadedObject>,
}

impl LoadedObject {
    pub fn containing(address: usize) -> Option<Self> {
        let mut search = Search { address, found: None };
        // SAFETY: `visit` takes its last argument for a `Search`, which outlives the call.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
        search.found
    }

    pub fn contains(&self, address: usize) -> bool {
        self.segment_at(address).is_some()
    }

    pub fn same_place(&self, other: &Self) -> bool {
        self.bias == other.bias && self.loader_name == other.loader_name
    }

    /// The name under which the loader found the file.
    pub fn loader_path(&self) -> PathBuf {
        if self.loader_name.as_os_str().is_empty() {
            return "/proc/self/exe".into();
        }
        self.loader_name.clone()
    }

    /// The kernel's name for the file, which follows `chdir` and renames.
    pub fn kernel_path(&self) -> Option<PathBuf> {
        let first = self.segments.iter().find(|segment| segment.p_type == PT_LOAD)?;
        let address = span(self.bias, first).start;
        let maps = std::fs::read("/proc/self/maps").ok()?;
        maps.split(|&byte| byte == b'\n').find_map(|line| {
            let mut fields = line.splitn(6, |&byte| byte == b' ');
            let (start, end) = str::from_utf8(fields.next()?).ok()?.split_once('-')?;
            let parse = |hex| usize::from_str_radix(hex, 16).ok();
            let path = fields.nth(4)?.trim_ascii_start();
            (parse(start)?..parse(end)?).contains(&address).then(|| OsStr::from_bytes(path).into())
        })
    }

    /// Whether this object was loaded from `file`, as far as its first segment's headers and its
    /// notes (the build id) tell. A library can be rebuilt while a job that uses it runs.
    pub fn came_from(&self, file: &[u8]) -> bool {
        let headers = size_of::<libc::Elf64_Ehdr>() + size_of_val(self.segments.as_slice());
        self.segments.iter().all(|segment| {
            let length = match segment.p_type {
                PT_NOTE => segment.p_filesz as usize,
                PT_LOAD if segment.p_offset == 0 => headers.min(segment.p_filesz as usize),
                _ => return true,
            };
            let Some(in_memory) = self.memory_from(span(self.bias, segment).start) else {
                return true;
            };
            let in_file = file.get(segment.p_offset as usize..).and_then(|rest| rest.get(..length));
            in_file == in_memory.get(..length)
        })
    }

    /// The bounds of the function at `address` according to the unwind tables.
    #[inline(never)]
    pub fn unwind_bounds(&self, address: usize) -> Option<Range<usize>> {
        let index = self.segments.iter().find(|segment| segment.p_type == PT_GNU_EH_FRAME)?;
        let index = span(self.bias, index).start;
        let bases = BaseAddresses::default().set_eh_frame_hdr(index as u64);
        let index = EhFrameHdr::new(self.memory_from(index)?, NativeEndian);
        let index = index.parse(&bases, size_of::<usize>() as u8).ok()?;
        let frames = index.eh_frame_ptr().direct().ok()?;
        let bases = bases.set_eh_frame(frames);
        let frames = EhFrame::new(self.memory_from(frames as usize)?, NativeEndian);
        let table = index.table()?;
        let entry =
            table.fde_for_address(&frames, &bases, address as u64, EhFrame::cie_from_offset);
        entry.ok().map(|entry| entry.initial_address() as usize..entry.end_address() as usize)
    }

    fn segment_at(&self, address: usize) -> Option<&Elf64_Phdr> {
        self.segments.iter().find(|segment| loads(self.bias, segment, address))
    }

    /// The bytes from `address` to the end of its segment.
    fn memory_from(&self, address: usize) -> Option<&[u8]> {
        let segment = self.segment_at(address).filter(|segment| segment.p_flags & PF_R != 0)?;
        let length = span(self.bias, segment).end - address;
        // SAFETY: the loader mapped this segment readable, and the object is still loaded.
        Some(unsafe { std::slice::from_raw_parts(address as *const u8, length) })
    }
}

fn span(bias: usize, segment: &Elf64_Phdr) -> Range<usize> {
    let start = bias.wrapping_add(segment.p_vaddr as usize);
    start..start.wrapping_add(segment.p_memsz as usize)
}

fn loads(bias: usize, segment: &Elf64_Phdr, address: usize) -> bool {
    segment.p_type == PT_LOAD && span(bias, segment).contains(&address)
}

unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
    // SAFETY: the loader passes a valid description, and `containing` its `Search`.
    let (info, search) = unsafe { (&*info, &mut *search.cast::<Search>()) };
    if info.dlpi_phdr.is_null() || info.dlpi_name.is_null() {
        return 0;
    }
    // SAFETY: the loader's array has this many headers.
    let segments = unsafe { std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
    let bias = info.dlpi_addr as usize;
    if !segments.iter().any(|segment| loads(bias, segment, search.address)) {
        return 0;
    }
    // SAFETY: the name is a C string that lives as long as the object.
    let name = OsStr::from_bytes(unsafe { CStr::from_ptr(info.dlpi_name) }.to_bytes());
    search.found = Some(LoadedObject { bias, loader_name: name.into(), segments: segments.into() });
    1
}
