//! `@file` arguments, read as gcc and clang read them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// gcc gives up at this many too, which ends files that name themselves.
const MOST_FILES: usize = 2000;

/// The words that `argument` stands for. One that names no readable file stands for itself.
pub fn expand(argument: &OsStr) -> Vec<OsString> {
    let mut expanded = Vec::new();
    let mut pending = vec![argument.to_owned()];
    let mut files = 0;
    while let Some(word) = pending.pop() {
        match read(&word) {
            Some(_) if files == MOST_FILES => return vec![argument.to_owned()],
            Some(text) => {
                files += 1;
                pending.extend(split(&text).into_iter().rev());
            }
            None => expanded.push(word),
        }
    }
    expanded
}

fn read(word: &OsStr) -> Option<Vec<u8>> {
    let path = Path::new(OsStr::from_bytes(word.as_bytes().strip_prefix(b"@")?));
    // What we read from a pipe, the compiler would miss.
    path.is_file().then(|| std::fs::read(path).ok())?
}

/// Unlike in a shell, a backslash escapes inside single quotes too, and `#` starts no comment.
fn split(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().extend(bytes.next()),
            (b'"' | b'\'', None) => (quote, word) = (Some(byte), word.or(Some(Vec::new()))),
            _ if quote == Some(byte) => quote = None,
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn words_come_back_however_they_are_quoted(
            words in prop::collection::vec((prop::collection::vec(any::<u8>(), 1..8), "['\"]?"), 0..6),
            start in "\u{feff}?",
            gap in "( |\t|\n|\r\n){1,3}",
        ) {
            let mut text = start.into_bytes();
            for (word, quote) in &words {
                text.extend(quote.bytes());
                for &byte in word {
                    let splits = byte.is_ascii_whitespace() && quote.is_empty();
                    text.extend((splits || b"'\"\\".contains(&byte)).then_some(b'\\'));
                    text.push(byte);
                }
                text.extend(quote.bytes().chain(gap.bytes()));
            }
            let words: Vec<_> = words.into_iter().map(|(word, _)| OsString::from_vec(word)).collect();
            prop_assert_eq!(split(&text), words);
        }
    }
}
