//! A cursor over the elements of `anchor.xml`.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

/// What is wrong at the cursor's position.
pub(super) struct Flaw(pub String);

impl<E: std::error::Error> From<E> for Flaw {
    fn from(error: E) -> Self {
        // The parser's messages quote the input, which can be of any length.
        Self(error.to_string().chars().take(200).flat_map(char::escape_debug).collect())
    }
}

pub(super) struct Cursor<'a> {
    document: &'a str,
    reader: Reader<&'a [u8]>,
}

/// The start tag of an element.
pub(super) struct Element<'a>(BytesStart<'a>);

impl<'a> Cursor<'a> {
    pub fn new(document: &'a str) -> Self {
        let mut reader = Reader::from_str(document);
        reader.config_mut().expand_empty_elements = true;
        Self { document, reader }
    }

    /// Enters the next child of the current element, or leaves that element if there is none.
    pub fn next_child(&mut self) -> Result<Option<Element<'a>>, Flaw> {
        loop {
            match self.reader.read_event()? {
                Event::Start(start) => return Ok(Some(Element(start))),
                Event::End(_) => return Ok(None),
                Event::Eof => return Err(Flaw("it ends before </cube>".into())),
                _ => {}
            }
        }
    }

    /// Leaves the element that was just entered, and gives its text.
    pub fn text(&mut self, element: &Element) -> Result<String, Flaw> {
        Ok(escape::unescape(&self.reader.read_text(element.0.name())?)?.into_owned())
    }

    /// Leaves the element that was just entered.
    pub fn skip(&mut self, element: &Element) -> Result<(), Flaw> {
        self.reader.read_to_end(element.0.name())?;
        Ok(())
    }

    pub fn line(&self) -> usize {
        let read = self.document.bytes().take(self.reader.buffer_position() as usize);
        1 + read.filter(|&byte| byte == b'\n').count()
    }
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.0.name().0
    }

    pub fn optional(&self, key: &str) -> Result<Option<Cow<'_, str>>, Flaw> {
        let attribute = self.0.try_get_attribute(key)?;
        Ok(attribute.map(|found| found.normalized_value(XmlVersion::Implicit1_0)).transpose()?)
    }

    pub fn string(&self, key: &str) -> Result<String, Flaw> {
        Ok(self.optional(key)?.unwrap_or_default().into_owned())
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<T, Flaw> {
        let text = self.optional(key)?;
        let text = text.ok_or_else(|| Flaw(format!("a <{}> has no {key}", self.name())))?;
        number(&text, format_args!("the {key} of a <{}>", self.name()))
    }
}

pub(super) fn number<T: FromStr>(text: &str, what: impl Display) -> Result<T, Flaw> {
    text.trim().parse().map_err(|_| {
        let start: String = text.chars().take(40).collect();
        Flaw(format!("{what} is {start:?}, which is not a valid number"))
    })
}
