//! One command as several: a compilation for each source, and the rest.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::is_source;
use crate::driver::compiler::Compiler;
use crate::driver::invocation::{Argument, InputFile, Invocation};

/// Each of the commands gets all options, and clang warns of those that are for another.
pub const IGNORE_UNUSED: &str = "-Qunused-arguments";

/// The compiler's own choice, or one with a number that keeps sources of one name apart.
pub fn object_name(source: &InputFile, number: Option<usize>) -> PathBuf {
    let mut name = OsString::from(number.map(|number| format!("{number}-")).unwrap_or_default());
    name.extend([Path::new(&source.path).file_stem().unwrap_or_default(), ".o".as_ref()]);
    name.into()
}

pub fn for_source(invocation: &Invocation, source: &InputFile, object: &Path) -> Vec<OsString> {
    let mut words = invocation.compiler.to_vec();
    words.extend(["-c".into(), "-o".into(), object.into()]);
    for argument in &invocation.parsed {
        if let Argument::Option(option) = argument
            && option[0] != "--"
        {
            words.extend_from_slice(option);
        }
    }
    words.extend(input_words(source));
    words
}

/// The link, with `objects` in the place of the sources; or else the other inputs' compilation.
pub fn rest(compiler: Compiler, invocation: &Invocation, objects: &[PathBuf]) -> Vec<OsString> {
    let mut words = invocation.compiler.to_vec();
    if compiler != Compiler::Gcc {
        words.push(IGNORE_UNUSED.into());
    }
    words.extend(invocation.output_path.iter().flat_map(|path| ["-o".into(), path.clone()]));
    let mut objects = objects.iter().filter(|_| !invocation.compiles_only);
    for argument in &invocation.parsed {
        match argument {
            Argument::Option(option) => words.extend_from_slice(option),
            Argument::Input(input) if is_source(input) => {
                words.extend(objects.next().map(Into::into))
            }
            Argument::Input(input) => words.extend(input_words(input)),
        }
    }
    words
}

fn input_words(input: &InputFile) -> Vec<OsString> {
    let path = input.path.clone();
    match &input.language {
        // gcc warns of a `-x` after the last input, so a source's language is left in force.
        Some(language) if is_source(input) => vec!["-x".into(), language.into(), path],
        Some(language) if language != "none" => {
            vec!["-x".into(), language.into(), path, "-x".into(), "none".into()]
        }
        _ => vec![path],
    }
}
