//! Which symbols are pieces of one function: its clones, and the parts split off it.

use crate::dwarf;
use crate::names::{FunctionKind, SymbolName};
use crate::table::{Symbol, SymbolTable};

/// The piece that stands for `symbol`'s function: the original if the compiler kept it, else the
/// first of its clones.
pub fn origin(table: &SymbolTable, symbol: Symbol) -> Symbol {
    let text = table.name(symbol);
    let name = SymbolName::parse(&text);
    if !name.is_clone() {
        return symbol;
    }
    let file = table.private_to(symbol);
    let best = table.similar(&text).filter_map(|other| {
        let other_text = table.name(other);
        let other_name = SymbolName::parse(&other_text);
        let other_file = table.private_to(other);
        let related = other_name.same_function(&name)
            && (other_file == file
                || (other_file.is_none() && may_be_clone_of_global(table, symbol, other)));
        let is_part = other_name.kind == FunctionKind::Part;
        let rank = (other_name.is_clone(), other_file != file, is_part, other_name.is_cold);
        related.then_some((rank, other))
    });
    let Some((_, best)) = best.min_by_key(|(rank, _)| *rank) else { return symbol };
    // Clones of a constructor are named after only one of its aliases.
    table.containing(best.address).unwrap_or(best)
}

/// All pieces of the function that `origin` stands for.
pub fn members(table: &SymbolTable, origin: Symbol) -> impl Iterator<Item = Symbol> {
    let is_outlined = SymbolName::parse(&table.name(origin)).kind == FunctionKind::Outlined;
    let clones = table
        .aliases(origin.address)
        .filter(move |_| !is_outlined)
        .flat_map(|alias| table.similar(&table.name(alias)))
        .filter(move |&other| {
            other.address != origin.address && self::origin(table, other).address == origin.address
        });
    std::iter::once(origin).chain(clones)
}

/// A clone is always local, so its symbol does not tell whether it came from a global function or
/// from a static one of the same name that is gone. Their translation units do.
fn may_be_clone_of_global(table: &SymbolTable, clone: Symbol, global: Symbol) -> bool {
    // In C++ a static function's mangled name differs from every global one's.
    table.name(clone).starts_with("_Z")
        || !dwarf::in_different_units(table.unit_ranges, clone.address, global.address)
}
