//! Regions and call paths, each held once.

use std::hash::{Hash, Hasher};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tactus_formats::cube::{Parameters, Region};

/// Names a region of one [`CallTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RegionId(pub(crate) u32);

/// Names a call path of one [`CallTree`]. A caller's id is less than those of its callees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PathId(pub(crate) u32);

impl PathId {
    /// The program.
    pub const ROOT: Self = Self(0);

    /// Its position among [`CallTree::paths`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A call tree with one root. Siblings are in the order in which they were added.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallTree {
    /// With the largest end line of each.
    regions: IndexMap<Identity, Option<u32>, FxBuildHasher>,
    paths: IndexSet<Call, FxBuildHasher>,
}

/// The last step of a call path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Call {
    caller: Option<PathId>,
    region: RegionId,
    parameters: Parameters,
}

/// A region without its end line, which depends on the copy of its code that was looked at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Identity(Region);

impl Hash for Identity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Region { name, mangled_name, file, begin_line, .. } = &self.0;
        (name, mangled_name, file, begin_line).hash(state);
    }
}

impl CallTree {
    /// A tree that is only its root.
    pub fn new(program: Region) -> Self {
        let mut tree = Self { regions: IndexMap::default(), paths: IndexSet::default() };
        let program = tree.add_region(program);
        tree.paths.insert(Call { caller: None, region: program, parameters: Vec::new() });
        tree
    }

    /// Finds or adds a region. Two are the same if all but the end line is equal.
    pub fn add_region(&mut self, mut region: Region) -> RegionId {
        let end_line = region.end_line.take();
        let entry = self.regions.entry(Identity(region));
        let id = RegionId(entry.index() as u32);
        let largest = entry.or_default();
        *largest = end_line.max(*largest);
        id
    }

    /// Finds or adds the call of a region from a call path.
    pub fn add_path(&mut self, caller: PathId, region: RegionId) -> PathId {
        self.add_path_with(caller, region, Vec::new())
    }

    /// The same for a call that parameters tell from others of its region.
    pub fn add_path_with(
        &mut self,
        caller: PathId,
        region: RegionId,
        parameters: Parameters,
    ) -> PathId {
        PathId(self.paths.insert_full(Call { caller: Some(caller), region, parameters }).0 as u32)
    }

    /// All call paths, callers first.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = PathId> + use<> {
        (0..self.paths.len() as u32).map(PathId)
    }

    /// The caller of any path but the root.
    pub fn caller(&self, path: PathId) -> Option<PathId> {
        self.paths[path.index()].caller
    }

    /// The parameters at the end of a path.
    pub fn parameters(&self, path: PathId) -> &Parameters {
        &self.paths[path.index()].parameters
    }

    /// The region at the end of a path, without its end line.
    pub fn callee(&self, path: PathId) -> &Region {
        let found = self.regions.get_index(self.callee_id(path).0 as usize);
        &found.expect("paths refer to regions of their own tree").0.0
    }

    pub(crate) fn callee_id(&self, path: PathId) -> RegionId {
        self.paths[path.index()].region
    }

    pub(crate) fn into_regions(self) -> impl Iterator<Item = Region> {
        self.regions.into_iter().map(|(Identity(region), end_line)| Region { end_line, ..region })
    }

    /// Adds another tree, and returns the ids that its regions and paths have here. The roots
    /// become one whatever their regions, because readers of a profile insist on a single root.
    pub(crate) fn absorb(&mut self, mut other: Self) -> (Vec<RegionId>, Vec<PathId>) {
        let other_paths = std::mem::take(&mut other.paths);
        let regions: Vec<RegionId> = other.into_regions().map(|it| self.add_region(it)).collect();
        let mut paths: Vec<PathId> = Vec::with_capacity(other_paths.len());
        for Call { caller, region, parameters } in other_paths {
            paths.push(caller.map_or(PathId::ROOT, |caller| {
                self.add_path_with(paths[caller.index()], regions[region.0 as usize], parameters)
            }));
        }
        (regions, paths)
    }
}
