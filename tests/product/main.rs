//! Tiny real programs, built and run as a user would, with the results that they must give.

mod call_trees;
mod checking;
mod driver;
mod endings;
mod experiment;
mod install;
mod metric_plugins;
mod mpi;
mod names;
mod openmp;
mod profile;
mod report;
mod settings;
