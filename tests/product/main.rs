//! Tiny real programs, built and run as a user would, with the results that they must give.

mod authoring;
mod call_trees;
mod checking;
mod counters;
mod driver;
mod endings;
mod examples;
mod experiment;
mod exported_profile;
mod install;
mod metric_plugins;
mod mpi;
mod mpi_events;
mod names;
mod openmp;
mod profile;
mod report;
mod settings;
mod substrate_plugins;
