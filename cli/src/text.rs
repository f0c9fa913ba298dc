//! Makes foreign text safe to print.

use std::borrow::Cow;

/// Whether a terminal would act on the character, or reorder the line, instead of showing it.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with control characters spelt as in source code.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let spell = |it: char| if is_control(it) { it.escape_default().to_string() } else { it.into() };
    text.chars().map(spell).collect()
}
