//! Patterns, against the C library's `fnmatch`.

use std::ffi::CString;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{excludes, named, regions};
use crate::filter::glob::Glob;

fn fnmatch(pattern: &str, text: &str) -> bool {
    let [pattern, text] = [pattern, text].map(|it| CString::new(it).unwrap());
    // SAFETY: both are C strings.
    unsafe { libc::fnmatch(pattern.as_ptr(), text.as_ptr(), 0) == 0 }
}

const CLASS: &str = r"\[[!^]?\]?(a|b|a-c|b-a|\\\]|\[:digit:\]|\[:punct:\]|\[=a=\]|\*){1,3}-?\]";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default()
    })]

    #[test]
    fn wildcards_and_escapes(pattern in r"(a|b|/|\*|\*|\?|\\\*|\\a|\]){0,7}\[?", text in r"[aab/*\[\]]{0,6}") {
        prop_assert_eq!(Glob::new(&pattern).matches(&text), fnmatch(&pattern, &text));
    }

    #[test]
    fn classes(
        pattern in prop::string::string_regex(&format!(r"\*?{CLASS}(\*|a|{CLASS})?\*?")).unwrap(),
        text in r"[abc1*\]\-]{1,3}",
    ) {
        prop_assert_eq!(Glob::new(&pattern).matches(&text), fnmatch(&pattern, &text));
    }

    #[test]
    fn pieces_longer_than_a_word(length in 60..140usize, before in 0..150usize) {
        let (pattern, text) = (format!("*a{}b*", "?".repeat(length)), "a".repeat(before) + "ba");
        prop_assert_eq!(Glob::new(&pattern).matches(&text), fnmatch(&pattern, &text));
    }
}

#[test]
fn a_question_mark_takes_a_whole_character() {
    assert!(Glob::new("?*?ß?").matches("éèßü") && !Glob::new("??").matches("é"));
}

/// With backtracking or a naive search none of these would end.
#[test]
fn the_worst_patterns_end() {
    let name = "a".repeat(200_000);
    for pattern in [
        "*a".repeat(50_000) + "*b*",
        format!("*{}b*", "a".repeat(100_000)),
        format!("*{}b*", "a?".repeat(40)),
        "[".repeat(200_000),
        "[[:alpha:]".repeat(20_000),
        format!("f({})", "A<".repeat(100_000)),
    ] {
        assert!(!excludes(&regions(&format!("EXCLUDE {pattern}")), named(&name)));
    }
}
