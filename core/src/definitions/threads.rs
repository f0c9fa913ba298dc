//! What the events of threads refer to.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use tactus_sdk::LocationId;
use tactus_sdk::threads::{TeamId, ThreadDefinitions};

static TEAMS: boxcar::Vec<Vec<LocationId>> = boxcar::Vec::new();

/// The id of the team with these members, in order of their thread numbers.
pub(crate) fn define_team(members: &[LocationId]) -> TeamId {
    static IDS: Mutex<BTreeMap<&[LocationId], TeamId>> = Mutex::new(BTreeMap::new());
    let mut ids = IDS.lock().unwrap_or_else(PoisonError::into_inner);
    ids.get(members).copied().unwrap_or_else(|| {
        let index = TEAMS.push(members.to_vec());
        *ids.entry(&TEAMS[index]).or_insert(TeamId(index as u32))
    })
}

/// A team's members, in order of their thread numbers. It is defined before its first event.
pub fn members(team: TeamId) -> &'static [LocationId] {
    TEAMS.get(team.0 as usize).map_or(&[], Vec::as_slice)
}

pub(super) fn all() -> ThreadDefinitions {
    ThreadDefinitions { teams: (0..).map_while(|index| TEAMS.get(index).cloned()).collect() }
}
