//! The functions of an ELF file, and which of them a filter excludes.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use object::read::elf::ElfFile64;
use object::{Object, ObjectKind, ObjectSymbol, SymbolKind};
use tactus_formats::filter::{Filter, Subject, Verdict};
use tactus_symbols::{FORTRAN_PROGRAM, FunctionKind, Language, SymbolName, readable};

use super::source_info::{SourceInfo, real_path};
use crate::driver::inputs::Input;
use crate::driver::invocation::InputFile;

pub type Elf<'a> = ElfFile64<'a>;

#[derive(Clone)]
pub struct Function {
    /// Without the suffixes of clones.
    pub symbol: String,
    pub is_local: bool,
    /// In the terms of [`address_of`].
    pub range: Range<u64>,
    pub file: Option<String>,
}

/// An object's sections all begin at 0, so here each gets a place of its own.
pub fn section_start(section: object::SectionIndex) -> u64 {
    (section.0 as u64) << 32
}

pub fn address_of<'a>(elf: &Elf, symbol: &impl ObjectSymbol<'a>) -> u64 {
    let section = symbol.section_index().filter(|_| elf.kind() == ObjectKind::Relocatable);
    section.map_or(0, section_start) + symbol.address()
}

/// In the order of their addresses. The bodies of OpenMP constructs are no functions.
pub fn all(elf: &Elf, info: &SourceInfo) -> Vec<Function> {
    let defined = elf.symbols().filter(|it| it.kind() == SymbolKind::Text && it.is_definition());
    let function = |symbol: object::read::elf::ElfSymbol64| {
        let name = SymbolName::parse(symbol.name().ok()?);
        let start = address_of(elf, &symbol);
        (name.kind != FunctionKind::Outlined).then(|| Function {
            symbol: name.plain().to_owned(),
            is_local: symbol.is_local(),
            range: start..start + symbol.size(),
            file: info.file_at(start).map(str::to_owned),
        })
    };
    let mut functions: Vec<_> = defined.filter_map(function).collect();
    functions.sort_by_key(|function| function.range.start);
    functions
}

/// Those of the object that was compiled from `source`, in the order of their addresses.
pub fn excluded(object: &[u8], filter: &Filter, source: &InputFile) -> Result<Vec<Function>> {
    let elf = Elf::parse(object)?;
    let is_fortran = source.kind == Input::Fortran;
    let info = SourceInfo::read(&elf)?;
    let functions = all(&elf, &info);
    let source_file = real_path(Path::new(&source.path));
    // The pieces of a function are judged alike, though one may begin with inlined code.
    let mut files = std::collections::HashMap::new();
    for function in &functions {
        files.entry(&function.symbol).or_insert(function.file.as_deref().unwrap_or(&source_file));
    }
    let verdict = |function: &Function| {
        let symbol = function.symbol.as_str();
        let is_program = is_fortran && ["main", FORTRAN_PROGRAM].contains(&symbol);
        let (symbol, declared) =
            if is_program { (FORTRAN_PROGRAM, info.program.as_deref()) } else { (symbol, None) };
        let language = if is_fortran { Language::Fortran } else { Language::Other };
        let name = &readable(symbol, language, declared);
        filter.verdict(Subject { name, mangled_name: symbol, file: Some(files[&function.symbol]) })
    };
    // A constructor has two symbols, and a rule may name either.
    let is_excluded = |aliases: &&[Function]| {
        let verdicts: Vec<_> = aliases.iter().map(verdict).collect();
        verdicts.contains(&Verdict::Excluded) && !verdicts.contains(&Verdict::IncludedByName)
    };
    let aliases = functions.chunk_by(|one, next| one.range.start == next.range.start);
    Ok(aliases.filter(is_excluded).flatten().cloned().collect())
}
