//! Which symbols are pieces of one function: its clones, and the parts split off it.

use std::ops::RangeInclusive;

use crate::names::{self, FunctionKind, SymbolName};
use crate::table::{Symbol, SymbolTable};

const ALL_FILES: RangeInclusive<Option<u32>> = None..=Some(u32::MAX);

/// The piece that stands for `symbol`'s function: the original if the compiler kept it, else the
/// first of its clones.
pub fn origin(table: &SymbolTable, symbol: Symbol) -> Symbol {
    let text = table.name(symbol);
    let program = matches!(&*text, "main" | "main.cold").then(|| fortran_program(table));
    let symbol = program.flatten().unwrap_or(symbol);
    original(table, symbol, &SymbolName::parse(&table.name(symbol)))
}

fn original(table: &SymbolTable, symbol: Symbol, name: &SymbolName) -> Symbol {
    if !name.is_clone() {
        return symbol;
    }
    let file = table.private_to(symbol);
    let globals = file.into_iter().flat_map(|_| table.similar(name.plain(), None..=None));
    let relatives = table.similar(name.plain(), file..=file).chain(globals).filter_map(|other| {
        let other_file = table.private_to(other);
        let other_text = table.name(other);
        let other_name = SymbolName::parse(&other_text);
        let is_part = other_name.kind == FunctionKind::Part;
        let rank = (other_name.is_clone(), other_file != file, is_part, other_name.is_cold());
        let related = other_name.same_function(name)
            && (other_file.is_some() || is_relative(table, (symbol, name), (other, &other_name)));
        related.then_some((rank, other))
    });
    let Some((_, best)) = relatives.min_by_key(|(rank, _)| *rank) else { return symbol };
    // Clones of a constructor are named after only one of its aliases.
    table.containing(best.address).unwrap_or(best)
}

/// Whether `clone` belongs with `other`, which has its name but is private to no source file.
///
/// A clone is always local, so its symbol does not tell whether it came from a global function or
/// from a static one of that name. In doubt they stay apart: clones of one function still get equal
/// descriptions, while two functions that were taken for one could never be separated.
fn is_relative(
    table: &SymbolTable,
    clone: (Symbol, &SymbolName),
    other: (Symbol, &SymbolName),
) -> bool {
    if names::is_unique(clone.1.plain()) {
        return true;
    }
    // After link-time optimisation, one unit holds the functions of many files.
    let by_unit = table.private_to(clone.0).and_then(|_| table.in_one_unit(clone.0, other.0));
    by_unit.unwrap_or(clone.1.kind == FunctionKind::Part || clone.1.same_body(other.1))
}

/// gfortran's `main` does little but call the program, so they count as one.
fn fortran_program(table: &SymbolTable) -> Option<Symbol> {
    let mut similar = table.similar(names::FORTRAN_PROGRAM, ALL_FILES);
    similar.find(|&symbol| SymbolName::parse(&table.name(symbol)).plain() == names::FORTRAN_PROGRAM)
}

/// All pieces of the function that `origin` stands for.
pub fn members(table: &SymbolTable, origin: Symbol) -> impl Iterator<Item = Symbol> {
    let is_outlined = SymbolName::parse(&table.name(origin)).kind == FunctionKind::Outlined;
    let files = table.private_to(origin).map_or(ALL_FILES, |file| Some(file)..=Some(file));
    let clones = table
        .aliases(origin.address)
        .filter(move |_| !is_outlined)
        .flat_map(move |alias| table.similar(&table.name(alias), files.clone()))
        .filter(move |&other| other.address != origin.address)
        .filter(move |&other| self::origin(table, other).address == origin.address);
    std::iter::once(origin).chain(clones)
}
