//! A unit's line table.

use std::ops::Range;

use super::Reader;
use super::index::is_code;

#[derive(Clone, Copy)]
pub struct Row {
    pub address: u64,
    pub file: u32,
    /// 0 for code that belongs to no line.
    pub line: u32,
}

/// In place of a file, marks the row that ends a run of code.
const END: u32 = u32::MAX;

/// Ordered by address. Of the rows at one address, the last describes the instruction.
pub struct Lines(Vec<Row>);

impl Lines {
    pub fn read(unit: &gimli::Unit<Reader<'_>>) -> Self {
        let Some(program) = unit.line_program.clone() else { return Self(Vec::new()) };
        let mut program = program.rows();
        let mut rows: Vec<Row> = Vec::new();
        let mut sequence_start = 0;
        while let Ok(Some((_, row))) = program.next_row() {
            let address = row.address();
            if !row.end_sequence() {
                let line = row.line().map_or(0, |line| line.get() as u32);
                rows.push(Row { address, file: row.file_index() as u32, line });
                continue;
            }
            while rows[sequence_start..].last().is_some_and(|last| last.address == address) {
                rows.pop();
            }
            match rows.get(sequence_start) {
                Some(first) if is_code(&(first.address..address)) => {
                    rows.push(Row { address, file: END, line: 0 });
                }
                _ => rows.truncate(sequence_start),
            }
            sequence_start = rows.len();
        }
        rows.truncate(sequence_start);
        rows.sort_by_key(|row| (row.address, row.file != END));
        rows.shrink_to_fit();
        Self(rows)
    }

    /// The row of the instruction at `address`, or the nearest before it that has a line.
    pub fn at(&self, address: u64) -> Option<Row> {
        let before = self.0[..self.0.partition_point(|row| row.address <= address)].iter().rev();
        before.take_while(|row| row.file != END).find(|row| row.line != 0).copied()
    }

    pub fn starts_row(&self, address: u64) -> bool {
        self.rows_at(address).next().is_some()
    }

    /// The row that opens the function at `address`.
    pub fn first_from(&self, address: u64) -> Option<Row> {
        self.rows_at(address).find(|row| row.line != 0).copied()
    }

    /// The rows that describe the instructions in `range`.
    pub fn within(&self, range: Range<u64>) -> impl Iterator<Item = &Row> {
        self.from(range.start)
            .chunk_by(|one, next| one.address == next.address)
            .filter_map(<[Row]>::last)
            .take_while(move |row| row.address < range.end)
    }

    fn rows_at(&self, address: u64) -> impl Iterator<Item = &Row> {
        let rows = self.from(address).iter().take_while(move |row| row.address == address);
        rows.filter(|row| row.file != END)
    }

    fn from(&self, address: u64) -> &[Row] {
        &self.0[self.0.partition_point(|row| row.address < address)..]
    }
}
