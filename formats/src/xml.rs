//! Users' text inside XML that other tools read.

use std::borrow::Cow;

/// Escapes text for an element or a quoted attribute.
///
/// XML has no place for most control characters, and CubeLib knows no numeric references, so those
/// are spelt as in source code: `\n`, `\u{1b}`.
pub(crate) fn text(text: &str) -> Cow<'_, str> {
    let is_unprintable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    if !text.contains(is_unprintable) {
        return quick_xml::escape::escape(text);
    }
    let mut printable = String::new();
    for c in text.chars() {
        if is_unprintable(c) {
            printable.extend(c.escape_default());
        } else {
            printable.push(c);
        }
    }
    quick_xml::escape::escape(printable)
}
