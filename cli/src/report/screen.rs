//! Lays out headings and columns. Only a terminal gets colours and shortened names.

use std::io::{self, Write};

use console::{Term, measure_text_width, style};

use super::names::{fit, printable};

/// Deeper lines show their depth as a number, so that a line's length does not grow with it.
const MAX_INDENTED_DEPTH: usize = 40;
const MIN_NAME_WIDTH: usize = 20;

pub struct Screen<'a> {
    out: &'a mut dyn Write,
    width: Option<usize>,
}

/// Figures under their headings, and then a name.
pub struct Row {
    pub cells: Vec<String>,
    pub depth: usize,
    pub name: String,
    pub is_faint: bool,
}

impl<'a> Screen<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, width: Term::stdout().size_checked().map(|(_, columns)| columns.into()) }
    }

    pub fn line(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", printable(text))
    }

    pub fn title(&mut self, title: &str, rest: &str) -> io::Result<()> {
        writeln!(self.out, "{}{}", style(printable(title)).bold(), printable(rest))
    }

    pub fn note(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", style(printable(text)).dim())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// The last heading is that of the names. Columns with nothing in them are left out.
    pub fn table(&mut self, headings: &[&str], rows: &[Row]) -> io::Result<()> {
        let Some((name, headings)) = headings.split_last() else { return Ok(()) };
        let width = |(column, heading): (usize, &&str)| {
            let widest = rows.iter().map(|row| row.cells[column].chars().count()).max();
            widest.filter(|&width| width > 0).map(|width| width.max(heading.chars().count()))
        };
        let widths: Vec<_> = headings.iter().enumerate().map(width).collect();
        let align = |cells: &mut dyn Iterator<Item = &str>| -> String {
            let pad =
                |(cell, width): (&str, &Option<usize>)| Some(format!("{cell:>0$}  ", (*width)?));
            cells.zip(&widths).filter_map(pad).collect()
        };
        let heading = align(&mut headings.iter().copied()) + name;
        self.note(heading.trim_end())?;
        for row in rows {
            let figures = align(&mut row.cells.iter().map(String::as_str));
            let room = self.width.map(|width| width.saturating_sub(measure_text_width(&figures)));
            let line = figures + &indented_name(row, room);
            let line = style(line.trim_end());
            writeln!(self.out, "{}", if row.is_faint { line.dim() } else { line })?;
        }
        Ok(())
    }
}

fn indented_name(row: &Row, room: Option<usize>) -> String {
    let room = room.map(|room| room.max(MIN_NAME_WIDTH));
    let deepest = room.map_or(MAX_INDENTED_DEPTH, |room| (room - MIN_NAME_WIDTH) / 2);
    let deepest = deepest.min(MAX_INDENTED_DEPTH);
    let indent = match row.depth {
        depth if depth <= deepest => "  ".repeat(depth),
        depth => format!("{:>1$} ", format!("[{depth}]"), (2 * deepest + 1)),
    };
    let name = printable(&row.name);
    match room {
        Some(room) => format!("{indent}{}", fit(&name, room - indent.len())),
        None => indent + &name,
    }
}
