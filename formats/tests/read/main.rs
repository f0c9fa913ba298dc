//! Reading CUBE4 profiles.

mod damage;
mod files;
mod layouts;
mod samples;
