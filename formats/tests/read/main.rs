//! Reading CUBE4 profiles.

mod samples;
