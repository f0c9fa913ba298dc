//! From symbols to the names that authors wrote.

mod fortran;
mod suffixes;

pub use suffixes::{FunctionKind, SymbolName, stem};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Language {
    Fortran,
    Other,
    #[default]
    Unknown,
}

impl Language {
    pub fn of_file(path: &str) -> Self {
        const FORTRAN: [&str; 11] =
            ["f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "f18", "cuf"];
        const OTHER: [&str; 8] = ["c", "cc", "cpp", "cxx", "c++", "cu", "h", "hpp"];
        let extension = path.rsplit_once('.').unwrap_or_default().1;
        let among = |known: &[&str]| known.iter().any(|one| one.eq_ignore_ascii_case(extension));
        match (among(&FORTRAN), among(&OTHER)) {
            (true, _) => Self::Fortran,
            (_, true) => Self::Other,
            _ => Self::Unknown,
        }
    }
}

/// The name to show for `symbol`, whose debug information may call it `declared`.
pub fn readable(symbol: &str, language: Language, declared: Option<&str>) -> String {
    let name = match symbol.starts_with("_Z") {
        true => demangle(symbol),
        false => fortran::readable(symbol, language, declared),
    };
    name.unwrap_or_else(|| symbol.to_owned())
}

fn demangle(symbol: &str) -> Option<String> {
    cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok()
}
