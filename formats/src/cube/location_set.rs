//! Sets of locations, which stay small because they are held as ranges.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Some locations of a profile, by their positions. As text, it reads `1-3,5`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocationSet {
    /// Ascending, and neither empty nor touching.
    ranges: Vec<Range<usize>>,
}

impl LocationSet {
    /// Adds locations that come after all that it has.
    pub fn push(&mut self, range: Range<usize>) {
        match self.ranges.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.ranges.push(range),
        }
    }

    /// Adds another set, whose locations are numbered from `first` on.
    pub fn append(&mut self, other: &Self, first: usize) {
        other.ranges.iter().for_each(|range| self.push(first + range.start..first + range.end));
    }

    /// Those of so many locations that it does not have.
    pub fn complement(&self, locations: usize) -> Self {
        let (mut rest, mut next) = (Self::default(), 0);
        for range in &self.ranges {
            rest.push(next..range.start);
            next = range.end;
        }
        rest.push(next..locations);
        rest
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.ranges.iter().cloned().flatten()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// Reads its text, if that names some of so many locations in ascending order.
    pub fn parse(text: &str, locations: usize) -> Option<Self> {
        let (mut set, mut next) = (Self::default(), 0);
        for range in text.split_terminator(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
            if first < next || last < first || last >= locations {
                return None;
            }
            next = last + 1;
            set.push(first..next);
        }
        Some(set)
    }
}

/// From locations in ascending order.
impl FromIterator<usize> for LocationSet {
    fn from_iter<T: IntoIterator<Item = usize>>(locations: T) -> Self {
        let mut set = Self::default();
        locations.into_iter().for_each(|location| set.push(location..location + 1));
        set
    }
}

impl fmt::Display for LocationSet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (number, range) in self.ranges.iter().enumerate() {
            write!(out, "{}{}", if number == 0 { "" } else { "," }, range.start)?;
            if range.len() > 1 {
                write!(out, "-{}", range.end - 1)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_set_of_eight_survives_its_text_and_its_complement() {
        for bits in 0..256 {
            let having = |bit| (0..8).filter(move |at| bits >> at & 1 == bit);
            let set: LocationSet = having(1).collect();
            assert!(set.complement(8).iter().eq(having(0)));
            assert_eq!(LocationSet::parse(&set.to_string(), 8), Some(set));
        }
        assert_eq!(LocationSet::from_iter([1, 2, 3, 5]).to_string(), "1-3,5");
    }

    #[test]
    fn text_that_names_no_locations_in_order_is_refused() {
        for text in ["8", "3-1", "2,1", "1-3,3", "x", "-1", ",", "0-18446744073709551615"] {
            assert_eq!(LocationSet::parse(text, 8), None, "{text}");
        }
    }
}
