//! Makes foreign text safe to print.

use std::borrow::Cow;
use std::io::{self, Write};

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

/// The text for CSV. An apostrophe keeps a spreadsheet from reading a formula, a number or a date.
pub fn cell(name: &str) -> String {
    let is_at_risk = name
        .trim_start()
        .starts_with(|first: char| "=+-@'".contains(first) || first.is_ascii_digit());
    format!("{}{}", if is_at_risk { "'" } else { "" }, printable(name))
}

/// Writes a JSON document and a line feed.
pub fn write_json(out: &mut dyn Write, document: &impl serde::Serialize) -> io::Result<()> {
    // JSON's own escapes leave some characters that terminals act on. They can only be in strings.
    let text = serde_json::to_string_pretty(document)?;
    let is_left = |character| character >= '\x7f' && is_control(character);
    for piece in text.split_inclusive(is_left) {
        match piece.strip_suffix(is_left).zip(piece.chars().next_back()) {
            Some((plain, control)) => write!(out, "{plain}\\u{:04x}", u32::from(control))?,
            None => out.write_all(piece.as_bytes())?,
        }
    }
    writeln!(out)
}
