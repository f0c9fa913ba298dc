//! The edits that take a function's hooks out of an x86-64 ELF file. None moves anything.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use object::elf::{Rela64, SHT_RELA};
use object::read::elf::{ElfSection64, Rela, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolIndex};

use super::functions::{Elf, Function, address_of, section_start};

const HOOKS: [&str; 2] = ["__fentry__", "__return__"];
const CALL: u8 = 0xe8;
const CALL_THROUGH_GOT: [u8; 2] = [0xff, 0x15];
const NOP_5: &[u8] = &[0x0f, 0x1f, 0x44, 0, 0];
const NOP_6: &[u8] = &[0x66, 0x0f, 0x1f, 0x44, 0, 0];
/// What may come before the entry hook: `endbr64`, and a nested function's `push %r10`.
const BEFORE_ENTRY_HOOK: [&[u8]; 2] = [&[0xf3, 0x0f, 0x1e, 0xfa], &[0x41, 0x52]];

const SLED_TABLE: &str = "xray_instr_map";
/// An entry of that table begins with the address of its sled.
const SLED_ENTRY_SIZE: u64 = 32;

/// Bytes to write at an offset in the file.
pub struct Edit(u64, &'static [u8]);

pub fn apply(path: &Path, edits: &[Edit]) -> Result<()> {
    let file = File::options().write(true).open(path)?;
    Ok(edits.iter().try_for_each(|&Edit(offset, bytes)| file.write_all_at(bytes, offset))?)
}

/// A call of a hook becomes a no-op, and a sled's entry gets no address, so that the runtime passes
/// it by. Their relocations become `R_X86_64_NONE`. `functions` are in the order of their addresses.
pub fn removal_from_object(bytes: &[u8], functions: &[Function]) -> Result<Vec<Edit>> {
    let elf = Elf::parse(bytes)?;
    let endian = elf.endian();
    let is_excluded = |address: u64| {
        let before = functions.partition_point(|function| function.range.start <= address);
        functions[..before].last().is_some_and(|function| function.range.contains(&address))
    };
    let mut edits = Vec::new();
    for table in elf.sections().filter(|it| it.elf_section_header().sh_type(endian) == SHT_RELA) {
        let header = table.elf_section_header();
        let section = elf.section_by_index(header.info_link(endian))?;
        let relocations: &[Rela64<Endianness>] = header.data_as_array(endian, bytes)?;
        let is_sled_table = section.name() == Ok(SLED_TABLE);
        for (number, relocation) in relocations.iter().enumerate() {
            let offset = relocation.r_offset(endian);
            let Ok(symbol) =
                elf.symbol_by_index(SymbolIndex(relocation.r_sym(endian, false) as usize))
            else {
                continue;
            };
            let target = address_of(&elf, &symbol).wrapping_add_signed(relocation.r_addend(endian));
            if symbol.name().is_ok_and(|name| HOOKS.contains(&name))
                && is_excluded(section_start(section.index()) + offset)
            {
                edits.push(no_op(&section, offset)?);
            } else if !(is_sled_table && offset % SLED_ENTRY_SIZE == 0 && is_excluded(target)) {
                continue;
            }
            // Its type and symbol come after its offset.
            let info = header.sh_offset(endian) + (number * size_of_val(relocation) + 8) as u64;
            edits.push(Edit(info, &[0; 8]));
        }
    }
    Ok(edits)
}

/// For the call whose operand is at `offset`.
fn no_op(section: &ElfSection64, offset: u64) -> Result<Edit> {
    let (start, _) = section.file_range().context("a section of code is not in the file")?;
    match section.data()?.get(..offset as usize).unwrap_or_default() {
        [.., CALL] => Ok(Edit(start + offset - 1, NOP_5)),
        code if code.ends_with(&CALL_THROUGH_GOT) => Ok(Edit(start + offset - 2, NOP_6)),
        _ => bail!("it calls hooks in an unknown way; use SCOREP_FILTERING_FILE instead"),
    }
}

/// A linked file has no relocations, so the calls are found by where they lead.
pub fn removal_from_program(elf: &Elf, functions: &[Function]) -> Vec<Edit> {
    let hooks = HOOKS.map(|name| elf.symbol_by_name(name).map(|symbol| symbol.address()));
    let mut edits = Vec::new();
    for function in functions {
        let address = function.range.start;
        let found = elf.sections().find_map(|section| {
            let is_code = section.kind() == object::SectionKind::Text;
            let size = function.range.end - address;
            let code = section.data_range(address, size).ok()?.filter(|_| is_code)?;
            Some((section.file_range()?.0 + address - section.address(), code))
        });
        let Some((start, code)) = found else { continue };
        let entry =
            BEFORE_ENTRY_HOOK.iter().fold(code, |code, it| code.strip_prefix(*it).unwrap_or(code));
        let earlier_edits = edits.len();
        for (offset, call) in (0..).zip(code.windows(NOP_5.len())) {
            if let &[CALL, a, b, c, d] = call {
                let distance = i32::from_le_bytes([a, b, c, d]).into();
                let target = (address + offset + 5).wrapping_add_signed(distance);
                edits.extend(hooks.contains(&Some(target)).then_some(Edit(start + offset, NOP_5)));
            }
        }
        // Not every linker makes a direct call of it.
        if entry.starts_with(&CALL_THROUGH_GOT) && edits.len() > earlier_edits {
            edits.push(Edit(start + (code.len() - entry.len()) as u64, NOP_6));
        }
    }
    edits
}
