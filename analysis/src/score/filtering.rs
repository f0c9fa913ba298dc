//! What a filter would do in the next run of the system that wrote the profile.

use tactus_formats::cube::{Profile, Region};
use tactus_formats::filter::{Filter, Subject, Verdict, is_standard_library};

use super::Score;
use super::group::{Group, paradigm};
use crate::class::is_collapse;
use crate::creator::Creator;

/// What a filter's rules are tried on: the regions that it can remove.
pub fn subjects<'a>(profile: &'a Profile, score: &Score) -> Vec<Subject<'a>> {
    let (regions, creator) = (&profile.definitions().regions, Creator::of(profile));
    let filterable = score.regions.iter().filter(|it| it.is_filterable);
    filterable.map(|it| subject(&regions[it.region], creator)).collect()
}

pub(super) fn is_filterable(region: &Region, group: Group, creator: Creator) -> bool {
    let is_made_up =
        creator == Creator::Tactus && (region.role == "artificial" || is_collapse(region));
    group.is_filterable() && paradigm(region) != "sampling" && !is_made_up
}

pub(super) fn removes(filter: &Filter, region: &Region, creator: Creator) -> bool {
    let verdict =
        if creator == Creator::Tactus { Filter::verdict } else { Filter::verdict_as_written };
    match verdict(filter, subject(region, creator)) {
        Verdict::Excluded => true,
        Verdict::Included => {
            is_our_function(region, creator) && is_standard_library(&region.mangled_name)
        }
        Verdict::IncludedByName => false,
    }
}

fn subject(region: &Region, creator: Creator) -> Subject<'_> {
    let Region { name, mangled_name, file, .. } = region;
    let lacks_debug_information = file.is_empty() && is_our_function(region, creator);
    Subject {
        name,
        mangled_name: if mangled_name.is_empty() { name } else { mangled_name },
        file: (!lacks_debug_information).then_some(file),
    }
}

fn is_our_function(region: &Region, creator: Creator) -> bool {
    creator == Creator::Tactus && region.paradigm == "compiler"
}
