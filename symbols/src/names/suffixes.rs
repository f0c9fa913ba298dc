//! The suffixes that compilers add to a function's symbol.

/// What the compiler made a piece of code for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// A function, or a clone that stands in for it.
    Whole,
    /// The rest of a function, called by its beginning, which may be inlined elsewhere.
    Part,
    /// The body of an OpenMP construct, or a helper for one.
    Outlined,
}

const CLONES: [&str; 12] = [
    "constprop",
    "isra",
    "part",
    "cold",
    "localalias",
    "clone",
    "specialized",
    "argelim",
    "argprom",
    "simdclone",
    "default",
    "A",
];

/// How the suffixes of `target_clones` begin.
const TARGETS: [&str; 12] =
    ["arch_", "avx", "sse", "ssse", "fma", "bmi", "popcnt", "mmx", "aes", "pclmul", "xop", "_M"];

/// Suffixes that keep static functions of one name apart, together with their number.
const RENAMES: [&str; 3] = ["lto_priv", "llvm", "__uniq"];

/// A symbol, taken apart.
pub struct SymbolName<'a> {
    /// Without suffixes, but with the number of a nested function (`inner.3`).
    base: &'a str,
    /// What tells this function from a static one of the same name.
    rename: &'a str,
    has_clone_suffix: bool,
    /// The symbol of the code that this is the rarely run rest of, else the symbol itself.
    body: &'a str,
    is_cold: bool,
    /// What the compiler made its code for.
    pub kind: FunctionKind,
}

impl<'a> SymbolName<'a> {
    /// Any text is a symbol.
    pub fn parse(symbol: &'a str) -> Self {
        let base = symbol.split_once('@').map_or(symbol, |(unversioned, _)| unversioned);
        let kind = FunctionKind::Whole;
        let (rename, has_clone_suffix, is_cold) = ("", false, false);
        let mut name = Self { base, rename, has_clone_suffix, body: base, is_cold, kind };
        while name.take_suffix() {}
        if let Some(procedure) = entry_master(name.base) {
            (name.base, name.has_clone_suffix, name.kind) = (procedure, true, FunctionKind::Part);
        }
        if name.base == super::FORTRAN_PROGRAM {
            // Of the `main` that calls it.
            name.kind = FunctionKind::Part;
        }
        if is_outlined(name.base) {
            name.kind = FunctionKind::Outlined;
        }
        name
    }

    fn take_suffix(&mut self) -> bool {
        let mut unnumbered = without_number(self.base);
        if without_number(unnumbered).ends_with(".sse4") {
            unnumbered = without_number(unnumbered);
        }
        let Some((rest, word)) = unnumbered.rsplit_once('.') else { return false };
        let is_suffix = without_module(unnumbered).contains('.');
        if rest.is_empty() || !is_suffix || entry_master(self.base) == Some(word) {
            return false;
        }
        if RENAMES.contains(&word) {
            self.rename = &self.base[rest.len()..];
        } else if CLONES.contains(&word) || TARGETS.iter().any(|start| word.starts_with(start)) {
            self.has_clone_suffix = true;
            if word == "cold" {
                (self.body, self.is_cold) = (rest, true);
            }
            if word == "part" {
                self.kind = FunctionKind::Part;
            }
        } else {
            return false;
        }
        self.base = rest;
        true
    }

    pub(crate) fn is_clone(&self) -> bool {
        self.has_clone_suffix
    }

    pub(crate) fn is_cold(&self) -> bool {
        self.is_cold
    }

    pub(crate) fn same_body(&self, other: &Self) -> bool {
        self.body == other.body
    }

    pub(crate) fn same_function(&self, other: &Self) -> bool {
        self.base == other.base && self.rename == other.rename
    }

    /// The symbol without all that depends on how the program was built.
    pub fn plain(&self) -> &'a str {
        match self.kind {
            FunctionKind::Outlined => self.base,
            _ => without_number(self.base),
        }
    }
}

/// The beginning that all pieces of a function have in common.
pub fn stem(symbol: &str) -> &str {
    let symbol = entry_master(symbol).unwrap_or(symbol);
    let name = without_module(symbol);
    let suffixes = name.find(['.', '@']).map_or(0, |start| name.len() - start);
    &symbol[..symbol.len() - suffixes]
}

/// gfortran puts a dot between module and submodule, which starts no suffix.
fn without_module(symbol: &str) -> &str {
    symbol
        .strip_prefix("__")
        .and_then(|rest| rest.split_once("_MOD_"))
        .map_or(symbol, |(_, name)| name)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn without_number(symbol: &str) -> &str {
    symbol.rsplit_once('.').filter(|(_, last)| is_number(last)).map_or(symbol, |(rest, _)| rest)
}

/// gfortran moves the body of a procedure with `ENTRY` statements into `master.N.procedure_`.
fn entry_master(symbol: &str) -> Option<&str> {
    let (number, procedure) = symbol.strip_prefix("master.")?.split_once('.')?;
    is_number(number).then_some(procedure)
}

fn is_outlined(symbol: &str) -> bool {
    const MARKS: [&str; 6] =
        ["._omp_fn.", "._omp_cpyfn.", ".omp_", ".omp.", ".DIR.OMP.", "._loopfn."];
    const STARTS: [&str; 4] = ["__omp_offloading_", "__omp_outlined__", "_omp_reduction_", ".red_"];
    MARKS.iter().any(|mark| without_module(symbol).contains(mark))
        || STARTS.iter().any(|start| symbol.starts_with(start))
        || (symbol.starts_with("L_") && symbol.contains("__par_"))
}
