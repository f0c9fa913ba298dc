//! The tables that the loader keeps in memory for each object in the process.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::slice;

use libc::{Elf64_Phdr, Elf64_Rela, Elf64_Sym, dl_phdr_info};

const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_GNU_HASH: usize = 0x6fff_fef5;
const DT_RELACOUNT: usize = 0x6fff_fff9;
const STB_WEAK: u8 = 2;
const SHN_UNDEF: u16 = 0;

/// An object that cannot be unloaded while this exists.
pub struct Loaded<'a> {
    base: usize,
    headers: &'a [Elf64_Phdr],
}

/// Visits every object, under a lock of the loader's: `visit` must not call `dlsym` or its kin.
pub fn for_each<F: FnMut(&Loaded)>(mut visit: F) {
    unsafe extern "C" fn one<F: FnMut(&Loaded)>(
        info: *mut dl_phdr_info,
        _: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid record, and the closure that it got below.
        unsafe {
            let headers = slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
            (*visit.cast::<F>())(&Loaded { base: (*info).dlpi_addr as usize, headers });
        }
        0
    }
    // SAFETY: the callback gets the pointer that it expects.
    unsafe { libc::dl_iterate_phdr(Some(one::<F>), (&raw mut visit).cast()) };
}

impl Loaded<'_> {
    /// The object's segment that holds an address.
    pub fn segment_around(&self, address: usize) -> Option<Range<usize>> {
        self.segments(libc::PT_LOAD).find(|segment| segment.contains(&address))
    }

    /// The entries of the symbols that it exports, each with its name and the symbol's address.
    pub fn exports(&self) -> Option<impl Iterator<Item = (&Elf64_Sym, &CStr, usize)>> {
        let (symbols, names) =
            (self.table::<Elf64_Sym>(DT_SYMTAB)?, self.table::<libc::c_char>(DT_STRTAB)?);
        let hash = self.table::<u32>(DT_GNU_HASH)?;
        // SAFETY: the hash table is four words, a filter, the buckets, and then a word for each
        // export. A bucket has the index of a chain's first, and the low bit marks its last.
        let symbols = unsafe {
            let [bucket_count, first, filter_words] =
                hash.cast::<[u32; 3]>().read().map(|it| it as usize);
            let buckets = slice::from_raw_parts(hash.add(4 + 2 * filter_words), bucket_count);
            let last_chain = (*buckets.iter().max()? as usize).checked_sub(first)?;
            let last = (last_chain..).find(|&it| *buckets.as_ptr_range().end.add(it) & 1 == 1)?;
            slice::from_raw_parts(symbols.add(first), last + 1)
        };
        Some(symbols.iter().map(move |symbol| {
            // SAFETY: a symbol's name is an offset in the table of names.
            let name = unsafe { CStr::from_ptr(names.add(symbol.st_name as usize)) };
            (symbol, name, self.base.wrapping_add(symbol.st_value as usize))
        }))
    }

    /// The words that the loader has set to the address of a weak symbol, or to 0.
    pub fn weak_references(&self) -> Option<impl Iterator<Item = *const usize>> {
        let symbols = self.table::<Elf64_Sym>(DT_SYMTAB)?;
        let count = self.entry(DT_RELASZ)? / size_of::<Elf64_Rela>();
        // SAFETY: the dynamic section gives the table's place and size.
        let relocations =
            unsafe { slice::from_raw_parts(self.table::<Elf64_Rela>(DT_RELA)?, count) };
        let without_symbol = self.entry(DT_RELACOUNT).unwrap_or(0);
        let is_weak = move |relocation: &&Elf64_Rela| {
            // SAFETY: the upper half of the field is an index in the table of symbols.
            let symbol = unsafe { &*symbols.add((relocation.r_info >> 32) as usize) };
            symbol.st_info >> 4 == STB_WEAK && symbol.st_shndx == SHN_UNDEF
        };
        let weak = relocations.iter().skip(without_symbol).filter(is_weak);
        Some(weak.map(|it| self.base.wrapping_add(it.r_offset as usize) as *const usize))
    }

    fn segments(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        self.headers.iter().filter(move |header| header.p_type == kind).map(|header| {
            let start = self.base.wrapping_add(header.p_vaddr as usize);
            start..start + header.p_memsz as usize
        })
    }

    fn entry(&self, tag: usize) -> Option<usize> {
        let dynamic = self.segments(libc::PT_DYNAMIC).next()?;
        let count = dynamic.len() / size_of::<[usize; 2]>();
        // SAFETY: the segment is an array of tags and values.
        let entries = unsafe { slice::from_raw_parts(dynamic.start as *const [usize; 2], count) };
        entries.iter().take_while(|it| it[0] != 0).find(|it| it[0] == tag).map(|it| it[1])
    }

    /// The loader has added the base to the entry, unless the dynamic section is read-only.
    fn table<T>(&self, tag: usize) -> Option<*const T> {
        let value = self.entry(tag)?;
        let mut places = [value, self.base.wrapping_add(value)].into_iter();
        places.find(|&place| self.segment_around(place).is_some()).map(|place| place as *const T)
    }
}
