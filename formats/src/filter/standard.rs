//! Which symbols are those of C++'s standard library.

/// `std::`, its classes that have an abbreviation, and libstdc++'s extensions. libc++'s
/// `std::__1::` begins with the first.
const SCOPES: [&str; 8] = ["St", "Sa", "Sb", "Ss", "Si", "So", "Sd", "9__gnu_cxx"];

/// The placement forms of `new` and `delete`, which `<new>` defines and no program may replace.
const PLACEMENT: [&str; 4] = ["nwmPv", "namPv", "dlPvS_", "daPvS_"];

/// Whether a symbol belongs to C++'s standard library, which is left out unless included by name.
pub fn is_standard_library(mangled_name: &str) -> bool {
    let Some(encoding) = mangled_name.strip_prefix("_Z") else { return false };
    // A lambda or a local class begins with a `Z` and the function that holds it.
    let outermost = without_thunk(encoding).trim_start_matches('Z');
    let scope = match outermost.strip_prefix('N') {
        Some(nested) => nested.trim_start_matches(['r', 'V', 'K', 'R', 'O']),
        None => outermost,
    };
    SCOPES.iter().any(|known| scope.starts_with(known))
        || PLACEMENT.contains(&encoding)
        || is_thread_support(encoding)
}

/// A thunk is `Th` with one offset or `Tv` with two, and then its function.
fn without_thunk(encoding: &str) -> &str {
    let after = |offsets: usize| encoding.splitn(offsets + 1, '_').nth(offsets).unwrap_or_default();
    match encoding.get(..2) {
        Some("Th") => after(1),
        Some("Tv") => after(2),
        _ => encoding,
    }
}

/// The static functions through which libstdc++'s headers call Pthreads.
fn is_thread_support(encoding: &str) -> bool {
    let name = encoding.strip_prefix('L').unwrap_or_default();
    name.trim_start_matches(|next: char| next.is_ascii_digit()).starts_with("__gthread_")
}
