//! Which translation unit describes an address.

use std::ops::Range;

use gimli::{DebugAranges, DebugInfoOffset, NativeEndian, Section};
use once_cell::race::OnceBox;

use super::Dwarf;
use super::unit::Unit;

pub struct UnitIndex<'file> {
    /// From `.debug_aranges`, which gcc writes and clang does not.
    listed: UnitRanges,
    /// From the first entry of each unit that is not listed.
    unlisted: OnceBox<UnitRanges>,
    /// Every unit's offset, in order.
    units: Vec<(DebugInfoOffset, OnceBox<Option<Unit<'file>>>)>,
}

/// The units' code, by address.
pub struct UnitRanges(Vec<(Range<u64>, DebugInfoOffset)>);

impl UnitRanges {
    fn new(ranges: impl Iterator<Item = (Range<u64>, DebugInfoOffset)>) -> Self {
        let mut ranges: Vec<_> = ranges.filter(|(range, _)| is_code(range)).collect();
        // Every unit that used an inline function claims the one copy that the linker kept,
        // which is the first's.
        ranges.sort_unstable_by_key(|(range, unit)| (range.start, *unit));
        ranges.dedup_by_key(|(range, _)| range.start);
        Self(ranges)
    }

    /// Reads the section `.debug_aranges`.
    pub fn listed_in(section: &[u8]) -> Self {
        let mut headers = DebugAranges::new(section, NativeEndian).headers();
        Self::new(std::iter::from_fn(move || headers.next().ok()?).flat_map(|header| {
            let (mut entries, unit) = (header.entries(), header.debug_info_offset());
            std::iter::from_fn(move || entries.next().ok()?)
                .map(move |entry| (entry.range().begin..entry.range().end, unit))
        }))
    }

    pub fn find(&self, address: u64) -> Option<DebugInfoOffset> {
        let after = self.0.partition_point(|(range, _)| range.start <= address);
        let (range, unit) = self.0[..after].last()?;
        range.contains(&address).then_some(*unit)
    }
}

/// The linker moves what it discarded to address 0 or 1.
pub fn is_code(range: &Range<u64>) -> bool {
    range.start > 1 && !range.is_empty()
}

impl<'file> UnitIndex<'file> {
    pub fn new(dwarf: &Dwarf<'file>) -> Self {
        let mut headers = dwarf.units();
        let units = std::iter::from_fn(|| headers.next().ok()??.debug_info_offset());
        Self {
            listed: UnitRanges::listed_in(dwarf.debug_aranges.reader()),
            unlisted: OnceBox::new(),
            units: units.map(|offset| (offset, OnceBox::new())).collect(),
        }
    }

    pub fn for_address(&self, dwarf: &Dwarf<'file>, address: u64) -> Option<&Unit<'file>> {
        let unlisted = || self.unlisted.get_or_init(|| Box::new(self.unlisted_ranges(dwarf)));
        self.for_offset(dwarf, self.listed.find(address).or_else(|| unlisted().find(address))?)
    }

    /// The unit that holds the entry at `offset`.
    pub fn for_offset(
        &self,
        dwarf: &Dwarf<'file>,
        offset: DebugInfoOffset,
    ) -> Option<&Unit<'file>> {
        let after = self.units.partition_point(|(start, _)| *start <= offset);
        let (start, unit) = self.units[..after].last()?;
        unit.get_or_init(|| Box::new(Unit::read(dwarf, *start))).as_ref()
    }

    fn unlisted_ranges(&self, dwarf: &Dwarf<'file>) -> UnitRanges {
        let mut listed: Vec<_> = self.listed.0.iter().map(|(_, unit)| *unit).collect();
        listed.sort_unstable();
        let offsets = self.units.iter().map(|(offset, _)| *offset);
        let ranges =
            offsets.filter(|offset| listed.binary_search(offset).is_err()).filter_map(|offset| {
                let unit = dwarf.unit(dwarf.unit_header(offset).ok()?).ok()?;
                let mut ranges = dwarf.unit_ranges(&unit).ok()?;
                let ranges = std::iter::from_fn(move || ranges.next().ok()?);
                Some(ranges.map(move |range| (range.begin..range.end, offset)))
            });
        UnitRanges::new(ranges.flatten())
    }
}
