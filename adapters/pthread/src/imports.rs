//! The slots through which a loaded module calls the functions of other modules.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Release};

use libc::{Elf64_Phdr, Elf64_Rela, Elf64_Sym, PT_DYNAMIC, PT_GNU_RELRO, PT_LOAD};

const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const DT_VERSYM: usize = 0x6fff_fff0;
const DT_VERNEED: usize = 0x6fff_fffe;

/// `GLOB_DAT` and `JUMP_SLOT`.
#[cfg(target_arch = "x86_64")]
const SLOT_RELOCATIONS: [u32; 2] = [6, 7];

/// An entry of a module's global offset table.
pub struct Slot {
    address: usize,
    is_read_only: bool,
}

/// A function that a module needs. It borrows from the module.
pub struct Import<'a> {
    pub name: &'a CStr,
    pub slot: Slot,
    symbol: usize,
}

pub struct Module {
    bias: usize,
    segments: Vec<Elf64_Phdr>,
}

/// The record of a library's versions, and that of one version, have the same size.
#[repr(C)]
struct Need {
    _head: [u16; 3],
    version_index: u16,
    /// The offset of a library's first version, or that of a version's name.
    link: u32,
    next: u32,
}

impl Module {
    /// # Safety
    /// The module stays loaded while the result is in use.
    pub unsafe fn containing(address: usize) -> Option<Self> {
        type Search = (usize, Option<Module>);
        unsafe extern "C" fn visit(
            info: *mut libc::dl_phdr_info,
            _: usize,
            search: *mut c_void,
        ) -> c_int {
            // SAFETY: the loader passes a valid record, and the search that it got below.
            let (info, (address, found)) = unsafe { (&*info, &mut *search.cast::<Search>()) };
            // SAFETY: the record gives the length of its list.
            let segments =
                unsafe { std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
            let module = Module { bias: info.dlpi_addr as usize, segments: segments.to_vec() };
            let is_it = module.ranges(PT_LOAD).any(|range| range.contains(address));
            *found = is_it.then_some(module);
            is_it.into()
        }
        let mut search: Search = (address, None);
        // SAFETY: the callback gets the pointer that it expects.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
        search.1
    }

    fn ranges(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        self.segments.iter().filter(move |segment| segment.p_type == kind).map(|segment| {
            let start = self.bias.wrapping_add(segment.p_vaddr as usize);
            start..start + segment.p_memsz as usize
        })
    }

    fn dynamic(&self, wanted: usize) -> Option<usize> {
        let range = self.ranges(PT_DYNAMIC).next()?;
        // SAFETY: the segment is loaded, and holds pairs of a tag and a value.
        let entries = unsafe {
            std::slice::from_raw_parts(range.start as *const [usize; 2], range.len() / 16)
        };
        entries
            .iter()
            .take_while(|[tag, _]| *tag != 0)
            .find(|[tag, _]| *tag == wanted)
            .map(|[_, value]| *value)
    }

    /// The loader adds the bias to some of the section's addresses, where it can write to it.
    fn table<T>(&self, tag: usize) -> Option<*const T> {
        let address = self.dynamic(tag)?;
        let is_biased = self.ranges(PT_LOAD).any(|range| range.contains(&address));
        Some(if is_biased { address } else { self.bias.wrapping_add(address) } as *const T)
    }

    pub fn imports(&self) -> impl Iterator<Item = Import<'_>> {
        let tables = self.table::<Elf64_Sym>(DT_SYMTAB).zip(self.table::<c_char>(DT_STRTAB));
        let relocations = [(DT_RELA, DT_RELASZ), (DT_JMPREL, DT_PLTRELSZ)].into_iter().filter_map(
            |(table, size)| {
                let count = self.dynamic(size)? / size_of::<Elf64_Rela>();
                // SAFETY: the loader has worked through the same table.
                Some(unsafe { std::slice::from_raw_parts(self.table::<Elf64_Rela>(table)?, count) })
            },
        );
        // The loader protects whole pages only.
        let read_only =
            self.ranges(PT_GNU_RELRO).next().map_or(0..0, |it| page_of(it.start)..page_of(it.end));
        let slots =
            relocations.flatten().filter(|it| SLOT_RELOCATIONS.contains(&(it.r_info as u32)));
        slots.filter_map(move |relocation| {
            let ((symbols, names), index) = (tables?, (relocation.r_info >> 32) as usize);
            // SAFETY: a relocation's symbol is in the table, and its name among the strings.
            let symbol = unsafe { &*symbols.add(index) };
            let address = self.bias.wrapping_add(relocation.r_offset as usize);
            (symbol.st_shndx == 0).then(|| Import {
                // SAFETY: as above.
                name: unsafe { CStr::from_ptr(names.add(symbol.st_name as usize)) },
                slot: Slot { address, is_read_only: read_only.contains(&address) },
                symbol: index,
            })
        })
    }

    /// The version of the function that the module was linked against.
    pub fn version_of(&self, import: &Import) -> Option<&CStr> {
        let (indices, names) = (self.table::<u16>(DT_VERSYM)?, self.table::<c_char>(DT_STRTAB)?);
        // SAFETY: there is an index for each symbol, and the offsets lead to other records.
        unsafe {
            let chain = |first: *const Need| {
                std::iter::successors(Some(first), |&need| {
                    ((*need).next != 0).then(|| need.byte_add((*need).next as usize))
                })
            };
            let index = *indices.add(import.symbol) & 0x7fff;
            let mut versions = chain(self.table(DT_VERNEED)?)
                .flat_map(|library| chain(library.byte_add((*library).link as usize)));
            let version = versions.find(|&version| (*version).version_index == index)?;
            Some(CStr::from_ptr(names.add((*version).link as usize)))
        }
    }
}

impl Slot {
    /// Returns whether the module now calls `function`.
    ///
    /// # Safety
    /// The module is loaded, `function` can take the calls, and no other slot is being written.
    pub unsafe fn point_to(&self, function: usize) -> bool {
        let page = page_of(self.address) as *mut c_void;
        // SAFETY: the page is the module's, and ends as it was.
        let protect = |how| !self.is_read_only || unsafe { libc::mprotect(page, 1, how) } == 0;
        if !protect(libc::PROT_READ | libc::PROT_WRITE) {
            return false;
        }
        // SAFETY: the slot is aligned and writable. A thread that calls gets one value or the other.
        unsafe { AtomicUsize::from_ptr(self.address as _) }.store(function, Release);
        protect(libc::PROT_READ);
        true
    }
}

fn page_of(address: usize) -> usize {
    // SAFETY: it only reads a constant.
    address & !(unsafe { libc::getauxval(libc::AT_PAGESZ) } as usize - 1)
}
