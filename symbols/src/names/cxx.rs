//! C++ names, as `c++filt` prints them.

use cpp_demangle::Symbol;

/// The types whose literals are written with a suffix.
const LITERALS: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(long)", "l"),
    ("(unsigned long)", "ul"),
    ("(long long)", "ll"),
    ("(unsigned long long)", "ull"),
];

pub fn demangle(symbol: &str) -> Option<String> {
    let mut name = Symbol::new(symbol).ok()?.demangle().ok()?;
    // Users' filters and scripts were written for the spelling of the GNU tools.
    for (cast, suffix) in LITERALS {
        if name.contains(cast) {
            name = with_suffix(&name, cast, suffix);
        }
    }
    // An empty parameter pack leaves a comma behind.
    for (ours, theirs) in [(", , ", ", "), (", >", ">"), (", )", ")"), ("<, ", "<")] {
        while name.contains(ours) {
            name = name.replace(ours, theirs);
        }
    }
    Some(name)
}

/// `(long)3` becomes `3l`.
fn with_suffix(name: &str, cast: &str, suffix: &str) -> String {
    let mut pieces = name.split(cast);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let unsigned = piece.strip_prefix('-').unwrap_or(piece);
        let rest = unsigned.trim_start_matches(|next: char| next.is_ascii_digit());
        if rest.len() < unsigned.len() {
            result.extend([&piece[..piece.len() - rest.len()], suffix, rest]);
        } else {
            result.extend([cast, piece]);
        }
    }
    result
}
