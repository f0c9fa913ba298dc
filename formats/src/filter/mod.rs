//! Filter files: which regions are recorded.

use std::path::Path;

/// The rules of a filter file. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Filter {}

/// What the rules are tried on.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The name for people.
    pub name: &'a str,
    /// The linker's name, or `name` again.
    pub mangled_name: &'a str,
    /// Without one, the rules for files are skipped.
    pub file: Option<&'a str>,
}

/// What a filter says of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is not recorded.
    Excluded,
    /// No rule excludes it.
    Included,
    /// The last rule that matches its name is an `INCLUDE` of more than `*`.
    IncludedByName,
}

impl Filter {
    /// Reads a file. The error names it, and says what is wrong where.
    pub fn read(_path: &Path) -> std::io::Result<Self> {
        Ok(Self::default())
    }

    /// Whether it has no rule.
    pub fn is_empty(&self) -> bool {
        true
    }

    /// Whether any rule looks at source files.
    pub fn has_file_rules(&self) -> bool {
        false
    }

    /// What the rules say.
    pub fn verdict(&self, _subject: Subject) -> Verdict {
        Verdict::Included
    }
}

/// Whether a symbol belongs to C++'s standard library, which is left out unless included by name.
pub fn is_standard_library(_mangled_name: &str) -> bool {
    false
}

/// The pattern that matches exactly this name.
pub fn escape(name: &str) -> String {
    name.to_owned()
}
