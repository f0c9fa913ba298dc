//! Correcting a construct's lines from the source, where that can still be read.
//!
//! GCC gives most calls of its runtime a line near the directive. gfortran gives a directive the
//! last of its continuation lines, and gives the barrier that ends a loop a line in the loop.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// Larger files are left unread.
const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// A directive that is more lines from a call is not taken to have caused it.
const MAX_DISTANCE: u32 = 12;

pub(super) struct Directive {
    pub first_line: u32,
    last_line: u32,
    /// What follows `omp`, without blanks. Fortran's is in lower case.
    text: String,
}

impl Directive {
    pub fn name_of_critical(&self) -> Option<&str> {
        Some(self.text.strip_prefix("critical(")?.split_once(')')?.0)
    }
}

/// The OpenMP directives of a file, in order.
pub(super) struct Directives(Vec<Directive>);

pub(super) fn is_fortran(file: &str) -> bool {
    let extension = Path::new(file).extension().and_then(|extension| extension.to_str());
    extension.is_some_and(|extension| extension.starts_with(['f', 'F']))
}

impl Directives {
    /// Reads each file once. There are none if it cannot be read.
    pub fn of_file(file: &str) -> Option<Arc<Self>> {
        static READ: Mutex<Vec<(String, Option<Arc<Directives>>)>> = Mutex::new(Vec::new());
        let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, directives)) = read.iter().find(|(name, _)| name == file) {
            return directives.clone();
        }
        let directives = Self::read(file).map(Arc::new);
        read.push((file.to_owned(), directives.clone()));
        directives
    }

    pub fn of_fortran(file: &str) -> Option<Arc<Self>> {
        is_fortran(file).then(|| Self::of_file(file))?
    }

    fn read(file: &str) -> Option<Self> {
        std::fs::metadata(file).ok().filter(|it| it.is_file() && it.len() <= MAX_SOURCE_BYTES)?;
        Some(Self::parse(&String::from_utf8_lossy(&std::fs::read(file).ok()?), is_fortran(file)))
    }

    fn parse(source: &str, is_fortran: bool) -> Self {
        let mut all = Vec::<Directive>::new();
        let mut goes_on = false;
        for (line, number) in source.trim_start_matches('\u{feff}').lines().zip(1..) {
            let part = if is_fortran { fortran_part(line, goes_on) } else { c_part(line, goes_on) };
            let Some((is_continuation, text)) = part else { continue };
            goes_on = text.trim_end().ends_with(if is_fortran { '&' } else { '\\' });
            let mut text = text.replace(|it: char| it.is_whitespace() || "&\\".contains(it), "");
            if is_fortran {
                text.make_ascii_lowercase();
            }
            match all.last_mut().filter(|_| is_continuation) {
                Some(directive) => {
                    directive.last_line = number;
                    directive.text += &text;
                }
                None => all.push(Directive { first_line: number, last_line: number, text }),
            }
        }
        Self(all)
    }

    fn from(&self, line: u32) -> &[Directive] {
        &self.0[self.0.partition_point(|directive| directive.last_line < line)..]
    }

    /// The directive that a line is part of.
    pub fn at(&self, line: u32) -> Option<&Directive> {
        self.from(line).first().filter(|directive| directive.first_line <= line)
    }

    /// The nearest directive whose text fits. Of two that are as near, the later.
    pub fn near(&self, line: u32, fits: impl Fn(&str) -> bool) -> Option<&Directive> {
        let distance = |it: &Directive| line.abs_diff(line.clamp(it.first_line, it.last_line));
        let around = self.from(line.saturating_sub(MAX_DISTANCE));
        let around = &around[..around.partition_point(|it| distance(it) <= MAX_DISTANCE)];
        around.iter().rev().filter(|it| fits(&it.text)).min_by_key(|it| distance(it))
    }

    /// The `end parallel` after the last statement of a region. A combined construct may have none.
    pub fn end_of_parallel(&self, last_line: u32) -> Option<u32> {
        let later = self.from(last_line).iter().filter(|it| it.first_line >= last_line);
        let mut ends = later.take_while(|it| !it.text.starts_with("parallel"));
        ends.find(|it| it.text.starts_with("endparallel")).map(|it| it.first_line)
    }

    pub fn is_barrier(&self, line: u32) -> bool {
        self.at(line).is_some_and(|directive| directive.text.starts_with("barrier"))
    }

    /// The `end do` or the like of the construct that a line belongs to, if it has one.
    pub fn end_of_worksharing(&self, line: u32) -> Option<u32> {
        const ENDS: [&str; 4] = ["enddo", "endsingle", "endsections", "endworkshare"];
        /// These cannot stand directly inside one.
        const OUTSIDE: [&str; 8] = [
            "do",
            "single",
            "sections",
            "workshare",
            "barrier",
            "master",
            "parallel",
            "endparallel",
        ];
        let is_any =
            |it: &Directive, of: &[&str]| of.iter().any(|start| it.text.starts_with(start));
        let is_beyond = |it: &Directive| it.first_line > line && is_any(it, &OUTSIDE);
        let mut inside = self.from(line).iter().take_while(|it| !is_beyond(it));
        inside.find(|it| is_any(it, &ENDS)).map(|it| it.last_line)
    }
}

/// Whether a line continues a directive, and its share of the text.
fn fortran_part(line: &str, last_goes_on: bool) -> Option<(bool, &str)> {
    let (sentinel, rest) =
        line.trim_start().strip_prefix(['!', 'c', 'C', '*'])?.split_at_checked(4)?;
    let rest = sentinel.eq_ignore_ascii_case("$omp").then(|| rest.split('!').next())??;
    if last_goes_on {
        return Some((true, rest));
    }
    // In fixed form, the next column holds the mark of a continuation.
    let mut text = rest.chars();
    Some((text.next().is_some_and(|mark| !mark.is_whitespace() && mark != '0'), text.as_str()))
}

fn c_part(line: &str, last_goes_on: bool) -> Option<(bool, &str)> {
    if last_goes_on {
        return Some((true, line));
    }
    let words = ["#", "pragma", "omp"];
    Some((false, words.iter().try_fold(line, |rest, word| rest.trim_start().strip_prefix(word))?))
}

#[cfg(test)]
mod tests;
