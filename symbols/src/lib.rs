//! From a code address to a function's name, file and line.
//!
//! This runs inside the measured program, in two steps. [`Function::containing`] and
//! [`CodeAddress::new`] are cheap and fit into a signal handler. [`Function::describe`] and
//! [`CodeAddress::line`] read the debug information, of the units that they need and no others.
//!
//! Nothing here takes a lock of its own, so neither a signal nor a `fork` can leave one held.

mod binary;
mod chain;
mod code_address;
mod dwarf;
mod family;
mod function;
mod loader;
mod module;
mod names;
mod table;

pub use code_address::{CodeAddress, SourceLine};
pub use function::{Description, Function, Origin};
pub use module::Module;
pub use names::{FORTRAN_PROGRAM, FunctionKind, Language, SymbolName, readable};
