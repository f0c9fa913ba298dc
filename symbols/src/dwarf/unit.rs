//! One translation unit, whose parts are read on first use.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use gimli::{AttributeValue, DebugInfoOffset, constants};
use once_cell::race::OnceBox;

use super::lines::Lines;
use super::subprograms::Subprograms;
use super::{Dwarf, Reader};
use crate::names::Language;

pub struct Unit<'file> {
    pub raw: gimli::Unit<Reader<'file>>,
    pub language: Language,
    files: Vec<OnceBox<Option<String>>>,
    lines: OnceBox<Lines>,
    subprograms: OnceBox<Subprograms>,
}

impl<'file> Unit<'file> {
    pub fn read(dwarf: &Dwarf<'file>, offset: DebugInfoOffset) -> Option<Self> {
        let raw = dwarf.unit(dwarf.unit_header(offset).ok()?).ok()?;
        let root = raw.entry(raw.root_offset()).ok()?;
        let language = match root.attr_value(constants::DW_AT_language) {
            Some(AttributeValue::Language(
                constants::DW_LANG_Fortran77
                | constants::DW_LANG_Fortran90
                | constants::DW_LANG_Fortran95
                | constants::DW_LANG_Fortran03
                | constants::DW_LANG_Fortran08
                | constants::DW_LANG_Fortran18,
            )) => Language::Fortran,
            _ => Language::Unknown,
        };
        // Files are counted from 1 before DWARF 5.
        let count = raw.line_program.as_ref().map_or(0, |lines| lines.header().file_names().len());
        let files = (0..=count).map(|_| OnceBox::new()).collect();
        Some(Self { raw, language, files, lines: OnceBox::new(), subprograms: OnceBox::new() })
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Box::new(Lines::read(&self.raw)))
    }

    pub fn subprograms(&self, dwarf: &Dwarf<'file>) -> &Subprograms {
        self.subprograms.get_or_init(|| Box::new(Subprograms::read(self.raw.unit_ref(dwarf))))
    }

    /// The path of a file of the line table.
    pub fn file(&self, dwarf: &Dwarf<'file>, index: u32) -> Option<&str> {
        self.files.get(index as usize)?.get_or_init(|| Box::new(self.path(dwarf, index))).as_deref()
    }

    fn path(&self, dwarf: &Dwarf<'file>, index: u32) -> Option<String> {
        let header = self.raw.line_program.as_ref()?.header();
        let file = header.file(index.into())?;
        let text = |value| dwarf.attr_string(&self.raw, value).ok();
        // Directory 0 is the compilation directory again.
        let directory = file.directory(header).filter(|_| file.directory_index() != 0);
        let parts = [self.raw.comp_dir, directory.and_then(text), Some(text(file.path_name())?)];
        let path: PathBuf = parts.iter().flatten().map(|part| OsStr::from_bytes(part)).collect();
        Some(without_dots(&path).to_string_lossy().into_owned())
    }
}

/// Goes by the text alone: the sources are often not on the machine that runs the program, and
/// all ranks must agree.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
