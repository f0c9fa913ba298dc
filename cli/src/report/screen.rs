//! Lays out headings and columns. Only a terminal gets colours and shortened names.

use std::io::{self, Write};

use console::{Term, style};

use super::names::fit;
use crate::text::printable;

/// Deeper lines show their depth as a number, so that a line's length does not grow with it.
const MAX_INDENT: usize = 200;
const MIN_NAME_WIDTH: usize = 16;
const GOOD_NAME_WIDTH: usize = 28;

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

    /// The last heading is that of the names. Empty columns are left out, and so are the `spare`
    /// ones, in turn, where the terminal has too little room for the names.
    pub fn table(&mut self, headings: &[&str], spare: &[&str], rows: &[Row]) -> io::Result<()> {
        let Some((name, headings)) = headings.split_last() else { return Ok(()) };
        let mut columns: Vec<_> = (0..headings.len())
            .filter_map(|column| {
                let widest = rows.iter().map(|row| row.cells[column].chars().count()).max()?;
                (widest > 0).then(|| (column, widest.max(headings[column].chars().count())))
            })
            .collect();
        let room_beside = |columns: &[(usize, usize)]| {
            let taken: usize = columns.iter().map(|(_, width)| width + 2).sum();
            self.width.map(|width| width.saturating_sub(taken).max(MIN_NAME_WIDTH))
        };
        let wanted = |row: &Row| 2 * row.depth + row.name.len().min(GOOD_NAME_WIDTH);
        let wanted = rows.iter().map(wanted).max();
        for heading in spare {
            if room_beside(&columns).is_some_and(|room| Some(room) < wanted) {
                columns.retain(|&(column, _)| headings[column] != *heading);
            }
        }
        let room = room_beside(&columns);
        let step = if room.is_some() && room < wanted { 1 } else { 2 };

        let align = |cells: &[&str]| -> String {
            columns.iter().map(|&(column, width)| format!("{:>width$}  ", cells[column])).collect()
        };
        self.note((align(headings) + name).trim_end())?;
        for row in rows {
            let cells: Vec<_> = row.cells.iter().map(String::as_str).collect();
            let line = align(&cells) + &indented_name(row, step, room);
            let line = style(line.trim_end());
            writeln!(self.out, "{}", if row.is_faint { line.dim() } else { line })?;
        }
        Ok(())
    }
}

fn indented_name(row: &Row, step: usize, room: Option<usize>) -> String {
    let widest = room.map_or(MAX_INDENT, |room| MAX_INDENT.min(room - MIN_NAME_WIDTH));
    let indent = match step * row.depth {
        indent if indent <= widest => " ".repeat(indent),
        _ => format!("{:widest$}[{}] ", "", row.depth),
    };
    let name = printable(&row.name);
    match room {
        Some(room) => format!("{indent}{}", fit(&name, room - indent.len())),
        None => indent + &name,
    }
}
