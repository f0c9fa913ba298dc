//! Who wrote a profile.

use tactus_formats::cube::Profile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Creator {
    Tactus,
    ScoreP,
    Other,
}

impl Creator {
    pub fn of(profile: &Profile) -> Self {
        match attribute(profile, "Creator").unwrap_or_default() {
            name if name.starts_with("Tactus") => Self::Tactus,
            name if name.starts_with("Score-P") => Self::ScoreP,
            _ => Self::Other,
        }
    }
}

/// A fact about the whole profile.
pub(crate) fn attribute<'a>(profile: &'a Profile, key: &str) -> Option<&'a str> {
    let mut attributes = profile.definitions().attributes.iter();
    attributes.find(|(known, _)| known == key).map(|(_, value)| value.as_str())
}
