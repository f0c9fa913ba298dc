//! The program's regions, by handle and by name.

use std::path::{Component, Path, PathBuf};

use tactus_core::arch::StackPointer;
use tactus_core::definitions::user::{MarkedRegion, set_group};
use tactus_core::definitions::{Standing, define_with_standing};
use tactus_core::with_thread;
use tactus_formats::filter::{Filter, Subject, Verdict};
use tactus_sdk::user::UserEvent;
use tactus_sdk::{Event, Paradigm, Region, RegionKind};

use crate::names::Names;
use crate::selective::Trigger;
use crate::{Setup, defining, lossy};

const FUNCTION: u32 = 1;
const DYNAMIC: u32 = 4;

static BY_NAME: Names<UserRegion> = Names::new();
static BY_SITE: Names<UserRegion> = Names::new();

/// What a handle points to.
pub(crate) enum UserRegion {
    Plain(MarkedRegion),
    /// Some of its visits switch recording on.
    Selected(MarkedRegion, &'static Trigger),
    Filtered,
}

/// What the program says of a region.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub name: &'a [u8],
    /// The sum of `SCOREP_USER_REGION_TYPE_` constants.
    pub types: u32,
    pub file: &'a [u8],
    pub line: u32,
}

impl Site<'_> {
    /// The region of all sites that say the same.
    #[cold]
    pub fn region(self) -> Option<&'static UserRegion> {
        defining(|setup| {
            let numbers = [self.types, self.line].map(u32::to_ne_bytes);
            let key = [numbers.as_flattened(), self.file, b"\0", self.name].concat();
            BY_SITE.get_or_define(&key, || self.define(setup))
        })
    }

    /// The region of all sites with this name, as the first described it.
    #[inline]
    pub fn named_region(self) -> Option<&'static UserRegion> {
        let define = |setup| BY_NAME.get_or_define(self.name, || self.define(setup));
        BY_NAME.get(self.name).or_else(|| defining(define))
    }

    #[cold]
    fn define(self, setup: &'static Setup) -> UserRegion {
        let name = if self.name.is_empty() { "UNKNOWN".into() } else { lossy(self.name) };
        let file = simplified(Path::new(&lossy(self.file))).to_string_lossy().into_owned();
        if is_excluded(setup.filter, &name, &file) {
            return UserRegion::Filtered;
        }
        let kind = kind(self.types);
        let begin_line = Some(self.line).filter(|&line| line > 0);
        let is_clustered = setup.clustered_region.is_empty() || setup.clustered_region == name;
        let region = Region { file, begin_line, ..Region::named(&name, Paradigm::User, kind) };
        let marked = MarkedRegion {
            id: define_with_standing(Standing::Annotation, || region),
            is_dynamic: kind != RegionKind::Unknown && self.types & DYNAMIC != 0,
            is_function: self.types & FUNCTION != 0,
            visits_apart: setup.visits_apart.filter(|_| is_clustered),
            name,
        };
        match setup.triggers.get(&marked.name) {
            Some(trigger) => UserRegion::Selected(marked, trigger),
            None => UserRegion::Plain(marked),
        }
    }
}

/// Score-P's driver makes `__FILE__` absolute, so its users write `*/solve.c`. A relative file is
/// therefore tried below a folder too, and a rule that tells either spelling from others counts.
fn is_excluded(filter: &Filter, name: &str, file: &str) -> bool {
    let excludes = |file: &str| {
        filter.verdict(Subject { name, mangled_name: name, file: Some(file) }) == Verdict::Excluded
    };
    let as_given = excludes(file);
    if file.is_empty() || file.starts_with('/') || as_given != excludes("?") {
        return as_given;
    }
    excludes(&format!("./{file}"))
}

fn kind(types: u32) -> RegionKind {
    match types {
        0 => RegionKind::User,
        1 => RegionKind::Function,
        2 | 3 => RegionKind::Loop,
        4 => RegionKind::Dynamic,
        5 => RegionKind::DynamicFunction,
        6 | 7 => RegionKind::DynamicLoop,
        8..=11 => RegionKind::Phase,
        12 | 13 => RegionKind::DynamicPhase,
        14 | 15 => RegionKind::DynamicLoopPhase,
        _ => RegionKind::Unknown,
    }
}

/// Without `.`, doubled slashes, and the `..` that undo a folder. The file system is not asked.
fn simplified(path: &Path) -> PathBuf {
    let mut kept = Vec::new();
    for part in path.components() {
        match (part, kept.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(kept.pop()),
            _ => kept.push(part),
        }
    }
    kept.into_iter().collect()
}

impl UserRegion {
    #[inline(always)]
    pub fn begin(&'static self, from: StackPointer) {
        match self {
            Self::Plain(region) => region.begin(from),
            _ => self.begin_unusually(from),
        }
    }

    #[inline(always)]
    pub fn end(&self, from: StackPointer) {
        match self {
            Self::Plain(region) => region.end(from),
            _ => self.end_unusually(from),
        }
    }

    #[inline(never)]
    extern "C" fn begin_unusually(&'static self, from: StackPointer) {
        if let Self::Selected(region, trigger) = self {
            trigger.before_begin();
            region.begin(from);
        }
    }

    #[inline(never)]
    extern "C" fn end_unusually(&self, from: StackPointer) {
        if let Self::Selected(region, trigger) = self {
            region.end(from);
            trigger.after_end();
        }
    }

    pub fn set_rewind_point(&self) {
        if let Self::Selected(_, trigger) = self {
            trigger.before_begin();
        }
        self.announce(|region| UserEvent::RewindPoint(region.id));
    }

    pub fn check_rewind(&self, discards: bool) {
        self.announce(|region| UserEvent::RewindCheck(region.id, discards));
        if let Self::Selected(_, trigger) = self {
            trigger.after_end();
        }
    }

    pub fn set_group(&self, group: &[u8]) {
        self.marked().and_then(|region| defining(|_| set_group(region.id, lossy(group))));
    }

    fn announce(&self, event: impl FnOnce(&MarkedRegion) -> UserEvent) {
        self.marked().and_then(|region| with_thread(|it| it.announce(Event::User(event(region)))));
    }

    fn marked(&self) -> Option<&MarkedRegion> {
        match self {
            Self::Plain(region) | Self::Selected(region, _) => Some(region),
            Self::Filtered => None,
        }
    }
}

#[inline(always)]
pub(crate) fn enter(region: Option<&'static UserRegion>, from: StackPointer) {
    match region {
        Some(region) => region.begin(from),
        None => warn_of_initial_handle(),
    }
}

#[cold]
pub(crate) fn warn_of_initial_handle() {
    warn_once!(
        "a region is entered before SCOREP_USER_REGION_INIT has filled its handle; that visit is not recorded"
    );
}

#[inline]
pub(crate) fn end_by_name(name: &[u8], from: StackPointer) {
    match BY_NAME.get(name) {
        Some(region) => region.end(from),
        None => {
            with_thread(|thread| {
                thread.unwind(from.address());
                thread.end_unbegun(&lossy(name));
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_simplified_but_not_made_absolute() {
        for (path, simple) in [
            ("./src//a/../b.c", "src/b.c"),
            ("../../x/./b.c", "../../x/b.c"),
            ("/../a/b/../../c.c", "/c.c"),
            ("", ""),
        ] {
            assert_eq!(simplified(Path::new(path)).to_str(), Some(simple));
        }
    }
}
