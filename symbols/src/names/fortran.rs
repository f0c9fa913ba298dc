//! Fortran compilers' ways of naming procedures.

use super::Language;

/// `name` or `module::name`, if `symbol` is a Fortran procedure's.
pub fn readable(symbol: &str, language: Language, declared: Option<&str>) -> Option<String> {
    if language == Language::Other {
        return None;
    }
    if let Some(name) = gfortran(symbol).or_else(|| flang(symbol)) {
        return Some(name);
    }
    if language == Language::Unknown {
        return None;
    }
    intel(symbol).or_else(|| Some(declared.or_else(|| external(symbol))?.to_owned()))
}

/// `__module_MOD_name`, or `__module.submodule_MOD_name`.
fn gfortran(symbol: &str) -> Option<String> {
    let (module, name) = symbol.strip_prefix("__")?.split_once("_MOD_")?;
    Some(format!("{}::{name}", module.replace('.', "::")))
}

/// `_Q`, then names in lower case, each after a capital: `M` for a module, `S` for a submodule,
/// `F` for a host procedure and `P` for the procedure itself.
fn flang(symbol: &str) -> Option<String> {
    let (scopes, name) = symbol.strip_prefix("_Q")?.rsplit_once('P')?;
    let modules = scopes.split_once('F').map_or(scopes, |(modules, _)| modules);
    let mut names = modules.split(['M', 'S']);
    if !names.next()?.is_empty() {
        return None;
    }
    let names: Vec<_> = names.chain([name]).collect();
    names.iter().all(|name| is_lower_case_name(name)).then(|| names.join("::"))
}

/// `module_mp_name_`, and `host_IP_name_` for a contained procedure.
fn intel(symbol: &str) -> Option<String> {
    let symbol = symbol.strip_suffix('_')?;
    if let Some((_, contained)) = symbol.split_once("_IP_") {
        return Some(contained.to_owned());
    }
    let (module, name) = symbol.split_once("_mp_")?;
    Some(format!("{}::{name}", module.replace('.', "::")))
}

/// `name_`, or `long_name__` under `-fsecond-underscore`.
fn external(symbol: &str) -> Option<&str> {
    let name = symbol.strip_suffix("__").filter(|name| name.contains('_'));
    name.or_else(|| symbol.strip_suffix('_')).filter(|name| is_lower_case_name(name))
}

fn is_lower_case_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'$'))
}
