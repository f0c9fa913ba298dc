//! What filters need of an ELF file's debug information, if it has any.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gimli::{EndianSlice, LittleEndian, UnitRef};
use object::{Object, ObjectSection, RelocationKind, RelocationTarget};

use super::functions::{Elf, address_of};

type Reader<'a> = EndianSlice<'a, LittleEndian>;

#[derive(Default)]
pub struct SourceInfo {
    files: Vec<String>,
    /// For the address of each symbol that has a line, its index in `files`.
    file_indices: HashMap<u64, Option<usize>>,
    /// The name of the Fortran program.
    pub program: Option<String>,
}

impl SourceInfo {
    pub fn read(elf: &Elf) -> Result<Self> {
        let file_indices = elf.symbols().map(|symbol| (address_of(elf, &symbol), None)).collect();
        let mut info = Self { file_indices, ..Self::default() };
        let sections = gimli::DwarfSections::load(|id| relocated(elf, id.name()))?;
        let dwarf = sections.borrow(|bytes| Reader::new(bytes, LittleEndian));
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            info.read_lines(unit.unit_ref(&dwarf))?;
            info.program = info.program.or(program_name(unit.unit_ref(&dwarf))?);
        }
        Ok(info)
    }

    /// The source file of the function that begins at `address`.
    pub fn file_at(&self, address: u64) -> Option<&str> {
        Some(&self.files[(*self.file_indices.get(&address)?)?])
    }

    fn read_lines(&mut self, unit: UnitRef<Reader>) -> Result<()> {
        let Some(program) = unit.line_program.clone() else { return Ok(()) };
        let mut indices = HashMap::new();
        let mut rows = program.rows();
        while let Some((header, row)) = rows.next_row()? {
            let wanted = self.file_indices.get_mut(&row.address()).filter(|it| it.is_none());
            let (Some(index), Some(file), false) = (wanted, row.file(header), row.end_sequence())
            else {
                continue;
            };
            let mut path = PathBuf::from_iter(unit.comp_dir.map(as_path));
            for part in file.directory(header).into_iter().chain([file.path_name()]) {
                path.push(as_path(unit.attr_string(part)?));
            }
            *index = Some(*indices.entry(row.file_index()).or_insert_with(|| {
                self.files.push(real_path(&path));
                self.files.len() - 1
            }));
        }
        Ok(())
    }
}

fn program_name(unit: UnitRef<Reader>) -> Result<Option<String>> {
    let mut entries = unit.entries();
    while let Some(entry) = entries.next_dfs()? {
        if entry.tag() == gimli::DW_TAG_subprogram
            && entry.attr_value(gimli::DW_AT_main_subprogram).is_some()
            && let Some(name) = entry.attr_value(gimli::DW_AT_name)
        {
            return Ok(Some(unit.attr_string(name)?.to_string_lossy().into_owned()));
        }
    }
    Ok(None)
}

fn as_path(text: Reader<'_>) -> &Path {
    Path::new(OsStr::from_bytes(text.slice()))
}

/// Absolute and with links resolved, as Score-P's rules expect.
pub fn real_path(path: &Path) -> String {
    let real = path.canonicalize().or_else(|_| std::path::absolute(path));
    real.as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

/// A section's bytes, with the addresses of code as [`address_of`] has them.
fn relocated(elf: &Elf, name: &str) -> Result<Vec<u8>> {
    // Type units have sections of the same name, each in a group.
    let is_grouped = |section: &object::read::elf::ElfSection64| {
        use object::read::elf::SectionHeader;
        section.elf_section_header().sh_flags(elf.endian()).contains(object::elf::SHF_GROUP)
    };
    let section = elf.sections().find(|it| it.name() == Ok(name) && !is_grouped(it));
    let Some(section) = section else { return Ok(Vec::new()) };
    let mut bytes = section.uncompressed_data()?.into_owned();
    let is_code =
        |index| elf.section_by_index(index).is_ok_and(|it| it.kind() == object::SectionKind::Text);
    for (offset, relocation) in section.relocations() {
        use object::ObjectSymbol;
        let (RelocationTarget::Symbol(symbol), RelocationKind::Absolute) =
            (relocation.target(), relocation.kind())
        else {
            continue;
        };
        let symbol = elf.symbol_by_index(symbol)?;
        let base = if symbol.section_index().is_some_and(is_code) {
            address_of(elf, &symbol)
        } else {
            symbol.address()
        };
        let value = base.wrapping_add_signed(relocation.addend()).to_le_bytes();
        let (start, size) = (offset as usize, usize::from(relocation.size() / 8));
        if let Some(field) = bytes.get_mut(start..start + size) {
            field.copy_from_slice(&value[..size]);
        }
    }
    Ok(bytes)
}
