//! Where each call path of a snapshot goes in the profile's tree.
//!
//! A snapshot has the visits with a parameter below their region's call path. The profile has them
//! beside it, as a call of the same region with that parameter.

use rustc_hash::FxHashMap;
use tactus_formats::cube;
use tactus_merge::{CallTree, PathId};
use tactus_sdk::user::{ParameterValue, Split, UserDefinitions};
use tactus_sdk::{CallPath, Host, Paradigm, Process, Region, RegionId};

use crate::regions;

/// What becomes of one call path of a snapshot.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub path: PathId,
    /// Its visits, less those that are split off.
    pub visits: u64,
    /// The path whose values in the snapshot include this one's.
    pub held_by: Option<PathId>,
    /// Whether it is that path's sibling, and not its callee.
    pub is_beside: bool,
}

/// Builds one tree for all of a process's threads.
pub(crate) struct Placer<'a> {
    pub tree: CallTree,
    host: &'a dyn Host,
    user: &'a UserDefinitions,
    unknown: Region,
    splits: FxHashMap<RegionId, Split>,
    groups: FxHashMap<RegionId, &'a str>,
    known_regions: FxHashMap<RegionId, tactus_merge::RegionId>,
}

/// A call path on the way to its place.
#[derive(Clone, Default)]
struct Step {
    visits: u64,
    has_callees: bool,
    has_parameters: bool,
    /// Its caller, its region and its parameters in the profile. The root has none.
    call: Option<(PathId, tactus_merge::RegionId, cube::Parameters)>,
    /// The `held_by` and `is_beside` of the visits that a parameter splits off from it.
    holder: (Option<PathId>, bool),
}

impl<'a> Placer<'a> {
    pub fn new(host: &'a dyn Host, process: &Process, user: &'a UserDefinitions) -> Self {
        let unknown = regions::unknown();
        let program = host.region(process.program).unwrap_or(&unknown);
        Self {
            tree: CallTree::new(regions::describe_program(program, &process.arguments)),
            host,
            user,
            unknown,
            splits: user.splits.iter().copied().collect(),
            groups: user.groups.iter().map(|(region, group)| (*region, group.as_str())).collect(),
            known_regions: FxHashMap::default(),
        }
    }

    /// One for each part, or none for a part of which nothing is left.
    pub fn place(&mut self, parts: &[CallPath]) -> Vec<Option<Place>> {
        let mut steps: Vec<_> =
            parts.iter().map(|it| Step { visits: it.visits, ..Default::default() }).collect();
        let is_kept = self.find_kept(parts, &mut steps);
        let mut places: Vec<Option<Place>> = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            let visits = steps[index].visits;
            let Some(parent) = part.parent.map(|it| it as usize) else {
                places.push(Some(Place {
                    path: PathId::ROOT,
                    visits,
                    held_by: None,
                    is_beside: false,
                }));
                continue;
            };
            let (call, (held_by, is_beside)) =
                match (self.parameter(part.region), &steps[parent].call) {
                    (Some(parameter), Some((caller, region, earlier))) => {
                        let parameters = earlier.iter().cloned().chain([parameter]).collect();
                        ((*caller, *region, parameters), steps[parent].holder)
                    }
                    _ => {
                        let Some(Place { path: caller, .. }) = places[parent] else {
                            places.push(None);
                            continue;
                        };
                        ((caller, self.region(part.region), Vec::new()), (Some(caller), false))
                    }
                };
            let path =
                is_kept[index].then(|| self.tree.add_path_with(call.0, call.1, call.2.clone()));
            places.push(path.map(|path| {
                let held_by = held_by.filter(|_| !regions::is_task_root(self.tree.callee(path)));
                Place { path, visits, held_by, is_beside }
            }));
            steps[index].holder = path.map_or((held_by, is_beside), |path| (Some(path), true));
            steps[index].call = Some(call);
        }
        places
    }

    /// Takes split visits from their parents. A part goes if parameters have taken all that it
    /// had, or if it only marks the beginning of a user region that went on in the caller.
    fn find_kept(&self, parts: &[CallPath], steps: &mut [Step]) -> Vec<bool> {
        let mut is_kept = vec![true; parts.len()];
        for (index, part) in parts.iter().enumerate().rev() {
            let Some(parent) = part.parent.map(|it| it as usize) else { continue };
            let Step { visits, has_callees, has_parameters, .. } = steps[index];
            let is_empty = visits == 0 && !has_callees && part.counters.is_empty();
            is_kept[index] = !is_empty
                || !(has_parameters || self.describe(part.region).paradigm == Paradigm::User);

            let split = self.splits.get(&part.region).filter(|_| parts[parent].parent.is_some());
            let parent = &mut steps[parent];
            if split.is_some() {
                parent.visits = parent.visits.saturating_sub(part.visits);
            }
            match split {
                Some(Split::Parameter(..)) => parent.has_parameters = true,
                _ => parent.has_callees |= is_kept[index] || has_parameters,
            }
        }
        is_kept
    }

    fn describe(&self, id: RegionId) -> &Region {
        self.host.region(id).unwrap_or(&self.unknown)
    }

    fn region(&mut self, id: RegionId) -> tactus_merge::RegionId {
        if let Some(&known) = self.known_regions.get(&id) {
            return known;
        }
        let mut region = regions::describe(self.describe(id));
        region.paradigm.extend(self.groups.get(&id).into_iter().flat_map(|group| [":", group]));
        *self.known_regions.entry(id).or_insert(self.tree.add_region(region))
    }

    /// The parameter that a region stands for, if any.
    fn parameter(&self, id: RegionId) -> Option<(String, cube::ParameterValue)> {
        let &Split::Parameter(parameter, value) = self.splits.get(&id)? else { return None };
        let name = &self.user.parameters.get(parameter.0 as usize)?.name;
        let text = self.describe(id).name.strip_prefix(name)?.strip_prefix('=')?.to_owned();
        let value = match value {
            Some(ParameterValue::Signed(_) | ParameterValue::Unsigned(_)) => {
                cube::ParameterValue::Numeric(text)
            }
            Some(ParameterValue::Text(_)) | None => cube::ParameterValue::Text(text),
        };
        Some((name.clone(), value))
    }
}
